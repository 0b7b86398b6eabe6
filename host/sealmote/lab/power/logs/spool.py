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
        self._first_at = self._last_at = self._fall_us = self._fell_at_row = self.rows = 0

    def add(self, samples: Samples) -> None:
        if not len(samples.at):
            return
        self._file.write(np.rec.fromarrays(list(samples), _SAMPLE).tobytes())
        if not self.rows:
            self._first_at = self._last_at = int(samples.at[0])
        steps = np.diff(samples.at, prepend=self._last_at)
        self._rising += int((steps > 0).sum())
        self._falling += int((steps < 0).sum())
        if steps.min() < 0:
            self._fell_at_row, self._fall_us = self.rows + int(steps.argmin()), -int(steps.min())
        self._last_at = int(samples.at[-1])
        self.rows += len(samples.at)

    @property
    def newest_first(self) -> bool:
        return self._falling > self._rising

    @property
    def oldest_row(self) -> int:
        """Not 0 for a ring buffer: its time falls once, and its end leads on to its start."""
        if self._falling != 1 or self.newest_first:
            return 0
        usual_step_us = self._fall_us / (self.rows - 1)
        return self._fell_at_row if 0 < self._first_at - self._last_at <= 2 * usual_step_us else 0

    def chunks(self) -> Chunks:
        """Oldest first, even if the log was not."""
        direction = -1 if self.newest_first else 1
        for done in range(0, self.rows, _CHUNK):
            count = min(_CHUNK, self.rows - done)
            first = self.rows - done - count if self.newest_first else done + self.oldest_row
            self._file.seek(first % self.rows * _SAMPLE.itemsize)
            data = self._file.read(count * _SAMPLE.itemsize)
            self._file.seek(0)  # where a ring goes on
            data += self._file.read(count * _SAMPLE.itemsize - len(data))
            rows = np.frombuffer(data, _SAMPLE)[::direction]
            yield Samples(rows["at"], rows["volts"], rows["amps"])
