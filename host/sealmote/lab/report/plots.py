"""The kinds of plot, as SVG, in one style. Nothing here knows what was measured.

A row's label stands above its mark, so a plot is narrow enough for a phone or a paper's column.
Lengths are in points.
"""

import io
import math
import re
import textwrap
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import matplotlib.style
from matplotlib.axes import Axes
from matplotlib.figure import Figure as Canvas
from matplotlib.lines import Line2D
from matplotlib.ticker import FuncFormatter, LogLocator, MaxNLocator, NullLocator

from . import formats
from .document import Figure

# Okabe and Ito's colours, which readers with any common colour blindness can tell apart
BLUE, ORANGE, GREEN, SKY, RED = "#0072b2", "#e69f00", "#009e73", "#56b4e9", "#d55e00"
GAP = "#f3c9d3"
GREY, PALE, INK, QUIET, CAVEAT = "#8994a1", "#dde2e8", "#1c2430", "#566170", "#8a5200"

_NARROW, _WIDE, _MARGIN, _LINE = 350, 760, 4, 12
_LETTER = 4.7  # a generous mean width at the usual size of text
_STYLE = Path(__file__).with_suffix(".mplstyle")

Show = Callable[[float], str]
Key = tuple[str, str]  # a colour, and what it stands for


@dataclass(frozen=True)
class Heading:
    name: str
    title: str
    caveat: str = ""
    note: str = ""


@dataclass(frozen=True)
class Bar:
    label: str
    parts: Sequence[tuple[float, str]]  # length and colour, laid end to end
    text: str
    whisker: tuple[float, float] | None = None
    reference: float | None = None


@dataclass(frozen=True)
class Spread:
    label: str
    box: tuple[float, float]
    whisker: tuple[float, float]
    middle: float
    text: str
    colour: str = BLUE
    reference: float | None = None


@dataclass(frozen=True)
class Series:
    x: Sequence[float]
    y: Sequence[float]
    colour: str = BLUE
    joined: bool = False  # NaN breaks the line


