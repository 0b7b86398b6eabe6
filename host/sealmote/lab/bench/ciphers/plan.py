"""What a run is to measure."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from ....support.errors import UserError
from ....support.extras import require
from ..targets import HOST, Target
from .catalogue import LWCRYPTO, Algorithm
from .workloads import WORKLOADS, Workload

NOTHING = "those workloads take none of those algorithms there; see docs/experiments/ciphers.md"


@dataclass(frozen=True)
class Plan:
    """Payloads, runs and optimisations that are left empty are each workload's own."""

    workloads: Sequence[Workload]
    algorithms: Sequence[Algorithm]
    payloads: Sequence[int] = ()
    runs: int | None = None
    targets: Sequence[Target] = ()  # empty for a board
    optimisations: Sequence[str] = ()
    lwcrypto: Path = LWCRYPTO

    def __post_init__(self) -> None:
        if not all(0 <= size < 2**32 for size in self.payloads):
            raise UserError("a payload is of 0 bytes to 4 GiB")
        if self.runs is not None and self.runs < 1:
            raise UserError("a measurement needs at least one run")

    def algorithms_of(self, workload: Workload) -> list[Algorithm]:
        return [each for each in self.algorithms if each.kind in WORKLOADS[workload].kinds]

    def payloads_of(self, workload: Workload) -> list[int]:
        return sorted(set(self.payloads or WORKLOADS[workload].payloads))

    def require_packages(self, *, for_page: bool) -> None:
        """Before the run, which may be long. Only figures that vary have an interval."""
        timed = HOST in self.targets or not self.targets
        if for_page:
            require("report", "jinja2", "matplotlib")
        if timed or self.runs or "pereira" in self.workloads:
            require("report", "scipy")
