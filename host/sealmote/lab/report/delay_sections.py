"""The report's sections on delay: the paper's five, their spread, and the whole run."""

import math
from collections.abc import Callable, Iterator, Sequence
from statistics import fmean

from . import document, formats, labels, plots, published
from .document import Figure, Row, Section, Table, Value
from .formats import duration
from .labels import PUBLISHED, NamedCell
from .results import DELAYS, LEVELS, TOTAL_IS, Results, Summary

SETTING = document.text("Setting", "setting")
_KEY_SETTINGS = ("profile", "curve", "cpu_mhz")
_CIPHER_SETTINGS = ("profile", "cipher", "payload_bytes", "cpu_mhz")
_MOST_TRACES = 4
FOLD_ROWS = 30
_FIVE_DELAYS = [document.mean_and_sd(DELAYS[delay], delay, "us") for delay in published.DELAYS]
_SPREAD = [
    document.mean_and_sd("Mean ± SD", "delay", "us"),
    *(document.number(name, f"{name.lower()}_us") for name in ("Median", "p95", "p99")),
]


def table(
    name: str,
    title: str,
    columns: Sequence[document.Column],
    cells: Sequence[NamedCell],
    values: Callable[[NamedCell], Sequence[Value]],
    note: str,
    quote: Callable[[published.Cell], Sequence[Value]] | None = None,
) -> Table:
    """A row for each cell, and under a `classic` one the published row, if `quote` makes one."""
    rows = []
    for named in cells:
        rows.append(Row([named.name, *values(named)], named.source))
        if quote and (paper := named.paper):
            rows.append(Row([labels.paper_name(paper), *quote(paper)], PUBLISHED, True))
    folded = len(cells) > FOLD_ROWS
    return Table(name, title, [SETTING, *columns], rows, note, labels.caveat(cells), folded)


def timed(cells: Sequence[NamedCell], delay: str) -> list[tuple[NamedCell, Summary]]:
    return [(named, summary) for named in cells if (summary := named.cell.delays[delay])]


def _pooled(summaries: Sequence[Summary]) -> tuple[float, float | None]:
    """The mean and SD of all their samples together."""
    count = sum(s.count for s in summaries)
    mean = sum(s.count * s.mean_us for s in summaries) / count
    squares = sum(
        (s.count - 1) * (s.sd_us or 0) ** 2 + s.count * (s.mean_us - mean) ** 2 for s in summaries
    )
    return mean, math.sqrt(squares / (count - 1)) if count > 1 else None


def _mean_figure(
    cells: Sequence[NamedCell], delay: str, title: str, settings: Sequence[str], log: bool
) -> Iterator[Figure]:
    """Pools the cells that agree in the settings on which this delay depends."""
    if not (shown := [named for named, _ in timed(cells, delay)]):
        return
    rows, devices = [], []
    for name, members in labels.merged(shown, settings).items():
        mean, sd = _pooled([summary for _, summary in timed(members, delay)])
        papers = [paper for named in members if (paper := named.paper) and delay in paper.delays]
        devices += [paper.device for paper in papers]
        reference = fmean(paper.delays[delay].mean_us for paper in papers) if papers else None
        whisker = None if sd is None else (max(0, mean - sd), mean + sd)
        rows.append(
            plots.Bar(name, [(mean, members[0].colour)], duration(mean), whisker, reference)
        )
    keys = labels.profile_keys(shown)
    if devices:
        keys.append((plots.INK, f"{formats.listed(sorted(set(devices)))} in {PUBLISHED}"))
    note = "A row pools the cells that differ only in other settings."
    note = note if len(rows) < len(shown) else ""
    heading = plots.Heading(delay.replace("_", "-"), title, labels.caveat(shown), note)
    axis = "Mean ± SD, log scale" if log else "Mean ± SD"
    yield plots.bars(heading, rows, axis, duration, keys, log)


def _quoted_delays(paper: published.Cell) -> list[Value]:
    return [v for delay in published.DELAYS for v in paper.delays.get(delay, (None, None))]


