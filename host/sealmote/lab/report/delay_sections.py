"""The report's sections on delay: the paper's five, their spread, and the whole run."""

from collections.abc import Sequence

from . import document, formats, labels, parts, plots, published
from .document import Figure, Row, Section, Table, Value
from .formats import duration
from .labels import PUBLISHED, NamedCell
from .parts import SETTING, cell_table
from .results import DELAYS, LEVELS, TOTAL_IS, Results, Summary

_MOST_TRACES = 4
_FIVE_DELAYS = [document.mean_and_sd(DELAYS[delay], delay, "us") for delay in published.DELAYS]
_SPREAD = [
    document.mean_and_sd("Mean ± SD", "delay", "us"),
    *document.numbers(median_us="Median", p95_us="p95", p99_us="p99"),
]


def timed(cells: Sequence[NamedCell], delay: str) -> list[tuple[NamedCell, Summary]]:
    return [(cell, summary) for cell in cells if (summary := cell.delays[delay])]


def _quoted_delays(paper: published.Cell) -> list[Value]:
    return [v for delay in published.DELAYS for v in paper.delays.get(delay, (None, None))]


def _published_table() -> Table:
    rows = [
        Row([labels.paper_name(paper), *_quoted_delays(paper), paper.wh, paper.ah], PUBLISHED)
        for paper in published.cells()
    ]
    columns = [SETTING, *_FIVE_DELAYS, *document.numbers(wh="Wh", ah="Ah")]
    clocks = ", ".join(f"{device} {mhz}" for device, mhz in published.CLOCK_MHZ.items())
    title = f"All six devices of {PUBLISHED}, mean ± SD in µs"
    note = f"Its Tables 4 and 5. Clocks in MHz: {clocks}."
    return Table("published", title, columns, rows, note, "", True)


def _five_delays(cells: Sequence[NamedCell]) -> Table:
    def values(cell: NamedCell) -> list[Value]:
        summaries = [cell.delays[delay] for delay in published.DELAYS]
        return [v for s in summaries for v in ((s.mean_us, s.sd_us) if s else (None, None))]

    note = f"After Tables 4 and 5 of {PUBLISHED}. Key delays are for one agreement."
    if any(cell.paper for cell in cells):
        note += " Rows in italics are its own, from real boards on another network."
    title = "The five delays, mean ± SD in µs"
    return cell_table("delays", title, _FIVE_DELAYS, cells, values, note, _quoted_delays)


def delays(cells: Sequence[NamedCell]) -> Section:
    quoted = _published_table() if any(cell.profile == "classic" for cell in cells) else None
    return parts.section("delay", "Delay", _five_delays(cells), quoted)


def _spread_figure(cells: Sequence[NamedCell], delay: str) -> Figure | None:
    if not (summaries := timed(cells, delay)):
        return None
    rows = []
    for cell, summary in summaries:
        at = dict(zip(LEVELS, summary.quantiles_us, strict=True))
        middle = summary.median_us
        box, whisker = (at[0.25], at[0.75]), (at[0.01], at[0.99])
        rows.append(plots.Spread(cell.name, box, whisker, middle, duration(middle), cell.colour))
    shown = [cell for cell, _ in summaries]
    title = f"Distribution of {delay} delay"
    heading = plots.Heading(f"{delay}-distribution", title, labels.caveat(shown))
    axis = "Median, middle half, and p1 to p99"
    return plots.spreads(heading, rows, axis, duration, parts.legend(shown))


def _percentiles(cells: Sequence[NamedCell]) -> Table:
    rows = [
        Row([cell.name, title, s.count, *s.figures_us], cell.source)
        for delay, title in DELAYS.items()
        for cell, s in timed(cells, delay)
    ]
    columns = [SETTING, document.text("Delay", "delay"), document.number("Samples", "samples")]
    title = "Percentiles of every delay, in µs"
    return Table("percentiles", title, columns + _SPREAD, rows, "", labels.caveat(cells), True)


