"""Reads .ShizukuRec recordings.

The layout is from gierwialo/ShizukuRecFileExtractor. The maker does not document it.
"""

from pathlib import Path

import numpy as np

from ....support.errors import ContentError
from ..samples import Samples
from .log import Chunks, Findings, Hints, in_range

_MAGIC = b"\x42\x76"
_MARKER = b"\xff\x00\x00\x20"
_RECORD = np.dtype(
    [("marker", "S4"), ("ms", "<u8"), ("volts", "<f4"), ("amps", "<f4"), ("data_lines", "<f4", 2)]
)
_HEADER_BYTES = 132  # with the four usual channels, whose names it holds
_CHUNK_RECORDS = 50_000


def is_recording(path: Path) -> bool:
    with path.open("rb") as file:
        head = file.read(_HEADER_BYTES + len(_MARKER))
    named = path.suffix.lower() == ".shizukurec"
    return named or (head.startswith(_MAGIC) and head.endswith(_MARKER))


def read(path: Path, hints: Hints, findings: Findings) -> Chunks:
    if hints != Hints(max_step_s=hints.max_step_s):
        raise ContentError(
            "a .ShizukuRec has fixed columns and units; leave out the options for CSV"
        )
    findings.columns = {
        "time": "the recording's milliseconds, as elapsed time",
        "voltage": "the recording's first channel, in V",
        "current": "the recording's second channel, in A",
    }
    with path.open("rb") as file:
        file.seek(_HEADER_BYTES)
        if file.read(len(_MARKER)) != _MARKER:
            raise ContentError(
                "not a .ShizukuRec with the channels voltage, current, D+ and D-;"
                " export it as CSV from the meter's program"
            )
        file.seek(_HEADER_BYTES)
        before = 0
        while data := file.read(_CHUNK_RECORDS * _RECORD.itemsize):
            records = np.frombuffer(data, _RECORD, len(data) // _RECORD.itemsize)
            with np.errstate(invalid="ignore"):  # damage can make a signalling NaN
                volts, amps = records["volts"].astype(float), records["amps"].astype(float)
            good = (records["marker"] == _MARKER) & (records["ms"] < 2**32) & in_range(volts, amps)
            if not good.all():
                findings.skip(int((~good).sum()), f"record {before + int(good.argmin()) + 1}")
            if len(data) % _RECORD.itemsize:
                findings.skip(1, "the last record, which is cut short")
            before += len(records)
            at = records["ms"][good].astype(np.int64) * 1000
            findings.identify(at.astype(float), volts[good], amps[good])
            yield Samples(at, volts[good], amps[good])
