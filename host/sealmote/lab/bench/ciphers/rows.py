"""A measurement, and its flat row: what JSON and CSV hold, and every table is made from."""

import csv
import io
import statistics
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from sealnode import VERSION

from ...report import formats
from ..common import BY_DESIGN, Row
from .catalogue import Algorithm
from .workloads import Workload

UNITS = ("instructions", "cycles", "nanoseconds")
_CONSTANT_TIME = {"sealcrypto": BY_DESIGN, "lwcrypto": "unknown: research code"}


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
        return statistics.fmean(self.samples) if self.samples else None


def _margin(samples: Sequence[int]) -> float | None:
    """Half of Student's 95% interval for the mean."""
    if len(samples) < 2:
        return None
    from scipy.special import stdtrit

    error = statistics.stdev(samples) / len(samples) ** 0.5
    return float(stdtrit(len(samples) - 1, 0.975) * error)


def row_of(found: Measurement, unit: str, caption: str) -> Row:
    """It starts with the columns of `bench primitives`. Only its own unit's column is filled."""
    algorithm = found.algorithm
    exact = unit != "nanoseconds" and len(set(found.samples)) == 1
    mean = found.samples[0] if exact else found.cost
    return {
        "job": algorithm.name.removeprefix("sealcrypto-"),
        "library": algorithm.library,
        "version": VERSION,
        "variant": " ".join(filter(None, [found.workload, found.mode, found.phase])),
        "opt": found.optimisation or None,
        "instructions": None,
        "code_bytes": found.code_bytes,
        "const_bytes": None,  # they are counted with the code, as the Triathlon counts them
        "stack_bytes": found.stack_bytes,
        "constant_time": _CONSTANT_TIME[algorithm.library],
        "algorithm": algorithm.name,
        "kind": algorithm.kind,
        "key_bits": algorithm.key_bits or None,
        "status": algorithm.status,
        "vectors": algorithm.vectors,
        "remark": algorithm.remark,
        "target": found.target,
        "workload": found.workload,
        "mode": found.mode or None,
        "phase": found.phase,
        "payload_bytes": found.payload_bytes,
        "ad_bytes": found.ad_bytes,
        "unit": unit,
        **{each: mean if each == unit else None for each in UNITS},
        "runs": len(found.samples) or None,
        "exact": exact if found.samples else None,
        "margin_95": None if exact else _margin(found.samples),
        "ram_bytes": found.ram_bytes,
        "score": None,
        "figure_of_merit": None,
        "fastest_for": None,
        "node_suite_for": None,
        "absent": found.absent or None,
        "source": caption,
    }


def cost(row: Row) -> float:
    return float(row[row["unit"]])


def mib_per_s(row: Row) -> float:
    return float(row["payload_bytes"] / 2**20 / (row["nanoseconds"] / 1e9))


def quantity(row: Row) -> str:
    if row["unit"] == "nanoseconds":
        return formats.duration(cost(row) / 1e3)
    return f"{formats.number(cost(row))} {row['unit']}"


def grouped(rows: Iterable[Row], *columns: str) -> dict[tuple[Any, ...], list[Row]]:
    groups: dict[tuple[Any, ...], list[Row]] = {}
    for row in rows:
        groups.setdefault(tuple(row[column] for column in columns), []).append(row)
    return groups


def as_csv(rows: Sequence[Row]) -> str:
    output = io.StringIO()
    writer = csv.DictWriter(output, list(dict.fromkeys(name for row in rows for name in row)))
    writer.writeheader()
    writer.writerows(rows)
    return output.getvalue()
