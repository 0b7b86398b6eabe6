"""Clears what a board's earlier keys left."""

import os


def forget_all_but(counters_file: str) -> None:
    for name in os.listdir():
        if name.startswith("counters-") and name != counters_file:
            os.remove(name)
    try:
        from machine import RTC

        RTC().memory(b"")
    except (ImportError, AttributeError):  # the emulated boards have none
        pass
