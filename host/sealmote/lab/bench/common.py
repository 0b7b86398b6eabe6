"""What the benchmarks take and give."""

from collections.abc import Callable, Collection, Iterable
from typing import Any, NamedTuple

from ...support.errors import UserError

Row = dict[str, Any]  # as in the JSON
Progress = Callable[[str, int, int, str], None]  # a stage, items done, their total, and one's name
BY_DESIGN = "by design: not checked in this run"  # of constant time


class Wiring(NamedTuple):
    port: str  # the board's
    meter: str | None
    meter_port: str | None


def check_names(noun: str, names: Iterable[str], known: Collection[str]) -> None:
    for name in names:
        if name not in known:
            raise UserError(f"there is no {noun} {name!r}; choose among {', '.join(known)}")
