"""Holds a log's samples on disk, between reading them and summing them."""

from typing import IO

import numpy as np

from ..samples import Samples
from .log import Chunks

_SAMPLE = np.dtype([("at", "i8"), ("volts", "f8"), ("amps", "f8")])
_CHUNK = 50_000


class Spool:
    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        self._rising = self._falling = 0
        self.rows = 0

    def add(self, samples: Samples) -> None:
        self._file.write(np.rec.fromarrays(list(samples), _SAMPLE).tobytes())
        self.rows += len(samples.at)
        steps = np.diff(samples.at)
        self._rising += int((steps > 0).sum())
        self._falling += int((steps < 0).sum())

    @property
    def newest_first(self) -> bool:
        return self._falling > self._rising

    def chunks(self) -> Chunks:
        """Oldest first, even if the log was not."""
        direction = -1 if self.newest_first else 1
        for done in range(0, self.rows, _CHUNK):
            count = min(_CHUNK, self.rows - done)
            first = self.rows - done - count if self.newest_first else done
            self._file.seek(first * _SAMPLE.itemsize)
            rows = np.frombuffer(self._file.read(count * _SAMPLE.itemsize), _SAMPLE)[::direction]
            yield Samples(rows["at"], rows["volts"], rows["amps"])
