"""The benchmark's page, in the report's style."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from sealnode import VERSION

from ...report import formats, plots, render
from ...report.document import Figure, Page, Section, Table
from ...report.plots import Bar, Heading, Series
from ..common import Row
from . import tables
from .merit import Metrics
from .recommend import LEVEL_BITS, ONLY_THE_NODES, Recommendation, by_sentence
from .rows import as_csv, grouped
from .workloads import WORKLOADS, Workload

_COLOURS = {
    "sound": plots.BLUE,
    "limited": plots.GREY,
    "short_key": plots.ORANGE,
    "broken": plots.RED,
}
_NODES_OWN = (plots.GREEN, "sound, and the node's own")
_LINE_COLOURS = (plots.BLUE, plots.ORANGE, plots.GREEN, plots.SKY, plots.RED)
_LEVELS = [(level, f"a key of {bits} bits or more") for level, bits in LEVEL_BITS.items()]
_MOST_BARS = 10


def _legend(row: Row) -> plots.Key:
    if row["library"] == "sealcrypto":
        return _NODES_OWN
    return _COLOURS[row["status"]], row["status"].replace("_", " ")


def _fastest_bars(heading: Heading, found: Sequence[tuple[str, Row, float]], axis: str) -> Figure:
    """Takes each one's label, row and figure, best first. Colour is security status."""
    ours = [each for each in found if each[1]["library"] == "sealcrypto"]
    shown = [*found[:_MOST_BARS], *(each for each in ours[:1] if each in found[_MOST_BARS:])]
    bars = [
        Bar(tables.marked(label, row["vectors"]), [(value, _legend(row)[0])], formats.number(value))
        for label, row, value in shown
    ]
    if len(shown) < len(found):
        also = ", and the node's best" if len(shown) > _MOST_BARS else ""
        heading = replace(heading, note=f"The best {_MOST_BARS} of {len(found)}{also}.")
    keys = list(dict.fromkeys(_legend(row) for _, row, _ in shown))
    return plots.bars(heading, bars, axis, formats.number, keys)


def _group_bars(group: tables.Group, payload_bytes: int) -> Iterator[Figure]:
    first, ranked = group.rows[0], group.ranked(payload_bytes)
    found = [(e.label, rows[0], sum(map(tables.figure_of, rows))) for e, rows in ranked if rows]
    if found:
        title = f"{group.title}: {tables.size(payload_bytes)}"
        heading = Heading(f"{group.name}-{payload_bytes}", title, first["source"])
        axis = f"{' + '.join(group.ranking_phases)}, {tables.unit_of(first)}"
        yield _fastest_bars(heading, found, axis)


def _sweep_lines(group: tables.Group) -> Iterator[Figure]:
    first, series, keys = group.rows[0], [], []
    leaders = [entry for entry, rows in group.ranked(group.payloads[-1]) if rows]
    for entry, colour in zip(leaders, _LINE_COLOURS, strict=False):
        rows = list(filter(None, (entry.at("encrypt", each) for each in group.payloads)))
        x = [row["payload_bytes"] for row in rows]
        y = [tables.figure_of(row) / row["payload_bytes"] for row in rows]
        series += [Series(x, y, colour, joined) for joined in (True, False)]
        label = tables.marked(entry.label, rows[0]["vectors"])
        keys.append((colour, f"{label} ({rows[0]['status'].replace('_', ' ')})"))
    if series:
        title = f"{group.title}: the leaders' cost for each byte"
        yield plots.points(
            Heading(f"{group.name}-sweep", title, first["source"]),
            series,
            ("payload, bytes", formats.number),
            (f"{tables.unit_of(first)} a byte", formats.number),
            keys,
        )