def _published_table() -> Table:
    rows = [
        Row([labels.paper_name(paper), *_quoted_delays(paper), paper.wh, paper.ah], PUBLISHED)
        for paper in published.cells()
    ]
    energy = [document.number("Wh", "wh"), document.number("Ah", "ah")]
    clocks = ", ".join(f"{device} {mhz}" for device, mhz in published.CLOCK_MHZ.items())
    title = f"All six devices of {PUBLISHED}, mean ± SD in µs"
    note = f"Its Tables 4 and 5. Clocks in MHz: {clocks}."
    return Table("published", title, [SETTING, *_FIVE_DELAYS, *energy], rows, note, "", True)


def _five_delays(cells: Sequence[NamedCell]) -> Table:
    def values(named: NamedCell) -> list[Value]:
        summaries = [named.cell.delays[delay] for delay in published.DELAYS]
        return [v for s in summaries for v in ((s.mean_us, s.sd_us) if s else (None, None))]

    note = f"After Tables 4 and 5 of {PUBLISHED}. Key delays are for one agreement."
    if any(named.paper for named in cells):
        note += " Rows in italics are its own, from real boards on another network."
    title = "The five delays, mean ± SD in µs"
    return table("delays", title, _FIVE_DELAYS, cells, values, note, _quoted_delays)


def delays(cells: Sequence[NamedCell]) -> Section:
    figures = [
        *_mean_figure(cells, "node_key", "Key agreement on the node", _KEY_SETTINGS, True),
        *_mean_figure(cells, "encrypt", "Encryption on the node", _CIPHER_SETTINGS, False),
    ]
    paragraphs = [
        "A node (the sensor's board) agrees on a key with the observer (the computer that keeps "
        "the readings), encrypts a reading and sends it by MQTT or HTTP. The curve, X25519 or "
        "P-521, does the agreeing, and the cipher, AES or ChaCha20, does the encrypting."
    ]
    tables = [_five_delays(cells)]
    if any(named.cell.profile == "classic" for named in cells):
        tables.append(_published_table())
        paragraphs.append(
            f"The figures of {PUBLISHED} stand beside classic ones with the same payload. They "
            "are its ESP32's beside an ESP32, and its ESP8266's beside any other node."
        )
    if any(named.cell.transport_clock == "ntp" for named, _ in timed(cells, "transport")):
        paragraphs.append(
            "Classic's transport delay, and so its total, rests on a clock set by NTP. That "
            "clock's error is unknown, and is in none of the intervals."
        )
    return Section("delay", "Delay", paragraphs, figures, tables)


def _spread_figure(cells: Sequence[NamedCell], delay: str, title: str) -> Iterator[Figure]:
    if not (summaries := timed(cells, delay)):
        return
    rows = []
    for named, summary in summaries:
        at = dict(zip(LEVELS, summary.quantiles_us, strict=True))
        middle = summary.median_us
        box, whisker = (at[0.25], at[0.75]), (at[0.01], at[0.99])
        rows.append(plots.Spread(named.name, box, whisker, middle, duration(middle), named.colour))
    shown = [named for named, _ in summaries]
    heading = plots.Heading(f"{delay}-distribution", title, labels.caveat(shown))
    axis = "Median, middle half, and p1 to p99"
    yield plots.spreads(heading, rows, axis, duration, labels.profile_keys(shown))


def _percentiles(cells: Sequence[NamedCell]) -> Table:
    rows = [
        Row([named.name, title, s.count, *s.figures_us], named.source)
        for delay, title in DELAYS.items()
        for named, s in timed(cells, delay)
    ]
    columns = [SETTING, document.text("Delay", "delay"), document.number("Samples", "samples")]
    title = "Percentiles of every delay, in µs"
    return Table("percentiles", title, columns + _SPREAD, rows, "", labels.caveat(cells), True)


