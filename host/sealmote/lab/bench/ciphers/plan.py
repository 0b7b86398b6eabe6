"""What a run is to measure, and its rows from each target."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

from ....support.errors import UserError
from .catalogue import Algorithm
from .measure import measure
from .measurement import Workload
from .rows import Row, row_of
from .targets import Target
from .workloads import PLANS

Progress = Callable[[str, int, int, str], None]  # the stage, then as in measure.Progress
NOTHING = "those workloads take none of those algorithms there; see docs/experiments/ciphers.md"


@dataclass(frozen=True)
class Plan:
    workloads: Sequence[Workload]
    algorithms: Sequence[Algorithm]
    payloads: Sequence[int] = ()  # empty for each workload's own, as is None for `runs`
    runs: int | None = None

    def _fits(self, workload: Workload, target: Target) -> bool:
        return min(self.payloads or PLANS[workload].payloads) < target.ram_bytes

    def run(self, targets: Sequence[Target], progress: Progress) -> list[Row]:
        for target in targets:
            target.require_tools()
        stages = [(workload, target) for workload in self.workloads for target in targets]
        # A stage in which no payload fits is left out, unless that would hide the reason.
        stages = [stage for stage in stages if self._fits(*stage)] or stages
        rows = []
        for number, (workload, target) in enumerate(stages, 1):
            found = measure(
                target,
                workload,
                self.algorithms,
                payloads=self.payloads,
                runs=self.runs,
                progress=partial(progress, f"{number}/{len(stages)} {workload} on {target.name}:"),
            )
            rows += [row_of(each, target.unit, target.caption) for each in found]
        if not rows:
            raise UserError(NOTHING)
        return rows
