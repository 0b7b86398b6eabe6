"""What a page is made of. Nothing here knows what was measured, so any page can use it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from . import formats

Value = str | float | None


@dataclass(frozen=True)
class Column:
    """A heading over one or more values. CSV has a field for each; a reader sees them as one."""

    heading: str
    fields: tuple[str, ...]
    show: Callable[..., str]
    numeric: bool = True


def text(heading: str, name: str) -> Column:
    return Column(heading, (name,), lambda value: "" if value is None else str(value), False)


def texts(*headings: str) -> list[Column]:
    """Each field is named after its heading."""
    return [text(heading, heading.lower().replace(" ", "_")) for heading in headings]


def number(heading: str, name: str, show: Callable[[Any], str] = formats.number) -> Column:
    return Column(heading, (name,), show)


def numbers(**headings: str) -> list[Column]:
    """Each keyword names a field."""
    return [number(heading, name) for name, heading in headings.items()]


def mean_and_sd(heading: str, name: str, unit: str) -> Column:
    def show(mean: float | None, sd: float | None) -> str:
        shown = formats.number(mean)
        return shown and " ± ".join(filter(None, [shown, formats.number(sd, 2)]))

    return Column(heading, (f"{name}_mean_{unit}", f"{name}_sd_{unit}"), show)


def interval(heading: str, unit: str, show_end: Callable[[Any], str] = formats.signed) -> Column:
    def show(low: float | None, high: float | None) -> str:
        ends = show_end(low), show_end(high)
        return " to ".join(ends) if all(ends) else ""

    return Column(heading, (f"low_{unit}", f"high_{unit}"), show)


@dataclass(frozen=True)
class Row:
    values: Sequence[Value]  # one for each field of each column
    source: str = ""  # where its figures come from, such as "emulated"
    quoted: bool = False  # published by someone else, whom the table's note names


@dataclass(frozen=True)
class Table:
    name: str  # of its files
    title: str
    columns: Sequence[Column]
    rows: Sequence[Row]
    note: str = ""
    caveat: str = ""  # what was emulated or simulated
    folded: bool = False  # closed on a screen until it is asked for

    def shown(self, row: Row) -> list[str]:
        groups, start = [], 0
        for column in self.columns:
            groups.append(column.show(*row.values[start : start + len(column.fields)]))
            start += len(column.fields)
        if start != len(row.values):
            raise ValueError(f"{self.name} has {start} fields, and a row has {len(row.values)}")
        return [formats.printable(group) for group in groups]

    @property
    def mixed(self) -> bool:
        """Whether one caveat is not enough, and each row has to name its source."""
        return len({row.source for row in self.rows if not row.quoted}) > 1


@dataclass(frozen=True)
class Figure:
    name: str
    title: str
    svg: str  # with its title and caveat drawn in, so that they go wherever it goes
    pdf: Callable[[], bytes]  # a column wide, with neither: they go in its caption
    note: str = ""
    wide: bool = False
    continued: Sequence["Figure"] = ()  # the rows that do not fit on one page

    @property
    def caption(self) -> str:
        return " ".join(filter(None, [self.title, self.note]))


@dataclass(frozen=True)
class Section:
    name: str
    title: str
    paragraphs: Sequence[str] = ()
    figures: Sequence[Figure] = ()
    tables: Sequence[Table] = ()


@dataclass(frozen=True)
class Page:
    title: str
    subtitle: str
    caveat: str = ""
    headline: str = ""
    findings: Sequence[tuple[str, str]] = ()  # a topic, and what was found
    terms: Sequence[tuple[str, str]] = ()  # a word that the first screen uses, and its meaning
    lead: Figure | None = None
    sections: Sequence[Section] = ()
