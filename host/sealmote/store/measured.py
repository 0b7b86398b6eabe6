"""What `measurements.load` finds. `sealmote report --json` prints many of these fields."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

# An array for each size and delay, with an element for each message. NaN is a missing value.
Messages = dict[str, NDArray[np.float64]]


class Span(NamedTuple):
    started_at: int
    ended_at: int


class Window(NamedTuple):
    """A stretch of time whose energy belongs to one group."""

    started_at: int
    ended_at: int
    block: int | None = None


@dataclass
class NodeInCell:
    """One node in one cell of the plan, or in one setup where there is no experiment."""

    node: str
    id: int  # of the cell or the setup; with `node`, it names this row
    profile: str
    transport: str
    agreement: str | None
    curve: str | None
    cipher: str | None
    payload_bytes: int | None = None  # as planned
    interval_ms: int | None = None
    cpu_mhz: int | None = None
    wifi_power_saving: bool | None = None
    deep_sleep: bool = False
    blocks: int = 0  # trials that were analysed
    analysed_s: float | None = None  # their length, without warm-up
    taken: int | None = None  # these three are with it
    stored: int = 0
    lost: int | None = None


@dataclass
class Group(NodeInCell):
    """All that is known of it without reading its messages."""

    descriptions: list[dict[str, Any]] = field(default_factory=list)  # each once, oldest first
    windows: list[Window] = field(default_factory=list)  # none overlaps another of the node's


@dataclass(frozen=True)
class Gap:
    kind: str  # "interrupted" or "refused" for a trial, "killed" for a run of the observer
    cause: str | None
    node: str | None
    cell: int | None
    block: int | None
    started_at: int | None
    ended_at: int | None


@dataclass(frozen=True)
class Run:
    """One start of the observer."""

    started_at: int
    stopped_at: int | None
    version: str
    backend: str
    broker: str


@dataclass(frozen=True)
class Experiment:
    name: str
    seed: int
    version: str
    started_at: int
    plan: dict[str, Any]
    trials: dict[str, int]  # how many are in each state
    commit: str | None = None  # of the checkout that ran it


@dataclass(frozen=True)
class Source:
    experiment: Experiment | None
    span: Span | None
    runs: list[Run]
    gaps: list[Gap]
    groups: list[Group]
    messages: Iterator[tuple[Group, int | None, Messages]]  # with their block
    known_nodes: list[str]  # all that the store has, in any experiment or none
    other_spans: list[Span] = field(default_factory=list)  # of the store's other experiments