def spread(cells: Sequence[NamedCell]) -> Section:
    def values(cell: NamedCell) -> list[Value]:
        total = summary.figures_us if (summary := cell.delays["total"]) else [None] * 5
        loss = None if cell.loss is None else 100 * cell.loss
        return [*total, cell.transport_bound_us, cell.taken, cell.lost, loss, cell.resends]

    columns = [
        *_SPREAD,
        *document.numbers(transport_bound_us="Clock bound", taken="Taken", lost="Lost"),
        document.number("Loss", "loss_pct", formats.percent),
        document.number("Resends", "resends"),
    ]
    note = (
        f"The total is {TOTAL_IS}. The clock bound is how far the transport delay may be out. "
        "Taken and lost count readings, warm-up included."
    )
    totals = cell_table("totals", "Total delay in µs, and loss", columns, cells, values, note)
    figures = [_spread_figure(cells, delay) for delay in ("total", "transport")]
    return parts.section("spread", "Spread and loss", *figures, totals, _percentiles(cells))


def _key_kind(cell: NamedCell) -> plots.Key:
    """Key agreement is what sets the bands of a trace apart."""
    if cell.agreement != "ephemeral":
        return (plots.GREEN, "static key") if cell.agreement else (plots.GREY, "no cryptography")
    colour = {"p521": plots.RED, "x25519": plots.SKY}.get(cell.curve or "", plots.ORANGE)
    return colour, f"ephemeral {labels.word('curve', cell.curve)}"


def _trace(results: Results, cells: Sequence[NamedCell], name: str, title: str) -> Figure:
    times = [point.middle_at for cell in cells for point in cell.series]
    start, end = results.started_at or min(times), results.ended_at or max(times)
    if results.further:  # they may be months apart
        start, end = min(times), max(times)
    size, x_axis = plots.time_axis(start, end)
    series = []
    kinds = list(dict.fromkeys(map(_key_kind, cells)))
    for colour, _ in kinds:
        own = [cell for cell in cells if _key_kind(cell)[0] == colour]
        points = [point for cell in own for point in cell.series]
        x = [(point.middle_at - start) / size for point in points]
        series.append(plots.Series(x, [point.mean_us for point in points], colour))
    nodes = {None, *(cell.node for cell in cells)}
    spans = [
        ((gap.started_at - start) / size, ((gap.ended_at or end) - start) / size)
        for gap in results.gaps
        if gap.started_at is not None
        and gap.node in nodes
        and not (results.further and not start <= gap.started_at <= end)
    ]
    keys = [*kinds, (plots.GAP, "gap")] if spans else kinds
    note = f"A dot is one setting's mean over {duration(results.bin_us)}."
    heading = plots.Heading(name, title, labels.caveat(cells), note)
    return plots.points(heading, series, x_axis, ("Total delay", duration), keys, spans, True)


def over_time(results: Results, cells: Sequence[NamedCell]) -> Section:
    nodes: dict[str, list[NamedCell]] = {}
    for cell in cells:
        if cell.series:
            nodes.setdefault(cell.node, []).append(cell)
    if len(nodes) > _MOST_TRACES:
        nodes = {f"{len(nodes)} nodes": [cell for own in nodes.values() for cell in own]}
    figures = [
        _trace(results, own, f"run-{index}", f"Delay over the whole run: {node}")
        for index, (node, own) in enumerate(nodes.items(), 1)
    ]
    rows = []
    for gap in results.gaps:
        times = formats.moment(gap.started_at), formats.moment(gap.ended_at)
        rows.append(Row([*times, gap.kind, gap.node, gap.block, gap.cause], "observer's record"))
    columns = document.texts("From", "To", "Kind", "Node", "Block", "Cause")
    note = "Interrupted and refused trials are left out of the statistics."
    gaps = parts.folding_table("gaps", "Gaps", columns, rows, note, labels.caveat(cells))
    return parts.section("run", "The whole run", *figures, gaps)
