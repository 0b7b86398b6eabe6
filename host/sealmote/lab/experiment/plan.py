"""A plan: which cells to run, on which nodes, for how long. See docs/experiments/running.md."""

import itertools
import math
import os
import random
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Annotated, Any, Literal, Self, TypeVar

from pydantic import BeforeValidator, Field, StrictBool, field_validator, model_validator

from ...home.settings import Agreement, Cipher, Curve, NodeName, Profile, Transport
from ...store.trials import Cell
from ...support import checked_toml
from ...support.checked_toml import Section
from ...support.errors import UserError

_MOST_TRIALS = 100_000  # for one node
_CLASSIC_PAYLOAD_BYTES = 128
SIMULATED = "simulated"
T = TypeVar("T")


def _as_list(value: Any) -> Any:
    values = value if isinstance(value, list) else [value]
    if any(isinstance(each, bool) for each in values):
        raise ValueError("cannot be true or false")
    return values


Several = Annotated[list[T], BeforeValidator(_as_list), Field(min_length=1)]
Switches = Annotated[
    list[StrictBool],
    BeforeValidator(lambda value: value if isinstance(value, list) else [value]),
    Field(min_length=1),
]


class Matrix(Section):
    """Every combination of these is a cell."""

    profile: Several[Profile] = Field(default=[Profile.SEALED])
    transport: Several[Transport] = Field(default=[Transport.MQTT])
    agreement: Several[Agreement] | None = None
    curve: Several[Curve] = Field(default=[Curve.X25519])
    cipher: Several[Cipher] = Field(default=[Cipher.CHACHA20])
    # 41 bytes is a reading with all its timings, and padding takes at least 2.
    payload_bytes: Several[Annotated[int, Field(ge=48, le=1024)]] | None = None
    interval_s: Several[Annotated[float, Field(ge=0.001, le=3600)]] = Field(default=[1])
    cpu_mhz: Several[Literal[80, 160, 240]] | None = None
    wifi_power_saving: Switches | None = None
    deep_sleep: Switches = Field(default=[False])

    @model_validator(mode="after")
    def _is_possible(self) -> Self:
        if math.prod(len(values or [None]) for _, values in self) > _MOST_TRIALS:
            raise ValueError("has too many combinations; shorten its lists")
        if Profile.CLASSIC in self.profile:
            if Curve.X25519_MLKEM768 in self.curve:
                raise ValueError("curve: classic has no ML-KEM; give it its own matrix")
            if any(self.deep_sleep):
                raise ValueError("deep_sleep: a classic node never sleeps; give it its own matrix")
            if min(self.payload_bytes or [_CLASSIC_PAYLOAD_BYTES]) < _CLASSIC_PAYLOAD_BYTES:
                raise ValueError("payload_bytes: classic needs 128 or more")
            for transport in self.transport:
                needed = _classic_agreement(transport)
                if self.agreement and needed not in self.agreement:
                    raise ValueError(f"agreement: classic over {transport} is always {needed}")
        return self

    def cells(self) -> list[Cell]:
        cells, unset = [], (None,)
        settings = itertools.product(
            self.profile,
            self.transport,
            self.agreement or [Agreement.STATIC],
            self.curve,
            self.cipher,
            self.payload_bytes or unset,
            [round(interval_s * 1000) for interval_s in self.interval_s],
            self.cpu_mhz or unset,
            self.wifi_power_saving or unset,
            self.deep_sleep,
        )
        for cell in map(Cell._make, settings):
            if cell.profile is Profile.PLAIN:
                cell = cell._replace(agreement=None, curve=None, cipher=None)
            elif cell.profile is Profile.CLASSIC:
                cell = cell._replace(agreement=_classic_agreement(cell.transport))
            cells.append(cell)
        return list(dict.fromkeys(cells))


def _classic_agreement(transport: str) -> Agreement:
    return Agreement.EPHEMERAL if transport == Transport.HTTP else Agreement.STATIC


