"""The report's sections on what a reading costs besides delay: bytes and processor time."""

from collections.abc import Sequence
from dataclasses import astuple
from statistics import fmean

from . import document, labels, parts, plots, published
from .document import Figure, Row, Section, Table
from .formats import duration, percent
from .labels import PUBLISHED, NamedCell

_SIZE_SETTINGS = ("profile", "transport", "agreement", "curve", "payload_bytes", "interval_ms")
_SIZES = document.numbers(  # in the order of results.Sizes
    payload_bytes="Payload",
    frame_bytes="Frame",
    envelope_bytes="MQTT or HTTP",
    ack_bytes="Ack",
    ack_envelope_bytes="Ack's MQTT or HTTP",
    handshake_bytes="One handshake",
    sent_bytes="All sent",
)


def _ratios(cell: NamedCell) -> tuple[float | None, float | None, float | None]:
    """In percent of the payload: by the paper's formula, the frame alone, and all that was sent."""
    if not (payload := cell.sizes.payload_bytes):
        return None, None, None
    formula = None
    if cell.profile == "classic" and cell.agreement and cell.curve:
        formula = 100 * published.size_ratio(cell.agreement, cell.curve, payload)
    sizes = cell.sizes.frame_bytes, cell.sizes.sent_bytes
    frame, sent = (None if size is None else 100 * size / payload for size in sizes)
    return formula, frame, sent


def _exact_percent(value: float | None) -> str:
    return "" if value is None else f"{value:.5g}%"


def size(cells: Sequence[NamedCell]) -> Section:
    columns = [
        *_SIZES,
        document.number("By formula", "formula_pct", _exact_percent),
        document.number("Frame ratio", "frame_pct", percent),
        document.number("Sent ratio", "sent_pct", percent),
    ]
    note = (
        f"Ratios are to the payload, and the formula is that of {PUBLISHED}. Handshakes are "
        "spread over the messages that they serve."
    )
    title = "Bytes for one message, and size ratios"
    sizes = parts.cell_table(
        "sizes", title, columns, cells, lambda cell: astuple(cell.sizes) + _ratios(cell), note
    )
    formula = _formula_table() if any(cell.profile == "classic" for cell in cells) else None
    return parts.section("size", "Size", _sent_figure(cells), sizes, formula)


def _sent_figure(cells: Sequence[NamedCell]) -> Figure | None:
    rows, shown = [], [cell for cell in cells if _ratios(cell)[2] is not None]
    for name, members in labels.merged(shown, _SIZE_SETTINGS).items():
        sent, formula = fmean(_ratios(cell)[2] or 0 for cell in members), _ratios(members[0])[0]
        rows.append(plots.Bar(name, [(sent, members[0].colour)], percent(sent), None, formula))
    keys = parts.legend(shown)
    if any(row.reference for row in rows):
        keys.append((plots.INK, f"by the formula of {PUBLISHED}"))
    title, axis = "Bytes really sent for each payload", "Size ratio: 100% is the payload alone"
    heading = plots.Heading("size-ratio", title, labels.caveat(shown), "Ciphers are averaged.")
    return plots.bars(heading, rows, axis, percent, keys) if rows else None


def _formula_table() -> Table:
    ratios = {"static": published.size_ratio("static", None)}
    for curve in published.PUBLIC_KEY_BYTES:
        name = f"ephemeral {labels.word('curve', curve)}"
        ratios[name] = published.size_ratio("ephemeral", curve)
    rows = [Row([name, 100 * ratio], f"formula of {PUBLISHED}") for name, ratio in ratios.items()]
    columns = [parts.SETTING, document.number("Size ratio", "ratio_pct", _exact_percent)]
    title = f"Size ratio of a {published.PAYLOAD_BYTES}-byte payload, by the formula of {PUBLISHED}"
    return Table("size-formula", title, columns, rows, "It prints 322% for P-521.")


def _processor_times(cell: NamedCell) -> tuple[float | None, float | None, float | None]:
    """Busy and idle in µs, and busy in percent."""
    busy, idle = cell.busy_us, cell.idle_us
    if busy is None or idle is None or busy + idle <= 0:
        return busy, idle, None
    return busy, idle, 100 * busy / (busy + idle)


def processor(cells: Sequence[NamedCell]) -> Section:
    shares = [(cell, share) for cell in cells if (share := _processor_times(cell)[2]) is not None]
    rows = [
        plots.Bar(cell.name, [(pct, plots.GREEN), (100 - pct, plots.PALE)], duration(cell.busy_us))
        for cell, pct in shares
    ]
    caveat = labels.caveat([cell for cell, _ in shares])
    heading = plots.Heading("busy-idle", "Busy against idle time", caveat)
    keys = [(plots.GREEN, "busy with cryptography (time on the right)"), (plots.PALE, "idle")]
    axis = "Share of the interval between readings"
    figure = plots.bars(heading, rows, axis, percent, keys) if rows else None
    columns = [
        document.number("Busy", "busy_us", duration),
        document.number("Idle", "idle_us", duration),
        document.number("Busy share", "busy_pct", percent),
    ]
    title = "Processor time for one reading"
    times = parts.cell_table("busy-idle", title, columns, cells, _processor_times)
    return parts.section("processor", "Processor time", figure, times)