def spread(cells: Sequence[NamedCell]) -> Section:
    def values(named: NamedCell) -> list[Value]:
        cell, summary = named.cell, named.cell.delays["total"]
        total = summary.figures_us if summary else [None] * 5
        loss = None if cell.loss is None else 100 * cell.loss
        return [*total, cell.transport_bound_us, cell.taken, cell.lost, loss, cell.resends]

    columns = [
        *_SPREAD,
        document.number("Clock bound", "transport_bound_us"),
        document.number("Taken", "taken"),
        document.number("Lost", "lost"),
        document.number("Loss", "loss_pct", formats.percent),
        document.number("Resends", "resends"),
    ]
    note = (
        f"The total is {TOTAL_IS}. The clock bound is how far the transport delay may be out. "
        "Taken and lost count readings, warm-up included."
    )
    totals = table("totals", "Total delay in µs, and loss", columns, cells, values, note)
    figures = [
        *_spread_figure(cells, "total", "Distribution of total delay"),
        *_spread_figure(cells, "transport", "Distribution of transport delay"),
    ]
    return Section("spread", "Spread and loss", [], figures, [totals, _percentiles(cells)])


def _key_kind(named: NamedCell) -> plots.Key:
    """Key agreement is what sets the bands of a trace apart."""
    cell = named.cell
    if cell.agreement != "ephemeral":
        return (plots.GREEN, "static key") if cell.agreement else (plots.GREY, "no cryptography")
    colour = plots.RED if cell.curve == "p521" else plots.SKY
    return colour, f"ephemeral {labels.word('curve', cell.curve)}"


def _trace(results: Results, cells: Sequence[NamedCell], name: str, title: str) -> Figure:
    times = [point.middle_at for named in cells for point in named.cell.series]
    start, end = results.started_at or min(times), results.ended_at or max(times)
    size, x_axis = plots.time_axis(start, end)
    series = []
    kinds = list(dict.fromkeys(map(_key_kind, cells)))
    for colour, _ in kinds:
        own = [named for named in cells if _key_kind(named)[0] == colour]
        points = [point for named in own for point in named.cell.series]
        x = [(point.middle_at - start) / size for point in points]
        series.append(plots.Series(x, [point.mean_us for point in points], colour))
    nodes = {None, *(named.cell.node for named in cells)}
    spans = [
        ((gap.started_at - start) / size, ((gap.ended_at or end) - start) / size)
        for gap in results.gaps
        if gap.started_at is not None and gap.node in nodes
    ]
    keys = [*kinds, (plots.GAP, "gap")] if spans else kinds
    note = f"A dot is one setting's mean over {duration(results.bin_us)}."
    heading = plots.Heading(name, title, labels.caveat(cells), note)
    return plots.points(heading, series, x_axis, ("Total delay", duration), keys, spans, True)


def over_time(results: Results, cells: Sequence[NamedCell]) -> Section:
    nodes: dict[str, list[NamedCell]] = {}
    for named in cells:
        if named.cell.series:
            nodes.setdefault(named.cell.node, []).append(named)
    if len(nodes) > _MOST_TRACES:
        nodes = {f"{len(nodes)} nodes": [named for own in nodes.values() for named in own]}
    figures = [
        _trace(results, own, f"run-{index}", f"Delay over the whole run: {node}")
        for index, (node, own) in enumerate(nodes.items(), 1)
    ]
    rows = [
        Row(
            [formats.moment(gap.started_at), formats.moment(gap.ended_at), gap.kind, gap.node,
             gap.block, gap.cause],
            "observer's record",
        )
        for gap in results.gaps
    ]  # fmt: skip
    columns = document.texts("From", "To", "Kind", "Node", "Block", "Cause")
    note = "Interrupted and refused trials are left out of the statistics."
    gaps = Table("gaps", "Gaps", columns, rows, note, labels.caveat(cells), len(rows) > FOLD_ROWS)
    paragraphs = [] if rows else ["No gap was recorded."]
    return Section("run", "The whole run", paragraphs, figures, [gaps] if rows else [])
