"""Gives times to a FNIRSI meter's reports, which carry neither a time nor a counter.

A report can arrive late but never early, so the reports after it bound its time too: it was made
no later than the next one's arrival less one period, and so on. The least of these bounds takes
out the host's delays and follows the host's clock, whatever the meter's crystal does. A step that
is still too long after that is a lost report.
"""

from collections import deque

from ..samples import Break, Samples
from .fnirsi_frames import SAMPLES_PER_REPORT, Readings

SAMPLE_US = 10_000
_REPORT_US = SAMPLES_PER_REPORT * SAMPLE_US
_LONGEST_STEP_US = _REPORT_US * 3 // 2  # halfway to the step that one lost report makes
_HOLD_US = 250_000  # how long a report waits for later ones


class Timeline:
    def __init__(self) -> None:
        self._held: deque[tuple[int, Readings | None]] = deque()
        self._last_us: int | None = None
        self._broken = False

    def add(self, arrived_us: int, reports: list[Readings | None]) -> list[Samples | Break]:
        """Returns the reports that have waited long enough, also if the clock was set back."""
        self._held.extend((arrived_us, each) for each in reports)
        placed: list[Samples | Break] = []
        while self._held and abs(arrived_us - self._held[0][0]) >= _HOLD_US:
            placed += self._place_oldest()
        return placed

    def flush(self) -> list[Samples | Break]:
        return [item for _ in range(len(self._held)) for item in self._place_oldest()]

    def _place_oldest(self) -> list[Samples | Break]:
        end = min(arrived - later * _REPORT_US for later, (arrived, _) in enumerate(self._held))
        _, readings = self._held.popleft()
        if readings is None:
            return self._cut("a report failed its checksum")
        step = _REPORT_US if self._last_us is None else end - self._last_us
        if step < SAMPLES_PER_REPORT:
            return self._cut("reports came ahead of the clock")
        placed: list[Samples | Break] = []
        if step > _LONGEST_STEP_US:
            placed, step = self._cut("reports were lost"), _REPORT_US
        self._last_us, self._broken = end, False
        spacing = step // SAMPLES_PER_REPORT
        first = end - spacing * (SAMPLES_PER_REPORT - 1)
        rows = [(first + n * spacing, volts, amps) for n, (volts, amps) in enumerate(readings)]
        return [*placed, Samples.of(rows)]

    def _cut(self, cause: str) -> list[Samples | Break]:
        was_broken, self._broken = self._broken, True
        return [] if was_broken else [Break(cause)]