def _triathlon_figures(rows: Sequence[Row]) -> Iterator[Figure]:
    """The figure of merit if there is one, and otherwise each target's scores."""
    overall = any(row["figure_of_merit"] for row in rows)
    column, by = ("figure_of_merit", ["phase"]) if overall else ("score", ["target", "phase"])
    for key, found in grouped(rows, *by).items():
        table = tables.figure_of_merit(found) if overall else tables.scenario(found)
        best = [(row["algorithm"], row, row[column]) for row in tables.best_first(found, column)]
        title = table.title if overall else ": ".join(key).replace("scenario-", "scenario ")
        if best:
            axis = f"{column.replace('_', ' ')}; lower is better"
            yield _fastest_bars(Heading(table.name, title, table.caveat), best, axis)


def _section(workload: Workload, rows: Sequence[Row], weights: Metrics) -> Section:
    paragraphs = [WORKLOADS[workload].note]
    figures: list[Figure] = []
    rankings = list(tables.ranked(rows))
    sweeps: list[Table] = []
    if workload == "triathlon":
        paragraphs.append("The weights are code {:g}, RAM {:g} and time {:g}.".format(*weights))
        figures += _triathlon_figures(rows)
    else:
        for found in grouped(rows, "target").values():
            for group in tables.groups(found):
                figures += _group_bars(group, group.payloads[-1])
                if len(group.payloads) > 1:
                    figures += _sweep_lines(group) if workload == "panahi" else ()
                    sweeps += (tables.sweep(group, p) for p in group.phases if p != "init")
    rankings = [replace(table, folded=len(rankings) > 2) for table in rankings]
    return Section(workload, WORKLOADS[workload].title, paragraphs, figures, [*rankings, *sweeps])


def _page(rows: Sequence[Row], recommendations: Sequence[Recommendation], weights: Metrics) -> Page:
    sections = [
        _section(workload, found, weights)
        for (workload,), found in grouped(rows, "workload").items()
    ]
    targets = [target for (target,) in grouped(rows, "target")]
    algorithms = formats.count(len(grouped(rows, "algorithm")), "algorithm")
    caveats = [source for (source,) in grouped(rows, "source")]
    if len(caveats) > 1:
        caveats = ["All but the host's figures are simulated or emulated. Each table says how."]
    page = Page(
        "Which cipher for my device?",
        f"{algorithms} on {formats.listed(targets)}",
        caveats[0],
        "A rank compares cost. It says nothing of security.",
        terms=tables.TERMS,
        sections=sections,
    )
    if not recommendations:
        return page
    # The first screen speaks of the node's own chip, if that was measured.
    chosen = min(recommendations, key=lambda each: each.target != "lx106")
    case = chosen.target, chosen.payload_bytes
    shown = [each for each in recommendations if (each.target, each.payload_bytes) == case]
    where = f"{tables.size(chosen.payload_bytes)} on {chosen.target}"
    lead = None
    if chosen.candidates:
        first = chosen.candidates[0]
        title = f"Fit for the {chosen.level} level: {where}"
        found = [(row["algorithm"], row, tables.figure_of(row)) for row in chosen.candidates]
        heading = Heading("recommended", title, first["source"])
        lead = _fastest_bars(heading, found, f"encrypt, {tables.unit_of(first)}")
        led = f"seal-{chosen.target}-{chosen.payload_bytes}"  # its table has the rest
        sections = [replace(s, figures=[f for f in s.figures if f.name != led]) for s in sections]
    if len(shown) < len(recommendations):
        table = tables.choices(recommendations)
        sections.insert(0, Section("recommendations", "Recommendations", tables=[table]))
    return replace(
        page,
        headline=f"The fastest sound, authenticated cipher for {where}:",
        findings=[
            *(
                (formats.listed(levels).capitalize(), said)
                for said, levels in by_sentence(shown).items()
            ),
            ("Take care", ONLY_THE_NODES),
        ],
        terms=[*_LEVELS, *tables.TERMS],
        lead=lead,
        sections=sections,
    )


def write(
    rows: Sequence[Row], recommendations: Sequence[Recommendation], weights: Metrics, folder: Path
) -> Path:
    data = {"results.json": json.dumps(rows, indent=1) + "\n", "results.csv": as_csv(rows)}
    page = _page(rows, recommendations, weights)
    return render.write(page, folder, data, "ciphers.html", version=VERSION)