class _Drawing:
    """A canvas with its title, caveat and legend above one pair of axes."""

    def __init__(
        self, heading: Heading, keys: Sequence[Key], height: float, width: int, left: int
    ) -> None:
        self.heading, self.width = heading, width
        letters = int(width / _LETTER)
        title = textwrap.wrap(formats.printable(heading.title), letters * 4 // 5)
        caveat = textwrap.wrap(formats.printable(heading.caveat), letters)
        places, x, y = [], 0.0, 0
        for _, meaning in keys:
            room = 20 + len(meaning) * _LETTER
            if x and x + room > width:
                x, y = 0, y + _LINE
            places.append((x, y))
            x += room
        bottom = 34
        top = 14 * len(title) + _LINE * len(caveat) + (y + _LINE + 3 if keys else 0) + 8
        self.height = top + height + bottom
        self.canvas = Canvas(figsize=(width / 72, self.height / 72))
        down = 0
        for line in title:
            down += 14
            self._write(_MARGIN, down - 2, line, size=11.5, weight="bold")
        for line in caveat:
            down += _LINE
            self._write(_MARGIN, down, line, color=CAVEAT, size=9)
        for (colour, meaning), (x, y) in zip(keys, places, strict=True):
            base = down + _LINE + 3 + y
            marker = "D" if colour == INK else "s"
            spot = [(_MARGIN + x + 4) / width], [1 - (base - 3) / self.height]
            self.canvas.add_artist(Line2D(*spot, marker=marker, ms=5, color=colour))
            self._write(_MARGIN + x + 11, base, meaning, color=QUIET, size=9)
        box = left / width, bottom / self.height, 1 - (left + _MARGIN) / width, height / self.height
        self.axes: Axes = self.canvas.add_axes(box)
        self.top = top

    def _write(self, x: float, down: float, text: str, **style: object) -> None:
        place = x / self.width, 1 - down / self.height
        self.canvas.text(*place, formats.printable(text), fontdict=style)

    def label_row(self, base: float, lines: Sequence[str], text: str) -> None:
        for index, line in enumerate(reversed(lines)):
            self._write(_MARGIN, self.top + base - index * (_LINE - 1), line)
        self._write(self.width - _MARGIN, self.top + base, text, ha="right", weight="bold")

    def finish(self) -> Figure:
        output = io.StringIO()
        self.canvas.savefig(output, format="svg", metadata={"Date": None, "Creator": None})
        heading = self.heading
        title = " ".join(filter(None, [heading.title + ".", heading.caveat]))
        return Figure(heading.name, title, output.getvalue(), heading.note, self.width == _WIDE)


@contextmanager
def _styled() -> Iterator[None]:
    # The user's own style is set aside, since it could send text through TeX.
    with matplotlib.style.context(_STYLE, after_reset=True), warnings.catch_warnings():
        # The viewer draws the text, with its own fonts.
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        yield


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
        axis.set_major_locator(LogLocator(numticks=7))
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


def _rows(
    heading: Heading, rows: Sequence[Bar | Spread], keys: Sequence[Key], axis: str
) -> tuple[_Drawing, list[float]]:
    """Lays out the labels and the references. Returns the height of each row's mark."""
    labels, bases, down = [], [], 0
    for row in rows:
        letters = max(20, int(_NARROW / _LETTER) - len(row.text) - 3)
        labels.append(textwrap.wrap(row.label, letters, max_lines=3, placeholder=" …") or [""])
        down += (_LINE - 1) * len(labels[-1]) + 13
        bases.append(down - 13)
    drawing = _Drawing(heading, keys, down + 3, _NARROW, _MARGIN)
    for row, lines, base in zip(rows, labels, bases, strict=True):
        drawing.label_row(base, lines, row.text)
    drawing.axes.set(ylim=(down + 3, 0), yticks=[], xlabel=axis)
    drawing.axes.spines["left"].set_visible(False)
    heights = [base + 7.5 for base in bases]
    references = [math.nan if row.reference is None else row.reference for row in rows]
    drawing.axes.plot(references, heights, "D", ms=5, color=INK, mec="white", mew=0.6, zorder=5)
    return drawing, heights


def _strokes(axes: Axes, strokes: Sequence[tuple[float, float, float, str]], width: float) -> None:
    if strokes:
        heights, starts, ends, colours = zip(*strokes, strict=True)
        axes.hlines(heights, starts, ends, colors=colours, linewidth=width, capstyle="butt")


@_styled()
def bars(
    heading: Heading,
    rows: Sequence[Bar],
    axis: str,
    show: Show,
    keys: Sequence[Key] = (),
    log: bool = False,
) -> Figure:
    """On a log scale a length means nothing, so each bar becomes a dot."""
    drawing, heights = _rows(heading, rows, keys, axis)
    parts, whiskers = [], []
    for row, height in zip(rows, heights, strict=True):
        start = 0.0
        for length, colour in row.parts:
            parts.append((height, start, start + length, colour))
            start += length
        if row.whisker:
            whiskers.append((height, *row.whisker, INK))
    values = [part[2] for part in parts] + [whisker[2] for whisker in whiskers]
    values += [row.reference for row in rows if row.reference is not None]
    _scale(drawing.axes, "x", values + ([] if log else [w[1] for w in whiskers]), show, log)
    if log and parts:
        least = drawing.axes.get_xlim()[0]
        _strokes(drawing.axes, [(y, least, end, PALE) for y, _, end, _ in parts], 2)
        ys, _, ends, colours = zip(*parts, strict=True)
        drawing.axes.scatter(ends, ys, s=52, c=colours, linewidths=0, zorder=3)
        whiskers = [(y, max(low, least), high, ink) for y, low, high, ink in whiskers]
    else:
        _strokes(drawing.axes, parts, 8)
    _strokes(drawing.axes, whiskers, 1)
    return drawing.finish()


@_styled()
def spreads(
    heading: Heading, rows: Sequence[Spread], axis: str, show: Show, keys: Sequence[Key] = ()
) -> Figure:
    values = [end for row in rows for end in row.whisker]
    values += [row.reference for row in rows if row.reference is not None]
    log = needs_log_scale(values)
    drawing, heights = _rows(heading, rows, keys, f"{axis}, log scale" if log else axis)
    _scale(drawing.axes, "x", values, show, log)
    placed = list(zip(heights, rows, strict=True))
    _strokes(drawing.axes, [(y, *row.whisker, row.colour) for y, row in placed], 1.2)
    _strokes(drawing.axes, [(y, *row.box, row.colour) for y, row in placed], 7)
    drawing.axes.plot([row.middle for row in rows], heights, "|", ms=8, mew=1.4, color=INK)
    return drawing.finish()


@_styled()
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
    drawing = _Drawing(heading, keys, 190, _WIDE if wide else _NARROW, 60)
    axes = drawing.axes
    _scale(axes, "x", xs, x[1], log_x)
    _scale(axes, "y", ys, y[1], log_y)
    axes.set(xlabel=x[0], ylabel=f"{y[0]}, log scale" if log_y else y[0])
    for one in series:
        if one.joined:
            axes.plot(one.x, one.y, "-", lw=1, color=one.colour)
        else:
            axes.plot(one.x, one.y, "o", ms=2.5 if wide else 4, mew=0, color=one.colour)
    if spans:
        ranges = [(start, end - start) for start, end in spans]
        axes.broken_barh(ranges, (0, 1), transform=axes.get_xaxis_transform(), color=GAP, lw=1)
    return drawing.finish()
