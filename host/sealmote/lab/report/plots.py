"""The kinds of plot, in one style. Nothing here knows what was measured.

A row's label stands above its mark, so a plot is narrow enough for a phone or a paper's column.
Lengths are in points.
"""

import math
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import TypeVar

from matplotlib.axes import Axes
from matplotlib.ticker import FuncFormatter, LogLocator, MaxNLocator, NullLocator

from . import formats
from .document import Figure
from .drawing import INK as INK
from .drawing import LETTER, LINE, MARGIN, NARROW, WIDE, Drawing, as_figure, wrapped
from .drawing import Heading as Heading
from .drawing import Key as Key

# Okabe and Ito's colours, which readers with any common colour blindness can tell apart
BLUE, ORANGE, GREEN, SKY, RED = "#0072b2", "#e69f00", "#009e73", "#56b4e9", "#d55e00"
GAP, GREY, PALE = "#f3c9d3", "#8994a1", "#dde2e8"

_TALLEST_ROWS = 500  # with title and axis, this fits a page, a laptop's screen and a phone's
_GROUP_LINE = 14

Show = Callable[[float], str]


@dataclass(frozen=True)
class Bar:
    label: str
    parts: Sequence[tuple[float, str]]  # length and colour, laid end to end
    text: str
    whisker: tuple[float, float] | None = None
    reference: float | None = None
    group: str = ""  # the title above this row and its like


@dataclass(frozen=True)
class Spread:
    label: str
    box: tuple[float, float]
    whisker: tuple[float, float]
    middle: float
    text: str
    colour: str = BLUE
    reference: float | None = None
    group: str = ""


@dataclass(frozen=True)
class Series:
    x: Sequence[float]
    y: Sequence[float]
    colour: str = BLUE
    joined: bool = False  # NaN breaks the line


def needs_log_scale(values: Sequence[float]) -> bool:
    return bool(values) and min(values) > 0 and max(values) > 30 * min(values)


def time_axis(started_at: int, ended_at: int) -> tuple[float, tuple[str, Show]]:
    """The microseconds in one unit, and the axis."""
    size, unit = (36e8, "Hours") if ended_at - started_at > 72e8 else (6e7, "Minutes")
    return size, (f"{unit} since {formats.moment(started_at)}", formats.number)


def _decades(values: Sequence[float]) -> tuple[float, float]:
    positive = [value for value in values if value > 0] or [1]
    low, high = min(positive) / 1.2, max(positive) * 1.2
    return 10 ** math.floor(math.log10(low)), 10 ** math.ceil(math.log10(high))


def _tick(text: str) -> str:
    """A tick's value is exact, so trailing zeros say nothing."""
    return re.sub(r"\.0+(?!\d)|(\.\d*[1-9])0+(?!\d)", r"\1", text)


def _scale(axes: Axes, which: str, values: Sequence[float], show: Show, log: bool) -> None:
    axis = axes.xaxis if which == "x" else axes.yaxis
    if log:
        axes.set(**{f"{which}scale": "log", f"{which}lim": _decades(values)})
        axis.set_major_locator(LogLocator(numticks=6))
        axis.set_minor_locator(NullLocator())
    else:
        low, high = min([0, *values]), max([0, *values])
        axes.set(**{f"{which}lim": (low * 1.04, high * 1.04 or -low * 0.04 or 1)})
        axis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
    axis.set_major_formatter(FuncFormatter(lambda value, _: _tick(show(value)) if value else "0"))
    axis.grid(True)
    if which == "x":  # Keeps the outermost labels on the canvas.
        start, end = axes.get_xlim()
        for tick, label in zip(axes.get_xticks(), axes.get_xticklabels(), strict=True):
            share = math.log(tick / start, end / start) if log else (tick - start) / (end - start)
            label.set(ha="left" if share < 0.05 else "right" if share > 0.95 else "center")


_Row = TypeVar("_Row", Bar, Spread)


def _laid_out(row: Bar | Spread, group: str) -> tuple[list[str], list[str], int]:
    """The lines of its group's title, unless `group` is that, and of its label; and its height."""
    title = wrapped(row.group, int(NARROW / LETTER / 1.15)) if row.group != group else []
    label = wrapped(row.label, max(20, int(NARROW / LETTER) - len(row.text) - 4)) or [""]
    clearance = 0 if row.reference is None else 3  # a marker is taller than a bar
    return (
        title,
        label,
        _GROUP_LINE * len(title) + 3 * bool(title) + (LINE - 1) * len(label) + 13 + 2 * clearance,
    )


def _pages(rows: Sequence[_Row]) -> Iterator[list[_Row]]:
    page: list[_Row] = []
    height = 0
    for row in rows:
        height += _laid_out(row, page[-1].group if page else "")[2]
        if page and height > _TALLEST_ROWS:
            yield page
            page, height = [], _laid_out(row, "")[2]
        page.append(row)
    yield page


def _paged(
    heading: Heading, rows: Sequence[_Row], draw: Callable[[Heading, Sequence[_Row], bool], Drawing]
) -> Figure:
    pages, figures = list(_pages(rows)), []
    for number, page in enumerate(pages, 1):
        part = heading
        if len(pages) > 1:
            name = heading.name + f"-part-{number}" * (number > 1)
            part = replace(heading, name=name, title=f"{heading.title} ({number} of {len(pages)})")
        figures.append(as_figure(part, partial(draw, part, page)))
    return replace(figures[0], continued=figures[1:])


