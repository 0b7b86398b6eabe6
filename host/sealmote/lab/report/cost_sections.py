"""The report's sections on what a reading costs besides delay: bytes and processor time.

The paper's power is here too, for a run that measured none.
"""

from collections.abc import Sequence
from statistics import fmean

from . import document, formats, labels, plots, published
from .delay_sections import SETTING, table
from .document import Row, Section, Table, Value
from .formats import duration, percent
from .labels import PUBLISHED, NamedCell

_SIZE_SETTINGS = ("profile", "transport", "agreement", "curve", "payload_bytes", "interval_ms")


def _ratios(named: NamedCell) -> tuple[float | None, float | None, float | None]:
    """In percent of the payload: by the paper's formula, the frame alone, and all that was sent."""
    cell, sizes = named.cell, named.cell.sizes
    if not (payload := sizes.payload_bytes):
        return None, None, None
    formula = None
    if cell.profile == "classic" and cell.agreement and cell.curve:
        formula = 100 * published.size_ratio(cell.agreement, cell.curve, payload)
    frame, sent = (
        None if size is None else 100 * size / payload
        for size in (sizes.frame_bytes, sizes.sent_bytes)
    )
    return formula, frame, sent


def _exact_percent(value: float | None) -> str:
    return "" if value is None else f"{value:.5g}%"


def size(cells: Sequence[NamedCell]) -> Section:
    parts = {
        "payload_bytes": "Payload",
        "frame_bytes": "Frame",
        "envelope_bytes": "MQTT or HTTP",
        "ack_bytes": "Ack",
        "ack_envelope_bytes": "Ack's MQTT or HTTP",
        "handshake_bytes": "One handshake",
        "sent_bytes": "All sent",
    }
    columns = [
        *(document.number(heading, name) for name, heading in parts.items()),
        document.number("By formula", "formula_pct", _exact_percent),
        document.number("Frame ratio", "frame_pct", percent),
        document.number("Sent ratio", "sent_pct", percent),
    ]

    def values(named: NamedCell) -> list[Value]:
        return [*(getattr(named.cell.sizes, name) for name in parts), *_ratios(named)]

    note = (
        f"Ratios are to the payload, and the formula is that of {PUBLISHED}. Handshakes are "
        "spread over the messages that they serve."
    )
    title = "Bytes for one message, and size ratios"
    tables = [table("sizes", title, columns, cells, values, note)]
    rows, shown = [], [named for named in cells if _ratios(named)[2] is not None]
    for name, members in labels.merged(shown, _SIZE_SETTINGS).items():
        sent = fmean(_ratios(named)[2] or 0 for named in members)
        parts_sent = [(sent, members[0].colour)]
        rows.append(plots.Bar(name, parts_sent, percent(sent), None, _ratios(members[0])[0]))
    keys = labels.profile_keys(shown)
    if any(row.reference for row in rows):
        keys.append((plots.INK, f"by the formula of {PUBLISHED}"))
    title, axis = "Bytes really sent for each payload", "Size ratio: 100% is the payload alone"
    heading = plots.Heading("size-ratio", title, labels.caveat(shown), "Ciphers are averaged.")
    figures = [plots.bars(heading, rows, axis, percent, keys)] if rows else []
    paragraphs = ["Bytes are counted above TCP, so its headers and Wi-Fi's are not in them."]
    if any(named.cell.profile == "classic" for named in cells):
        tables.append(_formula_table())
        paragraphs.append(
            f"The formula of {PUBLISHED} counts the payload N, a 16-byte IV and, for ephemeral "
            "keys, two public keys P: (N + 2P + 16)/N. Classic really sends them as text, in JSON."
        )
    return Section("size", "Size", paragraphs, figures, tables)


def _formula_table() -> Table:
    settings = {"static": ("static", None)} | {
        f"ephemeral {labels.word('curve', curve)}": ("ephemeral", curve)
        for curve in published.PUBLIC_KEY_BYTES
    }
    rows = [
        Row([name, 100 * published.size_ratio(*setting)], f"formula of {PUBLISHED}")
        for name, setting in settings.items()
    ]
    columns = [SETTING, document.number("Size ratio", "ratio_pct", _exact_percent)]
    title = f"Size ratio of a {published.PAYLOAD_BYTES}-byte payload, by the formula of {PUBLISHED}"
    return Table("size-formula", title, columns, rows, "It prints 322% for P-521.")


def _busy_percent(named: NamedCell) -> float | None:
    busy, idle = named.cell.busy_us, named.cell.idle_us
    if busy is None or idle is None or busy + idle <= 0:
        return None
    return 100 * busy / (busy + idle)


def processor(cells: Sequence[NamedCell]) -> Section:
    rows, shown = [], []
    for named in cells:
        if (share := _busy_percent(named)) is not None:
            parts = [(share, plots.GREEN), (100 - share, plots.PALE)]
            rows.append(plots.Bar(named.name, parts, duration(named.cell.busy_us)))
            shown.append(named)
    heading = plots.Heading("busy-idle", "Busy against idle time", labels.caveat(shown))
    keys = [(plots.GREEN, "busy with cryptography (time on the right)"), (plots.PALE, "idle")]
    axis = "Share of the interval between readings"
    figures = [plots.bars(heading, rows, axis, percent, keys)] if rows else []
    columns = [
        document.number("Busy", "busy_us", duration),
        document.number("Idle", "idle_us", duration),
        document.number("Busy share", "busy_pct", percent),
    ]

    def values(named: NamedCell) -> list[Value]:
        return [named.cell.busy_us, named.cell.idle_us, _busy_percent(named)]

    paragraph = (
        "Busy is the node's key agreement and encryption for one reading. Idle is the rest of the "
        "interval, the sensor and the radio included. A node that is 100% busy cannot keep up."
    )
    times = table("busy-idle", "Processor time for one reading", columns, cells, values, "")
    return Section("processor", "Processor time", [paragraph], figures, [times])


def published_power(cells: Sequence[NamedCell]) -> Section:
    paragraphs = ["No meter's recording fits this run, so it has no power figures."]
    papers = {labels.paper_name(paper): paper for named in cells if (paper := named.paper)}
    if not papers:
        return Section("power", "Power", paragraphs)
    paragraphs.append(
        f"These are published by {PUBLISHED} for the same classic settings, from an "
        "AVHzY CT-3 meter over about an hour each."
    )
    caveat = f"Published by {PUBLISHED}. None was measured here."
    columns = [
        SETTING,
        document.number("Energy, Wh", "wh"),
        document.number("Charge, Ah", "ah", lambda value: formats.number(value, 2)),
        document.text("Note", "note"),
    ]
    rows = [Row([name, p.wh, p.ah, p.note], PUBLISHED) for name, p in papers.items()]
    bars = [
        plots.Bar(name, [(paper.wh, plots.GREY)], f"{formats.number(paper.wh)} Wh")
        for name, paper in papers.items()
        if paper.wh is not None
    ]
    title = "Published energy for about an hour"
    heading = plots.Heading("power", title, caveat)
    figures = [plots.bars(heading, bars, "Wh", formats.number)] if bars else []
    energy = Table("power", title, columns, rows, "", caveat, True)
    return Section("power", "Power", paragraphs, figures, [energy])
