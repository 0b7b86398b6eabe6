"""Each workload's sizes and runs, after its paper."""

import tomllib
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from pydantic import TypeAdapter

from .catalogue import Algorithm, Kind

Workload = Literal["triathlon", "panahi", "pereira", "prisec", "seal"]
TRIATHLON_LEVELS = ("-O1", "-O2", "-O3", "-Os")
SCENARIO_1_BYTES, SCENARIO_2_BYTES = 128, 16


@dataclass(frozen=True)
class Definition:
    title: str
    kinds: tuple[Kind, ...]
    payloads: tuple[int, ...]
    timed_runs: int  # where a clock measures
    counted_runs: int  # where a simulator counts, and only a new key can change the count
    note: str


_TABLES = tomllib.loads(Path(__file__).with_suffix(".toml").read_text())
WORKLOADS = TypeAdapter(dict[Workload, Definition]).validate_python(_TABLES)


def modes(workload: Workload, algorithm: Algorithm) -> tuple[str, ...]:
    if algorithm.kind != "block":
        return ("",)
    if workload == "pereira" and algorithm.name == "aes-128":
        return ("ecb", "cbc", "ctr")
    return ("ecb",)


def ad_sizes(workload: Workload, algorithm: Algorithm, payload_bytes: int) -> tuple[int, ...]:
    with_ad = workload == "pereira" and algorithm.kind == "aead" and payload_bytes > 0
    return (0, payload_bytes) if with_ad else (0,)
