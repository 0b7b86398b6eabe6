"""What a run is to measure, and its rows from each target."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from importlib.util import find_spec

from ....support.errors import UserError
from ..common import Progress, Row
from ..targets import HOST, Target
from .catalogue import Algorithm
from .measure import measure
from .measurement import Workload
from .rows import row_of
from .workloads import WORKLOADS

NOTHING = "those workloads take none of those algorithms there; see docs/experiments/ciphers.md"


@dataclass(frozen=True)
class Plan:
    workloads: Sequence[Workload]
    algorithms: Sequence[Algorithm]
    payloads: Sequence[int] = ()  # empty for each workload's own, as is None for `runs`
    runs: int | None = None
    targets: Sequence[Target] = ()  # empty for a board

    def payloads_of(self, workload: Workload) -> Sequence[int]:
        return self.payloads or WORKLOADS[workload].payloads

    def require_packages(self, *, for_page: bool) -> None:
        """Before the run, which may be long. Only figures that vary have an interval."""
        timed = HOST in self.targets or not self.targets
        needed = ["jinja2", "matplotlib"] if for_page else []
        if timed or self.runs or "pereira" in self.workloads:
            needed.append("scipy")
        if not all(map(find_spec, needed)):
            raise UserError("intervals and pages need Sealmote's extra: pip install '.[report]'")

    def run(self, progress: Progress) -> list[Row]:
        for target in self.targets:
            target.require_tools()
        stages = [(workload, target) for workload in self.workloads for target in self.targets]
        # A stage in which no payload fits is left out, unless that would hide the reason.
        stages = [(w, t) for w, t in stages if min(self.payloads_of(w)) < t.ram_bytes] or stages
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
