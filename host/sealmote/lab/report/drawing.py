"""A plot's canvas, for a screen as SVG or for a journal's column as PDF. Lengths are in points."""

import io
import textwrap
import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import matplotlib.style
from matplotlib.axes import Axes
from matplotlib.figure import Figure as Canvas
from matplotlib.font_manager import FontProperties
from matplotlib.lines import Line2D
from matplotlib.textpath import text_to_path

from . import formats
from .document import Figure

INK, _QUIET, _CAVEAT = "#1c2430", "#566170", "#8a5200"
NARROW, WIDE, MARGIN, LINE = 320, 760, 4, 12
LETTER = 5.0  # a generous mean width at the usual size of text
COLUMN = 251  # just within the 21 picas of IEEE's journals; Elsevier's 90 mm is 2% more
_TEXT_SIZE = 9.5
# Both come with Matplotlib. The first is like a journal's Times, and much the quicker to embed.
_PRINT_FONTS = ["STIXGeneral", "DejaVu Sans"]
_STYLE = Path(__file__).with_name("plots.mplstyle")

Key = tuple[str, str]  # a colour, and what it stands for


@dataclass(frozen=True)
class Heading:
    name: str
    title: str
    caveat: str = ""
    note: str = ""


def wrapped(text: str, letters: int) -> list[str]:
    """Never within a name such as AES-128, nor between a number and its unit."""
    whole = formats.unbroken(formats.printable(text))
    lines = textwrap.wrap(whole, letters, break_on_hyphens=False, max_lines=6, placeholder=" …")
    return [line.replace("\xa0", " ") for line in lines]


def _legend_places(keys: Sequence[Key], width: int) -> list[tuple[float, int]]:
    places, x, y = [], 0.0, 0
    for _, meaning in keys:
        font = FontProperties(size=9)
        measured = text_to_path.get_text_width_height_descent(meaning, font, False)[0]
        room = 22 + 1.1 * measured  # a viewer's font may be wider
        if x and x + room > width:
            x, y = 0, y + LINE
        places.append((x, y))
        x += room
    return places


class Drawing:
    """A canvas with its legend above one pair of axes. On a screen, title and caveat are above."""

    def __init__(
        self,
        heading: Heading,
        keys: Sequence[Key],
        height: float,
        width: int,
        left: int,
        for_print: bool,
    ) -> None:
        self.width, self.scale = width, COLUMN / width if for_print else 1
        matplotlib.rcParams["font.size"] = _TEXT_SIZE * self.scale
        if for_print:
            matplotlib.rcParams["font.family"] = _PRINT_FONTS
        letters = int(width / LETTER)
        title = [] if for_print else wrapped(heading.title, letters * 4 // 5)
        caveat = [] if for_print else wrapped(heading.caveat, letters)
        places = _legend_places(keys, width)
        bottom = 38
        self.top = (
            14 * len(title) + LINE * len(caveat) + (places[-1][1] + LINE + 3 if keys else 0) + 8
        )
        self.height = self.top + height + bottom
        self.canvas = Canvas(figsize=(width * self.scale / 72, self.height * self.scale / 72))
        down = 0
        for line in title:
            down += 14
            self.write(MARGIN, down - 2, line, 11.5, weight="bold")
        for line in caveat:
            down += LINE
            self.write(MARGIN, down, line, 9, color=_CAVEAT)
        for (colour, meaning), (x, y) in zip(keys, places, strict=True):
            base = down + LINE + 3 + y
            marker = "D" if colour == INK else "s"
            spot = [(MARGIN + x + 4) / width], [1 - (base - 3) / self.height]
            self.canvas.add_artist(Line2D(*spot, marker=marker, ms=5 * self.scale, color=colour))
            self.write(MARGIN + x + 11, base, meaning, 9, color=_QUIET)
        box = left / width, bottom / self.height, 1 - (left + MARGIN) / width, height / self.height
        self.axes: Axes = self.canvas.add_axes(box)

    def write(
        self, x: float, down: float, text: str, size: float = _TEXT_SIZE, **style: object
    ) -> None:
        place = x / self.width, 1 - down / self.height
        self.canvas.text(*place, formats.printable(text), fontdict=style, size=size * self.scale)

    def label_row(self, base: float, lines: Sequence[str], text: str) -> None:
        for index, line in enumerate(reversed(lines)):
            self.write(MARGIN, self.top + base - index * (LINE - 1), line)
        self.write(self.width - MARGIN, self.top + base, text, ha="right", weight="bold")


def _saved(draw: Callable[[bool], Drawing], kind: str, date_key: str) -> bytes:
    # The user's own style is set aside, since it could send text through TeX.
    with matplotlib.style.context(_STYLE, after_reset=True), warnings.catch_warnings():
        # An SVG's viewer draws the text, with its own fonts.
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        output = io.BytesIO()
        metadata = {date_key: None, "Creator": None}
        draw(kind == "pdf").canvas.savefig(output, format=kind, metadata=metadata)
        return output.getvalue()


def as_figure(heading: Heading, draw: Callable[[bool], Drawing]) -> Figure:
    """`draw` is told whether it is for print."""
    title = " ".join(filter(None, [heading.title + ".", heading.caveat]))
    svg = _saved(draw, "svg", "Date").decode()
    return Figure(
        heading.name, title, svg, lambda: _saved(draw, "pdf", "CreationDate"), heading.note
    )
