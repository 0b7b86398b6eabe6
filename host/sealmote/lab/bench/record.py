"""Rewrites a checkout's record of our counts, and the tables in docs/figures.md."""

import json
from collections.abc import Iterator

from ...support.folders import SOURCES
from . import peers
from .jobs import ANSWERS
from .primitives import Row, ours
from .targets import LX106, RV32, Target

RECORD = SOURCES / "tests/host/lab/bench/counts.json"
_PAGE = SOURCES / "docs/figures.md"
_START, _END = "<!-- make bench-record writes from here -->\n", "<!-- to here -->\n"
_LIBRARIES = {
    "bearssl": "BearSSL",
    "mbedtls": "mbedTLS",
    "rweather-crypto": "Arduino Crypto (recorded)",
    "monocypher": "Monocypher (recorded)",
}
LX106_GOALS = {
    "x25519-shared": 2_700_000,
    "x25519-keygen": 900_000,
    "p521-shared": 22_000_000,
    "p521-keygen": 6_500_000,
    "chacha20": 3_300,
    "chacha20-poly1305": 9_500,
    "aes128-ctr": 20_000,
    "aes192-ctr": 23_000,
    "aes256-ctr": 28_000,
    "aes128-gcm-keyed": 33_000,
    "aes256-gcm-keyed": 40_000,
    "sha256": 11_000,
}


def _best(rows: list[Row]) -> str:
    """The fastest variant, after the fastest that is not known to leak if that is another."""
    rows = sorted(rows, key=lambda row: row["instructions"])
    safe = [row for row in rows if not row["constant_time"].startswith(("no", "unknown"))]
    marks = {"no": " †", "un": " ?"}
    cells = [
        f"{row['instructions']:,}{marks.get(row['constant_time'][:2], '')}"
        for row in safe[:1] + rows[:1]
    ]
    return " / ".join(dict.fromkeys(cells)) or "-"


def _table(target: Target, our_rows: list[Row], peer_rows: list[Row]) -> Iterator[str]:
    names = [name for name in _LIBRARIES if any(row["library"] == name for row in peer_rows)]
    goal = ["Target"] if target is LX106 else []
    headings = [f"Job on {target.name}", "sealcrypto", *goal, *map(_LIBRARIES.__getitem__, names)]
    lines = [[*headings, "Our code", "Our tables", "Our stack"]]
    lines.append(["---"] + ["---:"] * (len(lines[0]) - 1))
    for row in our_rows:
        job = row["job"]
        cells = [f"`{job}`", f"{row['instructions']:,}"]
        cells += [f"{LX106_GOALS[job]:,}" if job in LX106_GOALS else "-" for _ in goal]
        for name in names:
            cells.append(_best([r for r in peer_rows if (r["job"], r["library"]) == (job, name)]))
        lines.append(cells + [f"{row[f'{kind}_bytes']:,}" for kind in ("code", "const", "stack")])
    yield from (f"| {' | '.join(cells)} |\n" for cells in lines)
    yield "\n"


def main() -> None:
    jobs = list(ANSWERS)
    rows = {target: ours(target, jobs) for target in (LX106, RV32)}
    counts = {t.name: {row["job"]: row["instructions"] for row in rows[t]} for t in rows}
    RECORD.write_text(json.dumps(counts, indent=2) + "\n")
    tables = "".join(line for t in rows for line in _table(t, rows[t], peers.everyone(t, jobs)))
    before, _, rest = _PAGE.read_text().partition(_START)
    _PAGE.write_text(f"{before}{_START}\n{tables}{_END}{rest.partition(_END)[2]}")


if __name__ == "__main__":
    main()
