"""What the benchmarks take and give."""

from collections.abc import Callable
from typing import Any, NamedTuple

Row = dict[str, Any]  # as in the JSON
Progress = Callable[[str, int, int, str], None]  # a stage, items done, their total, and one's name
BY_DESIGN = "by design: not checked in this run"  # of constant time


class Wiring(NamedTuple):
    port: str  # the board's
    meter: str | None
    meter_port: str | None
