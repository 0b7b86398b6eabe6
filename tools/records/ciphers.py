"""Rewrites the tables in docs/experiments/ciphers.md from the JSON of a run, or of several."""

import json
import re
import sys
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from sealmote.lab.bench.ciphers import merit, recommend, tables
from sealmote.lab.bench.ciphers.rows import cost, grouped, mib_per_s
from sealmote.lab.bench.common import Row
from sealmote.lab.report import formats
from sealmote.support.folders import SOURCES

from . import markdown, published

_PAGE = SOURCES / "docs/experiments/ciphers.md"
_AIM = 1.5  # our time over the Triathlon's, where it used C
_SCENARIOS = (2, 4)  # the paper's tables with equal weights
_PEREIRA_BEST = {
    "ciphers": "AES-CTR",
    "hashes": "BLAKE2s",
    "MACs": "Marvin",
    "AEADs": "LetterSoup",
}
_PEREIRA = re.compile(
    r"aes-128|curupira2|trivium|grain|blake2s$|keccak|hmac|.*-curupira2|aes-(eax|ocb3)-128|ketje"
)


def _named(row: Row) -> list[str]:
    return [tables.marked(f"`{row['algorithm']}`", row["vectors"]), row["status"].replace("_", " ")]


def _only(rows: Sequence[Row], **wanted: object) -> list[Row]:
    return [row for row in rows if not row["absent"] and wanted.items() <= row.items()]


def _recommendations(rows: Sequence[Row]) -> Iterator[str]:
    counted = [row for row in rows if row["target"] != "host"]
    table = tables.choices(recommend.recommend(counted, list(recommend.LEVEL_BITS)))
    lines = ([cell or "-" for cell in table.shown(row)] for row in table.rows)
    yield markdown.table([column.heading for column in table.columns], lines, text_columns=6)


def _triathlon(rows: Sequence[Row]) -> Iterator[str]:
    for number in _SCENARIOS:
        theirs = published.triathlon(number)
        found = [row for row in _only(rows, phase=theirs.phase) if row["algorithm"] in theirs.merit]
        targets = [target for target in theirs.builds if _only(found, target=target)]
        best = (
            merit.best_builds(_only(found, target=target), theirs.weights) for target in targets
        )
        ours = merit.figures({name: each[name][0] for name in each} for each in best)
        lines, within = [], []
        for place, name in enumerate(ours, 1):
            own, language = _only(found, algorithm=name), published.language(name)
            ratios = [
                min(map(cost, _only(own, target=target))) / theirs.builds[target][name].time
                for target in targets
            ]
            within += [ratio <= _AIM for ratio in ratios if language == "C"]
            shown = [f"**{r:.2f}**" if language == "C" and r > _AIM else f"{r:.2f}" for r in ratios]
            their_place = list(theirs.merit).index(name) + 1
            lines.append([*_named(own[0]), language, str(place), str(their_place), *shown])
        yield (
            f"**{theirs.phase.capitalize().replace('-', ' ')}**, beside its Table {number}. Our"
            f" ranks come from {formats.listed(targets)}, and their correlation with its own is"
            f" {published.rank_correlation(ours, theirs.merit):.2f}. Where it used C,"
            f" {sum(within)} of our {len(within)} times are within {_AIM} times its own, and any"
            " others are in bold.\n"
        )
        headings = ["Cipher", "Security", "Its code", "Our rank", "Its rank", *targets]
        yield markdown.table(headings, lines, text_columns=3)


def _panahi(rows: Sequence[Row]) -> Iterator[str]:
    found = _only(rows, workload="panahi", phase="encrypt", payload_bytes=2048)
    found = sorted((row for row in found if row["algorithm"] in published.PANAHI), key=cost)
    on_host = [row["algorithm"] for row in _only(found, target="host")]
    lines = [
        [
            *_named(row),
            str(place),
            f"{cost(row) / row['payload_bytes']:,.0f}",
            str(on_host.index(row["algorithm"]) + 1),
        ]
        for place, row in enumerate(_only(found, target="atmega2560"), 1)
    ]
    yield markdown.table(
        ["Cipher", "Security", "ATmega2560 rank", "Cycles a byte", "Rank on the host"], lines
    )


def _pereira(rows: Sequence[Row]) -> Iterator[str]:
    """On the TelosB's chip, or failing that the nearest to it."""
    found = _only(rows, target="msp430", ad_bytes=0) or _only(rows, target="atmega128", ad_bytes=0)
    yield f"For {max(row['payload_bytes'] for row in found)} bytes. {found[0]['source']}\n"
    lines = []
    for group in tables.groups([row for row in found if _PEREIRA.match(row["algorithm"])]):
        by_kind: dict[str, list[tuple[float, tables.Entry]]] = {}
        for entry, ranking_rows in group.ranked(group.payloads[-1]):
            kind = group.title.partition(", ")[2]
            if entry.rows[0]["kind"] == "digest":
                kind = "MACs" if entry.rows[0]["key_bits"] else "hashes"
            by_kind.setdefault(kind, []).append((sum(map(cost, ranking_rows)), entry))
        for kind, ranked in by_kind.items():
            for place, (total, entry) in enumerate(ranked, 1):
                name, status = _named(entry.rows[0] | {"algorithm": entry.label})
                heading = [kind, _PEREIRA_BEST[kind]] if place == 1 else ["", ""]
                lines.append([*heading, name, status, f"{total:,.0f}"])
    yield markdown.table(
        ["Kind", "Its best", "Ours, in order", "Security", "Cycles"], lines, text_columns=4
    )


def _prisec(rows: Sequence[Row]) -> Iterator[str]:
    def rate(row: Row) -> str:
        return f"{mib_per_s(row):.0f} ± {mib_per_s(row) * row['margin_95'] / cost(row):.0f}"

    theirs = published.PRISEC_MIB_PER_S
    found = _only(rows, workload="prisec", target="host", phase="encrypt", payload_bytes=10 * 2**20)
    lines = [
        [*_named(row), rate(row), f"{theirs[row['algorithm']]:.1f}"]
        for row in sorted(found, key=cost)
        if row["algorithm"] in theirs
    ]
    yield markdown.table(["AEAD", "Security", "Our host, MiB/s", "Its Cortex-A7, MiB/s"], lines)


_PARTS: dict[str, Callable[[Sequence[Row]], Iterator[str]]] = {
    "seal": _recommendations,
    "triathlon": _triathlon,
    "panahi": _panahi,
    "pereira": _pereira,
    "prisec": _prisec,
}


def rewritten(page: str, rows: Sequence[Row]) -> str:
    """A workload that the rows lack keeps its tables."""
    for (workload,), found in grouped(rows, "workload").items():
        page = markdown.replaced(
            page, f"make ciphers-record writes {workload}", _PARTS[workload](found)
        )
    return page


if __name__ == "__main__":
    measured = [row for name in sys.argv[1:] for row in json.loads(Path(name).read_bytes())]
    _PAGE.write_text(rewritten(_PAGE.read_text(), measured))
