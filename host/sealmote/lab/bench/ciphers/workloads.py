"""Each workload's sizes and runs, after its paper."""

from dataclasses import dataclass
from typing import Literal

from .catalogue import Algorithm, Kind

Workload = Literal["triathlon", "panahi", "pereira", "prisec", "seal"]
MIB = 1 << 20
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


WORKLOADS: dict[Workload, Definition] = {
    "triathlon": Definition(
        title="The Triathlon",
        kinds=("block",),
        payloads=(SCENARIO_1_BYTES,),
        timed_runs=1,
        counted_runs=1,
        note="Scenario 1 is both key schedules, then CBC encryption and decryption of 128 bytes."
        " Scenario 2 is CTR on 16 bytes, and its round keys count as code. They are read from RAM"
        " all the same: on an AVR, flash would cost about one more cycle for each byte read.",
    ),
    "panahi": Definition(
        title="Panahi's payload sweep",
        kinds=("block", "stream"),
        payloads=(16, 64, 128, 256, 512, 1024, 2048),
        timed_runs=5,
        counted_runs=1,
        note="Block ciphers run in ECB, with their key schedules apart."
        " sealcrypto's ciphers set up their key in every call.",
    ),
    "pereira": Definition(
        title="Pereira's phases",
        kinds=("block", "stream", "digest", "aead"),
        payloads=(12, 48, 96),
        timed_runs=5,
        counted_runs=5,
        note="Each measurement has a new key and message. An AEAD runs with no associated data, and"
        " with as much as the message. A block cipher's init makes both key schedules, but in CTR.",
    ),
    "prisec": Definition(
        title="PRISEC's throughput",
        kinds=("aead",),
        payloads=(1 * MIB, 5 * MIB, 10 * MIB),
        timed_runs=3,
        counted_runs=1,
        note="Each run has a new key, and includes its set-up. The paper made 100 runs.",
    ),
    "seal": Definition(
        title="Sealing a message",
        kinds=("aead",),
        payloads=(128,),
        timed_runs=5,
        counted_runs=1,
        note="One payload with no associated data, under a key that is already set up.",
    ),
}


def modes(workload: Workload, algorithm: Algorithm) -> tuple[str, ...]:
    if algorithm.kind != "block":
        return ("",)
    if workload == "pereira" and algorithm.name == "aes-128":
        return ("ecb", "cbc", "ctr")
    return ("ecb",)


def ad_sizes(workload: Workload, algorithm: Algorithm, payload_bytes: int) -> tuple[int, ...]:
    with_ad = workload == "pereira" and algorithm.kind == "aead" and payload_bytes > 0
    return (0, payload_bytes) if with_ad else (0,)
