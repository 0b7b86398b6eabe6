"""One cell's energy, set against the readings that arrived while it was measured."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from ...store.measured import Messages, Window
from ..power.energy import Energy, EnergyByInterval
from .results import ENOUGH_COVERAGE, ENOUGH_READINGS, Power
from .statistics import difference


@dataclass
class _Block:
    length_us: int = 0
    energy: Energy = field(default_factory=Energy)
    readings: int = 0
    bounds: list[int] = field(default_factory=list)  # of its windows: start, end, start, end...

    @property
    def is_enough(self) -> bool:
        covered_us = self.energy.covered_us
        return covered_us >= ENOUGH_COVERAGE * self.length_us or self.readings >= ENOUGH_READINGS


class PowerTally:
    def __init__(self, energies: EnergyByInterval, windows: Sequence[Window]) -> None:
        self._measured = energies.bounds
        self._blocks: dict[int, _Block] = {}  # 0 stands for all, outside an experiment
        for window in sorted(windows):
            block = self._blocks.setdefault(window.block or 0, _Block())
            block.length_us += window.ended_at - window.started_at
            block.energy += energies.between(window.started_at, window.ended_at)
            block.bounds += [window.started_at, window.ended_at]
        self._total = sum((block.energy for block in self._blocks.values()), Energy())

    def add(self, messages: Messages, block: int | None) -> None:
        """A stretch holds the message at its end, and not the one at its start."""
        if own := self._blocks.get(block or 0):
            at = messages["received_at"].astype(np.int64)
            inside = np.searchsorted(own.bounds, at) & self._measured.searchsorted(at) & 1
            own.readings += int(messages["readings"] @ inside)

    def summary(self, control: "PowerTally | None", battery_mah: float | None) -> Power | None:
        total = self._total
        if not total.covered_us:
            return None
        enough = list(self._enough().values())
        trusted = sum((block.energy for block in enough), Energy())
        readings = sum(block.readings for block in enough)
        amps = None if trusted.ah is None else trusted.coulombs / trusted.covered_us * 1e6
        watts = joules = too_small = None
        if control:
            watts = difference(self._watts(), control._watts())
            joules = difference(self._joules(), control._joules())
            if watts and total.step_w and control._total.step_w:
                too_small = abs(watts.mean) < max(total.step_w, control._total.step_w)
        return Power(
            meters=total.meters,
            simulated=any(each.source == "simulated" for each in total.recordings),
            current_step_a=total.step_a,
            step_w=total.step_w,
            covered_s=total.covered_us / 1e6,
            coverage=total.covered_us / sum(block.length_us for block in self._blocks.values()),
            wh=total.joules / 3600,
            ah=total.ah,
            mean_w=trusted.watts,
            hour_wh=trusted.watts,
            hour_ah=amps,
            readings=readings,
            reading_j=trusted.joules / readings if readings else None,
            battery_h=battery_mah / 1000 / amps if battery_mah and amps else None,
            difference_w=watts,
            difference_reading_j=joules,
            too_small=too_small,
            block_means_w=self._watts(),
            block_readings_j=self._joules(),
        )

    def _enough(self) -> dict[int, _Block]:
        return {number: block for number, block in self._blocks.items() if block.is_enough}

    def _watts(self) -> dict[int, float]:
        return {n: w for n, b in self._enough().items() if (w := b.energy.watts) is not None}

    def _joules(self) -> dict[int, float]:
        return {n: b.energy.joules / b.readings for n, b in self._enough().items() if b.readings}
