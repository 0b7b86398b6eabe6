"""What a workload reports."""

from dataclasses import dataclass
from statistics import fmean
from typing import Literal

from .catalogue import Algorithm

Workload = Literal["triathlon", "panahi", "pereira", "prisec", "seal"]


@dataclass(frozen=True)
class Measurement:
    """One phase of one algorithm, on one target. The phases are:

    triathlon  scenario-1 and scenario-2, at each optimisation level
    panahi     init, encrypt and decrypt
    pereira    init, encrypt and decrypt; for a digest, init, update and final
    prisec     encrypt and decrypt, each with its key set-up
    seal       init, which a key needs once; then encrypt and decrypt, which each message needs
    """

    target: str
    workload: Workload
    algorithm: Algorithm
    phase: str
    optimisation: str  # as in -O2
    payload_bytes: int  # a block cipher works on the whole blocks that hold them
    ad_bytes: int = 0
    mode: str = ""  # a block cipher's: ecb, cbc or ctr
    samples: tuple[int, ...] = ()  # one for each run, in the target's unit
    code_bytes: int | None = None  # with constants
    ram_bytes: int | None = None  # static data, buffers and stack
    stack_bytes: int | None = None  # the deepest of the phases that ran together
    absent: str = ""  # why there are no figures, as in "does not fit in 4 KiB of RAM"

    @property
    def cost(self) -> float | None:
        return fmean(self.samples) if self.samples else None
