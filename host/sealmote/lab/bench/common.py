"""What the benchmarks take and give."""

from collections.abc import Callable, Collection, Iterable
from typing import Any, NamedTuple

from ...support.errors import UserError

Row = dict[str, Any]  # as in the JSON
Progress = Callable[[str, int, int, str], None]  # a stage, items done, their total, and one's name
BY_DESIGN = "by design: not checked in this run"  # of constant time
_CORES = {"esp8266": "lx106", "esp32c3": "rv32", "esp32-c3": "rv32"}


class Wiring(NamedTuple):
    port: str  # the board's
    meter: str | None
    meter_port: str | None


def check_names(noun: str, names: Iterable[str], known: Collection[str]) -> None:
    for name in names:
        if name not in known:
            core = _CORES.get(name.lower())
            step = (
                f"that chip's core is {core}"
                if core in known
                else f"choose among {', '.join(known)}"
            )
            raise UserError(f"there is no {noun} {name!r}; {step}")
