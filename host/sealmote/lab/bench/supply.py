"""Time and energy for a stated clock and current, as Panahi et al. and Pereira et al. give them."""

from collections.abc import Iterable
from typing import NamedTuple

from .common import Row

# The lx106's fits published timings of two curves. For any other core, one is the least.
_CYCLES_AN_INSTRUCTION = {"lx106": 1.3}


class Supply(NamedTuple):
    mhz: int
    milliamps: float | None
    volts: float

    @property
    def words(self) -> str:
        current = f", {self.milliamps:g} mA and {self.volts:g} V" if self.milliamps else ""
        return f"{self.mhz} MHz{current}"

    def cost(self, cycles: float | None) -> Row:
        ms = None if cycles is None else cycles / self.mhz / 1000
        microjoules = ms * self.milliamps * self.volts if ms and self.milliamps else None
        return self._asdict() | {"milliseconds": ms, "microjoules": microjoules}

    def add_to(self, rows: Iterable[Row], target: str = "") -> None:
        """`target` is for rows that name none."""
        for row in rows:
            cycles, basis = row.get("modelled_cycles"), "modelled cycles"
            if cycles is None:
                cycles, basis = row.get("cycles"), "simulated cycles"
            if cycles is None and row.get("instructions"):
                each = _CYCLES_AN_INSTRUCTION.get(row.get("target", target), 1)
                cycles, basis = each * row["instructions"], f"instructions x {each}"
            row |= self.cost(cycles) | {"time_from": None if cycles is None else basis}