class NodeMeter(Section):
    meter: str
    port: str | None = Field(default=None, pattern=r"^[^\x00-\x1f]+$")

    @field_validator("meter")
    @classmethod
    def _is_known(cls, text: str) -> str:
        if (name := text.strip().lower()) == SIMULATED:
            return name
        from ..power.meters.choice import NAMES

        if name not in NAMES:
            raise ValueError(f"is not a meter; use {', '.join(NAMES)} or {SIMULATED}")
        return name

    @model_validator(mode="after")
    def _is_possible(self) -> Self:
        if self.meter == SIMULATED and self.port:
            raise ValueError("port: a simulated meter has none; remove it")
        return self


def _check_one_meter_each(meters: dict[str, NodeMeter]) -> None:
    real = [(node, each) for node, each in meters.items() if each.meter != SIMULATED]
    for (other, second), (node, first) in itertools.permutations(real, 2):
        if not first.port and first.meter == second.meter:
            raise ValueError(f"meters.{node}.port: missing; add it, as {other} has the same model")
        if first.port and second.port and same_port(first.port, second.port):
            raise ValueError(f"meters.{node}.port: is also {other}'s; give each node its own meter")


def same_port(first: str, second: str) -> bool:
    """A serial port also goes by its links, as in /dev/serial/by-id."""
    return os.path.realpath(first) == os.path.realpath(second)


class Plan(Section):
    format: Literal[1] = 1
    name: NodeName
    nodes: Several[NodeName] | None = None
    seed: int = Field(default=1, ge=0, lt=2**63)
    blocks: int = Field(default=4, ge=1, le=10_000)
    cell_s: float = Field(gt=0, le=82_800)
    warmup_s: float = Field(default=0, ge=0, le=3600)
    patience_s: float = Field(default=600, ge=1, le=1e7)
    matrix: Several[Matrix]
    meters: dict[NodeName, NodeMeter] = Field(default={})

    @model_validator(mode="after")
    def _is_possible(self) -> Self:
        if any(max(matrix.interval_s) > self.cell_s for matrix in self.matrix):
            raise ValueError(
                "cell_s: is shorter than an interval_s, so a cell would have no reading"
            )
        if len(self.cells()) * self.blocks > _MOST_TRIALS:
            raise ValueError(f"blocks: cells times blocks is over {_MOST_TRIALS:,}; use fewer")
        if self.nodes and len(set(self.nodes)) < len(self.nodes):
            raise ValueError("nodes: names one twice")
        _check_one_meter_each(self.meters)
        return self

    def cells(self) -> list[Cell]:
        return [cell for matrix in self.matrix for cell in matrix.cells()]

    def order(self, nodes: Sequence[str]) -> Iterator[tuple[str, int, int]]:
        """Node, block and cell's index. Only the seed and the node's name decide it."""
        count = len(self.cells())
        for node, block in itertools.product(nodes, range(1, self.blocks + 1)):
            # Of Python's generators, only `random()` is promised to stay the same across versions.
            draw = random.Random(f"{self.seed} {node} {block}").random
            for _, index in sorted((draw(), index) for index in range(count)):
                yield node, block, index

    def times_ms(self) -> tuple[int, int]:
        """The warm-up, and the whole trial."""
        return round(self.warmup_s * 1000), round((self.warmup_s + self.cell_s) * 1000)


def load(text: str) -> Plan:
    """A file, or the name of a plan that comes with Sealmote."""
    return checked_toml.load(Plan, Path(text)) if Path(text).is_file() else load_shipped(text)


def load_shipped(name: str) -> Plan:
    shipped = {path.stem: path for path in sorted(Path(__file__).with_name("plans").glob("*.toml"))}
    if name not in shipped:
        raise UserError(f"no plan at {name}; give a TOML file, or one of {', '.join(shipped)}")
    return checked_toml.load(Plan, shipped[name])
