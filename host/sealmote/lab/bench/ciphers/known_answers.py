"""One known answer for each algorithm, which a target must give before its figures count."""

import csv
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from ....support.errors import UserError

FILE = Path(__file__).with_suffix(".csv")
BYTE_FIELDS = ("key", "nonce", "ad", "plaintext", "ciphertext", "tag")


@dataclass(frozen=True)
class KnownAnswer:
    """A digest's message is `plaintext`, and its result is `tag`."""

    source: str
    key: bytes
    nonce: bytes
    ad: bytes
    plaintext: bytes
    ciphertext: bytes
    tag: bytes


@cache
def known_answers() -> dict[str, KnownAnswer]:
    with FILE.open(newline="") as file:
        return {
            row["name"]: KnownAnswer(row["source"], *(bytes.fromhex(row[f]) for f in BYTE_FIELDS))
            for row in csv.DictReader(file)
        }


def known_answer(name: str) -> KnownAnswer:
    if name not in known_answers():
        raise UserError(f"{name} has no known answer to check a target with; add one to {FILE}")
    return known_answers()[name]
