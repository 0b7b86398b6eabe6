"""A table as CSV, with unrounded numbers, and as LaTeX, as the page shows it."""

import csv
import io
import textwrap
from collections.abc import Sequence
from itertools import pairwise

from . import formats
from .document import Table, Value

_LETTER_PT = 4.2  # a generous mean width in \scriptsize
_LINE_LETTERS, _LEAST_LETTERS = 110, 10  # a line is 17 cm
_PAGE_LINES = 60
_LATEX = str.maketrans(
    {character: "\\" + character for character in "#$%&_{}"}
    # After \\ or a rule, a bracket or a star would be read as that command's option.
    | {character: "{" + character + "}" for character in "[]*"}
    | {
        "\\": r"\textbackslash{}",
        "^": r"\textasciicircum{}",
        "~": r"\textasciitilde{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        '"': r"\texttt{\char34}",
        "±": r"$\pm$",
        "µ": r"\textmu{}",
        "²": r"$^2$",
        "·": r"$\cdot$",
        formats.MINUS: "$-$",
        formats.TIMES: r"$\times$",
    }
)


def _field(value: Value) -> Value:
    if not isinstance(value, str):
        return formats.known(value)
    value = formats.printable(value)
    # A spreadsheet runs text that starts like a formula.
    return "'" + value if value.lstrip().startswith(("=", "+", "-", "@")) else value


def as_csv(table: Table) -> str:
    output = io.StringIO()
    # Quoting all text keeps a semicolon from starting a new field where that is the separator.
    writer = csv.writer(output, quoting=csv.QUOTE_NONNUMERIC)
    writer.writerow([name for column in table.columns for name in column.fields] + ["source"])
    writer.writerows([*map(_field, row.values), _field(row.source)] for row in table.rows)
    return output.getvalue()


def escaped(text: str) -> str:
    return formats.printable(text).translate(_LATEX)


def _line(cells: Sequence[str], italic: bool) -> str:
    style = r"\itshape " if italic else ""
    return " & ".join(style + escaped(cell) for cell in cells) + r" \\"


def _stack(heading: str) -> list[str]:
    return textwrap.wrap(heading, 8, break_long_words=False, break_on_hyphens=False)


def _column_types(numeric: Sequence[bool], lines: Sequence[Sequence[str]]) -> tuple[str, int]:
    """Text wraps, in the room that the numbers leave, at the count of letters that is returned.

    The first line, of headings, is stacked.
    """
    headings, *rows = lines
    widths = [
        max(map(len, [*_stack(heading), *(row[index] for row in rows)]))
        for index, heading in enumerate(headings)
    ]

    def total(limit: int) -> int:
        pairs = zip(widths, numeric, strict=True)
        return sum(1 + (width if fixed else min(width, limit)) for width, fixed in pairs)

    limit = max(widths)
    while limit > _LEAST_LETTERS and total(limit) > _LINE_LETTERS:
        limit -= 1
    wrapped = rf">{{\raggedright\arraybackslash}}p{{{limit * _LETTER_PT:.0f}pt}}"
    return "".join(
        "r" if fixed else wrapped if width > limit else "l"
        for width, fixed in zip(widths, numeric, strict=True)
    ), limit


def _floats(rows: Sequence[Sequence[str]], numeric: Sequence[bool], letters: int) -> list[slice]:
    """A longtable cannot stand in two columns, so a long one is several, of a page each."""
    starts, lines = [0], 0
    for index, row in enumerate(rows):
        texts = (cell for cell, fixed in zip(row, numeric, strict=True) if not fixed)
        height = max([1, *(len(textwrap.wrap(text, letters)) for text in texts)])
        if (lines := lines + height) > _PAGE_LINES and index:
            starts.append(index)
            lines = height
    return [slice(*ends) for ends in pairwise([*starts, len(rows)])]


def as_latex(table: Table) -> str:
    headings = [column.heading for column in table.columns]
    numeric = [column.numeric for column in table.columns]
    rows = [table.shown(row) for row in table.rows]
    key = ""
    if table.mixed:  # numbered, since a source in words would take several lines in each row
        sources = list(dict.fromkeys(row.source for row in table.rows))
        headings, numeric = [*headings, "Source"], [*numeric, True]
        numbers = (f"({sources.index(row.source) + 1})" for row in table.rows)
        rows = [[*cells, number] for cells, number in zip(rows, numbers, strict=True)]
        key = "Sources: " + "; ".join(f"({n}) {each}" for n, each in enumerate(sources, 1)) + "."
    stacked = [
        rf"\shortstack[{'r' if right else 'l'}]{{"
        + r"\\".join(r"\strut{}" + escaped(word) for word in lines)
        + "}"
        for lines, right in zip(map(_stack, headings), numeric, strict=True)
    ]
    head = [r"\toprule", " & ".join(stacked) + r" \\", r"\midrule"]
    caption = " ".join(filter(None, [table.title + ".", table.caveat, table.note, key]))
    types, letters = _column_types(numeric, [headings, *rows])
    body = [_line(cells, row.quoted) for cells, row in zip(rows, table.rows, strict=True)]
    floats = _floats(rows, numeric, letters)
    lines = [r"% Needs \usepackage{array,booktabs}, and a text width of about 17 cm"]
    for part in floats:
        title = rf"\caption{{{escaped(caption)}}}\label{{tab:{table.name}}}"
        lines += [
            r"\begin{table*}[tp]\centering",
            r"{\small Table~\thetable, continued\par}" if part.start else title,
            r"\smallskip\scriptsize\setlength{\tabcolsep}{3pt}",
            r"\begin{tabular}{" + types + "}",
            *head,
            *body[part],
            r"\bottomrule",
            r"\end{tabular}\end{table*}" + r"\clearpage" * (len(floats) > 1),
        ]
    return "\n".join(lines) + "\n"