def _rows(
    heading: Heading, rows: Sequence[Bar | Spread], keys: Sequence[Key], axis: str, for_print: bool
) -> tuple[Drawing, list[float]]:
    """Lays out the labels and the references. Returns the height of each row's mark."""
    layouts = [_laid_out(row, rows[at - 1].group if at else "") for at, row in enumerate(rows)]
    whole = sum(height for _, _, height in layouts) + 3
    drawing = Drawing(heading, keys, whole, NARROW, MARGIN, for_print)
    heights, down = [], 0
    for row, (title, label, height) in zip(rows, layouts, strict=True):
        for index, line in enumerate(title, 1):
            drawing.write(MARGIN, drawing.top + down + _GROUP_LINE * index, line, weight="bold")
        down += height
        clearance = 0 if row.reference is None else 3
        drawing.label_row(down - 13 - 2 * clearance, label, row.text)
        heights.append(down - 5.5 - clearance)
    drawing.axes.set(ylim=(whole, 0), yticks=[], xlabel=axis)
    drawing.axes.spines["left"].set_visible(False)
    references = [math.nan if row.reference is None else row.reference for row in rows]
    drawing.axes.plot(references, heights, "D", ms=5, color=INK, mec="white", mew=0.6, zorder=5)
    return drawing, heights


def _strokes(axes: Axes, strokes: Sequence[tuple[float, float, float, str]], width: float) -> None:
    if strokes:
        heights, starts, ends, colours = zip(*strokes, strict=True)
        axes.hlines(heights, starts, ends, colors=colours, linewidth=width, capstyle="butt")


def bars(
    heading: Heading,
    rows: Sequence[Bar],
    axis: str,
    show: Show,
    keys: Sequence[Key] = (),
    log: bool = False,
) -> Figure:
    """On a log scale a length means nothing, so each bar becomes a dot."""
    values = [sum(length for length, _ in row.parts) for row in rows]
    values += [end for row in rows if row.whisker for end in row.whisker[log:]]
    values += [row.reference for row in rows if row.reference is not None]

    def draw(part: Heading, page: Sequence[Bar], for_print: bool) -> Drawing:
        drawing, heights = _rows(part, page, keys, axis, for_print)
        _scale(drawing.axes, "x", values, show, log)
        parts, whiskers = [], []
        for row, height in zip(page, heights, strict=True):
            start = 0.0
            for length, colour in row.parts:
                parts.append((height, start, start + length, colour))
                start += length
            if row.whisker:
                whiskers.append((height, *row.whisker, INK))
        if log and parts:
            least = drawing.axes.get_xlim()[0]
            _strokes(drawing.axes, [(y, least, end, PALE) for y, _, end, _ in parts], 2)
            ys, _, ends, colours = zip(*parts, strict=True)
            drawing.axes.scatter(
                ends, ys, s=52 * drawing.scale**2, c=colours, linewidths=0, zorder=3
            )
            whiskers = [(y, max(low, least), high, ink) for y, low, high, ink in whiskers]
        else:
            _strokes(drawing.axes, parts, 8 * drawing.scale)
        _strokes(drawing.axes, whiskers, 1)
        return drawing

    return _paged(heading, rows, draw)


def spreads(
    heading: Heading, rows: Sequence[Spread], axis: str, show: Show, keys: Sequence[Key] = ()
) -> Figure:
    values = [end for row in rows for end in row.whisker]
    values += [row.reference for row in rows if row.reference is not None]
    log = needs_log_scale(values)

    def draw(part: Heading, page: Sequence[Spread], for_print: bool) -> Drawing:
        drawing, heights = _rows(part, page, keys, axis + ", log scale" * log, for_print)
        _scale(drawing.axes, "x", values, show, log)
        placed = list(zip(heights, page, strict=True))
        _strokes(drawing.axes, [(y, *row.whisker, row.colour) for y, row in placed], 1.2)
        _strokes(drawing.axes, [(y, *row.box, row.colour) for y, row in placed], 7 * drawing.scale)
        middles, size = [row.middle for row in page], 8 * drawing.scale
        drawing.axes.plot(middles, heights, "|", ms=size, mew=1.4, color=INK)
        return drawing

    return _paged(heading, rows, draw)


def points(
    heading: Heading,
    series: Sequence[Series],
    x: tuple[str, Show],
    y: tuple[str, Show],
    keys: Sequence[Key] = (),
    spans: Sequence[tuple[float, float]] = (),
    wide: bool = False,
) -> Figure:
    """Spans shade stretches of x. An axis whose values cover decades is logarithmic."""
    xs = [value for one in series for value in one.x if math.isfinite(value)]
    ys = [value for one in series for value in one.y if math.isfinite(value)]
    xs += [end for span in spans for end in span]
    log_y = needs_log_scale(ys)
    log_x = not wide and log_y and min(xs) > 0

    def draw(for_print: bool) -> Drawing:
        width = WIDE if wide and not for_print else NARROW
        drawing = Drawing(heading, keys, 190, width, 60, for_print)
        axes = drawing.axes
        _scale(axes, "x", xs, x[1], log_x)
        _scale(axes, "y", ys, y[1], log_y)
        axes.set(xlabel=x[0] + ", log scale" * log_x, ylabel=y[0] + ", log scale" * log_y)
        for one in series:
            if one.joined:
                axes.plot(one.x, one.y, "-", lw=1, color=one.colour)
            else:
                marker, size = ("D", 3) if one.colour == INK else ("o", 2.5 if wide else 5)
                axes.plot(one.x, one.y, marker, ms=size, mew=0, color=one.colour)
        if spans:
            ranges = [(start, end - start) for start, end in spans]
            axes.broken_barh(ranges, (0, 1), transform=axes.get_xaxis_transform(), color=GAP, lw=1)
        return drawing

    return replace(as_figure(heading, draw), wide=wide)
