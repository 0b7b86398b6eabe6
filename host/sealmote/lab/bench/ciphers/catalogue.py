"""The algorithms that can be measured: lwcrypto's catalogue, and sealcrypto's own ciphers."""

import csv
import re
from collections.abc import Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from fnmatch import fnmatchcase
from functools import cache
from typing import Literal, cast

from ....support.errors import UserError
from ....support.folders import SOURCES
from .known_answers import known_answer

LWCRYPTO = SOURCES / "modules" / "lwcrypto"

Kind = Literal["block", "stream", "digest", "aead"]
Status = Literal["sound", "limited", "short_key", "broken"]
Vectors = Literal["published", "one_source", "computed", "unofficial"]


@dataclass(frozen=True)
class Algorithm:
    """catalogue.def explains `status` and `vectors`."""

    name: str  # unique: a mode's ends in its key size, as in aes-gcm-128
    family: str  # its library's name for it, as in aes-gcm
    kind: Kind
    status: Status
    vectors: Vectors
    remark: str
    symbol: str  # its id in C
    cipher_symbol: str = ""  # a mode's block cipher
    library: Literal["lwcrypto", "sealcrypto"] = "lwcrypto"

    @property
    def key_bits(self) -> int:
        """Of the key that is measured. A hash has 0."""
        return 8 * len(known_answer(self.name).key)

    @property
    def block_bytes(self) -> int:
        """What its input's length must be a multiple of."""
        return len(known_answer(self.name).plaintext) if self.kind == "block" else 1

    def whole_blocks(self, payload_bytes: int) -> int:
        """The bytes that it works on, to hold this payload."""
        return payload_bytes + -payload_bytes % self.block_bytes


def _from_row(macro: str, arguments: str) -> Algorithm:
    family, *symbols, status, vectors, remark = next(csv.reader([arguments], skipinitialspace=True))
    is_mode = macro == "MODE"
    return Algorithm(
        name=f"{family}-{symbols[1].rpartition('_')[2]}" if is_mode else family,
        family=family,
        kind="aead" if is_mode else cast(Kind, macro.lower()),
        status=cast(Status, status.lower()),
        vectors=cast(Vectors, vectors.lower()),
        remark=remark,
        symbol=symbols[0],
        cipher_symbol=symbols[1] if is_mode else "",
    )


def _sealcrypto(family: str, kind: Kind, suffix: str = "") -> Algorithm:
    return Algorithm(
        name=f"sealcrypto-{family}{suffix}",
        family=family,
        kind=kind,
        status="sound",
        vectors="published",
        remark="standard; constant time",
        symbol=family.replace("-", "_"),
        library="sealcrypto",
    )


@cache
def algorithms() -> dict[str, Algorithm]:
    """By name, in the catalogue's order."""
    table = (LWCRYPTO / "include" / "catalogue.def").read_text()
    found = [_from_row(*row) for row in re.findall(r"^LW_([A-Z]+)\((.*)\)$", table, re.MULTILINE)]
    found += [_sealcrypto("chacha20", "stream"), _sealcrypto("chacha20-poly1305", "aead")]
    for bits in (128, 192, 256):
        found.append(_sealcrypto("aes-ctr", "stream", f"-{bits}"))
        found.append(_sealcrypto("aes-gcm", "aead", f"-{bits}"))
    return {algorithm.name: algorithm for algorithm in found}


def matching(patterns: Sequence[str]) -> list[Algorithm]:
    """A mode's own name, such as aes-gcm, stands for all of its key sizes."""
    chosen = []
    for pattern in patterns:
        wanted, known = pattern.lower(), algorithms()
        found = [a for a in known.values() if fnmatchcase(a.name, wanted) or a.family == wanted]
        if not found:
            near = get_close_matches(wanted, known, cutoff=0.4)
            hint = f"try {' or '.join(near)}" if near else "docs/reference/lwcrypto.md lists them"
            raise UserError(f"there is no algorithm {pattern!r}; {hint}")
        chosen += found
    return list(dict.fromkeys(chosen))
