"""Rewrites a checkout's record of our counts, and the tables in docs/figures.md."""

import json

from sealmote.lab.bench.common import Row
from sealmote.lab.bench.primitives import peers
from sealmote.lab.bench.primitives.jobs import JOBS
from sealmote.lab.bench.targets import LX106, RV32, Target
from sealmote.support.folders import SOURCES

from . import markdown

RECORD = SOURCES / "tests/host/lab/bench/counts.json"
_PAGE = SOURCES / "docs/figures.md"
_LIBRARIES = {
    "bearssl": "BearSSL",
    "mbedtls": "mbedTLS",
    "rweather-crypto": "Arduino Crypto (recorded)",
    "monocypher": "Monocypher (recorded)",
    "mlkem-native": "mlkem-native (recorded)",
}
LX106_GOALS = {
    "x25519-shared": 2_700_000,
    "x25519-keygen": 900_000,
    "p521-shared": 22_000_000,
    "p521-keygen": 6_500_000,
    "mlkem768-keygen": 950_000,
    "mlkem768-decapsulate": 1_350_000,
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


def _ours(rows: list[Row]) -> list[Row]:
    return [row for row in rows if row["library"] == "sealcrypto"]


def _table(target: Target, rows: list[Row]) -> str:
    names = [name for name in _LIBRARIES if any(row["library"] == name for row in rows)]
    goal = ["Target"] if target is LX106 else []
    headings = [f"Job on {target.name}", "sealcrypto", *goal, *map(_LIBRARIES.__getitem__, names)]
    lines = []
    for row in _ours(rows):
        job = row["job"]
        cells = [f"`{job}`", f"{row['instructions']:,}"]
        cells += [f"{LX106_GOALS[job]:,}" if job in LX106_GOALS else "-" for _ in goal]
        for name in names:
            cells.append(_best([r for r in rows if (r["job"], r["library"]) == (job, name)]))
        lines.append(cells + [f"{row[f'{kind}_bytes']:,}" for kind in ("code", "const", "stack")])
    return markdown.table([*headings, "Our code", "Our tables", "Our stack"], lines, text_columns=1)


def main() -> None:
    measured = [(target, peers.compared(target, list(JOBS))) for target in (LX106, RV32)]
    counts = {t.name: {r["job"]: r["instructions"] for r in _ours(rows)} for t, rows in measured}
    RECORD.write_text(json.dumps(counts, indent=2) + "\n")
    tables = (_table(target, rows) for target, rows in measured)
    _PAGE.write_text(markdown.replaced(_PAGE.read_text(), "make bench-record writes", tables))


if __name__ == "__main__":
    main()
