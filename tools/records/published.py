"""What the four papers found, with ciphers under the catalogue's names.

dinu2019.csv holds the Triathlon's Tables 2 to 5.
"""

import csv
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from statistics import correlation

from sealmote.lab.bench.ciphers.merit import Metrics

_COLUMN_PREFIXES = {"atmega128": "avr", "msp430": "msp", "cortex-m3": "arm"}
# The families whose rows are taken to be assembly. See docs/experiments/ciphers.md.
_ASSEMBLY = ("aes", "chaskey", "hight", "lea", "present", "rectangle", "simon", "sparx", "speck")
PANAHI = (
    *("aes-128", "present-128", "lblock", "skipjack", "simon-64-128", "xtea", "prince"),
    *("piccolo-128", "hight", "rectangle-128"),
)
# On a Cortex-A7, with 10 MiB
PRISEC_MIB_PER_S = {
    "sealcrypto-chacha20-poly1305": 39.0,
    "speck128-gcm-256": 23.8,
    "lea-gcm-256": 22.7,
    "rc6-gcm-256": 17.3,
    "twofish-gcm-256": 17.3,
    "aes-gcm-256": 11.3,
}


@dataclass(frozen=True)
class TriathlonTable:
    phase: str
    weights: Metrics
    builds: dict[str, dict[str, Metrics]]  # by our target's name, then by cipher
    merit: dict[str, float]  # best first


@cache
def triathlon(number: int) -> TriathlonTable:
    with Path(__file__).with_name("dinu2019.csv").open(newline="") as file:
        rows = [row for row in csv.DictReader(file) if row["table"] == str(number)]
    return TriathlonTable(
        phase=f"scenario-{rows[0]['scenario']}",
        weights=Metrics(*(int(rows[0][f"w_{metric}"]) for metric in Metrics._fields)),
        builds={
            target: {
                row["cipher"]: Metrics(*(int(row[f"{key}_{m}"]) for m in ("code", "ram", "cycles")))
                for row in rows
            }
            for target, key in _COLUMN_PREFIXES.items()
        },
        merit={row["cipher"]: float(row["fom"]) for row in rows},
    )


def language(cipher: str) -> str:
    return "assembly" if cipher.partition("-")[0] in _ASSEMBLY else "C"


def ranks(values: Mapping[str, float]) -> dict[str, float]:
    """From 1 for the least. Ties share the mean of their places."""
    ordered = sorted(values.values())
    return {
        name: ordered.index(value) + (ordered.count(value) + 1) / 2
        for name, value in values.items()
    }


def rank_correlation(ours: Mapping[str, float], theirs: Mapping[str, float]) -> float:
    """Spearman's, over the ciphers that both have."""
    shared = [name for name in ours if name in theirs]
    one, other = (ranks({name: side[name] for name in shared}) for side in (ours, theirs))
    return correlation(list(one.values()), list(other.values()))
