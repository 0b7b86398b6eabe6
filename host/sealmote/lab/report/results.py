"""What the analysis found, as plain data. `sealmote report --json` prints these fields.

Delays are in microseconds. Times that end in _at are microseconds since 1970 (UTC), by the
observer's clock. None is a missing value, and is never shown as zero.
"""

from dataclasses import dataclass, field
from typing import Any

from ...store.measured import Experiment, Gap, NodeInCell, Run

# The keys of Cell.delays, with their titles. The first five are the paper's.
DELAYS = {
    "node_key": "Node key",
    "encrypt": "Encrypt",
    "transport": "Transport",
    "observer_key": "Observer key",
    "decrypt": "Decrypt",
    "round_trip": "Round trip",
    "handshake": "Handshake",
    "total": "Total",
}
MARKS = {
    "modelled": "modelled times on an emulated board",
    "emulated": "emulated board",
    "host": "node run on a computer",
    "unknown": "unknown source",
    "lagged": "on a computer that fell behind the chip",
    "simulated": "simulated sensor",
}
SWITCHES = {
    "wifi_power_saving": {True: "power saving", False: "radio always on"},
    "deep_sleep": {True: "deep sleep", False: "awake"},
}
TOTAL_IS = "encrypt + transport + decrypt + both ends' key agreement, spread over the readings"
CONFIDENCE = 0.95
# A trial's means count if a meter ran for this share of it, or for this many readings.
ENOUGH_COVERAGE, ENOUGH_READINGS = 0.5, 100
# The levels of Summary.quantiles_us
LEVELS = (0.0, 0.001, *(percent / 100 for percent in range(1, 100)), 0.999, 1.0)


@dataclass(frozen=True)
class Difference:
    """A cell less its control. There is no interval unless they share two blocks or more."""

    mean: float  # in the unit of what was compared
    low: float | None
    high: float | None
    blocks: int

    @property
    def is_clear(self) -> bool:
        """Whether there is an interval, and it leaves out zero."""
        return self.low is not None and self.high is not None and (self.low > 0 or self.high < 0)

    def verdict(self, more: str, less: str) -> str:
        if not self.is_clear:
            return "too few blocks" if self.low is None else "cannot tell"
        return more if self.mean > 0 else less


@dataclass(frozen=True)
class Summary:
    """One delay of one cell."""

    count: int  # messages; for the total, readings
    mean_us: float
    sd_us: float | None  # needs two samples
    median_us: float
    p95_us: float
    p99_us: float
    quantiles_us: list[float]  # the distribution, at LEVELS
    block_means_us: dict[int, float]  # by block; empty outside an experiment
    difference_us: Difference | None  # None if the control has no such delay, or there is none

    @property
    def figures_us(self) -> list[float | None]:
        return [self.mean_us, self.sd_us, self.median_us, self.p95_us, self.p99_us]


@dataclass(frozen=True)
class Sizes:
    """Means in bytes, for one message."""

    payload_bytes: float | None
    frame_bytes: float | None
    envelope_bytes: float | None
    ack_bytes: float | None
    ack_envelope_bytes: float | None
    handshake_bytes: float | None  # for one handshake
    sent_bytes: float | None  # all but the payload, which is in the frame; handshakes spread out


@dataclass(frozen=True)
class Point:
    """A cell's total delay in one bin of the run. A bin with no sample has no point."""

    middle_at: int
    count: int
    mean_us: float
    least_us: float
    most_us: float


@dataclass(frozen=True)
class Power:
    """One cell's energy, by magnitude, in the analysed time that a meter covered."""

    meters: list[str]
    simulated: bool
    current_step_a: float | None  # the coarsest meter's resolution
    step_w: float | None  # that step, at the mean voltage
    covered_s: float
    coverage: float  # 0 to 1
    wh: float  # these two are as measured
    ah: float | None
    mean_w: float | None  # from here on, only trials with enough coverage count
    hour_wh: float | None  # these two are for an hour
    hour_ah: float | None
    readings: int  # delivered while the meter ran
    reading_j: float | None
    battery_h: float | None  # on Results.battery_mah
    difference_w: Difference | None
    difference_reading_j: Difference | None
    too_small: bool | None  # difference_w is under the step_w of this cell or of its control
    block_means_w: dict[int, float] = field(default_factory=dict)
    block_readings_j: dict[int, float] = field(default_factory=dict)


@dataclass(frozen=True)
class PowerPoint:
    started_at: int
    ended_at: int
    mean_w: float | None  # over the part that was measured


@dataclass(frozen=True)
class Metered:
    """One node's power over the whole experiment, or else over all its recordings."""

    node: str
    meters: list[str]
    simulated: bool
    current_step_a: float | None
    started_at: int
    ended_at: int
    coverage: float  # 0 to 1
    wh: float | None
    ah: float | None
    mean_w: float | None
    gap_count: int
    gaps: list[tuple[int, int]]  # from and to, of the longest 240
    trace: list[PowerPoint]


@dataclass(frozen=True)
class LeftOut:
    """A recording of power that is in no figure."""

    recording: int
    node: str | None
    meter: str
    simulated: bool
    reason: str  # with the step that fixes it


@dataclass(kw_only=True)
class Cell(NodeInCell):
    """With its figures. Where no cpu_mhz was planned, it is as the node reports it."""

    label: str  # the settings in short, and unique for the node
    about: dict[str, Any]  # the node's own words: machine, runtime, firmware, backend, sensor...
    marks: list[str]  # keys of MARKS; empty on a board with a real sensor
    control: int | None  # the id of this node's cell that it is compared with
    messages: int  # these four are without warm-up
    readings: int
    resends: int
    handshakes: int
    loss: float | None  # 0 to 1
    delays: dict[str, Summary | None]  # has every key of DELAYS
    transport_clock: str  # "ntp", whose error is unknown, or "bounded"
    transport_bound_us: float | None  # the mean bound
    sizes: Sizes
    busy_us: float | None  # the node's key agreement and encryption, for one reading
    idle_us: float | None  # the rest of the interval
    series: list[Point]
    power: Power | None = None
    board: str = ""  # the same for a node in several experiments; empty if that is `node`

    def mean_us(self, delay: str) -> float | None:
        summary = self.delays[delay]
        return summary.mean_us if summary else None


@dataclass(frozen=True)
class Results:
    version: str  # of the Sealmote that analysed
    experiment: Experiment | None
    runs: list[Run]
    started_at: int | None
    ended_at: int | None
    bin_us: int  # the width of the bins of Cell.series
    gaps: list[Gap]
    cells: list[Cell]  # by node, then id; one with no finished trial has no figures
    metered: list[Metered] = field(default_factory=list)
    left_out: list[LeftOut] = field(default_factory=list)
    battery_mah: float | None = None
    further: list[Experiment] = field(default_factory=list)  # in a report of several

    @property
    def experiments(self) -> list[Experiment]:
        return [*filter(None, [self.experiment]), *self.further]
