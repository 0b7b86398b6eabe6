"""Chooses a cipher for a target, a payload and an access level, from measured rows."""

from collections.abc import Sequence
from dataclasses import dataclass

from ...report import formats
from ..common import Row
from .rows import cost, grouped, quantity

LEVEL_BITS = {"basic": 128, "advanced": 192, "admin": 256}  # PRISEC's access levels
ONLY_THE_NODES = (
    "Only the node's own suites (sealcrypto) are constant-time and in the sealed protocol."
    " The rest is research code, whose timing may depend on secrets."
)


@dataclass(frozen=True)
class Recommendation:
    target: str
    payload_bytes: int
    level: str
    candidates: list[Row]  # fastest first

    @property
    def fastest(self) -> Row | None:
        return next(iter(self.candidates), None)

    @property
    def node_suite(self) -> Row | None:
        return next((row for row in self.candidates if row["library"] == "sealcrypto"), None)

    def __str__(self) -> str:
        best, suite = self.fastest, self.node_suite
        if best is None:
            return "No sound, authenticated cipher with such a key has a figure here."
        found = f"{best['algorithm']} ({quantity(best)} a message; {best['remark']})."
        if suite is None:
            return f"{found} None of the node's suites was measured for this."
        option = f"--cipher {node_cipher(suite)}"
        if suite is best:
            return f"{found} It is the node's {option}."
        times = formats.number(cost(suite) / cost(best), 2)
        return f"{found} The node's best is {option}, at {times} times that."


def node_cipher(row: Row) -> str:
    """Its name in a node's settings."""
    return f"aes{row['key_bits']}" if row["job"].startswith("aes") else "chacha20"


def _fit_rows(rows: Sequence[Row], level: str) -> list[Row]:
    aeads = (row for row in rows if row["kind"] == "aead" and not row["absent"])
    trusted = (row for row in aeads if row["status"] == "sound" and row["vectors"] != "unofficial")
    return [row for row in trusted if row["key_bits"] >= LEVEL_BITS[level]]


def recommend(rows: Sequence[Row], levels: Sequence[str]) -> list[Recommendation]:
    """By the cost of sealing a message. A key is set up once for many, so that is left out."""
    sealing = [row for row in rows if (row["workload"], row["phase"]) == ("seal", "encrypt")]
    return [
        Recommendation(target, size, level, sorted(_fit_rows(found, level), key=cost))
        for (target, size), found in grouped(sealing, "target", "payload_bytes").items()
        for level in levels
    ]


def mark(recommendations: Sequence[Recommendation]) -> None:
    """Names, in each chosen row, the levels that it was chosen for."""
    for each in recommendations:
        for column, row in (("fastest_for", each.fastest), ("node_suite_for", each.node_suite)):
            if row:
                row[column] = " ".join(filter(None, [row[column], each.level]))


def by_sentence(recommendations: Sequence[Recommendation]) -> dict[str, list[str]]:
    """The levels that get each one."""
    levels: dict[str, list[str]] = {}
    for each in recommendations:
        levels.setdefault(str(each), []).append(each.level)
    return levels
