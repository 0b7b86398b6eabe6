"""Tables in the docs, between a pair of marker comments."""

from collections.abc import Iterable, Sequence

_END = "<!-- to here -->\n"


def table(headings: Sequence[str], lines: Iterable[Sequence[str]], text_columns: int = 2) -> str:
    rule = ["---"] * text_columns + ["---:"] * (len(headings) - text_columns)
    return "".join(f"| {' | '.join(cells)} |\n" for cells in (headings, rule, *lines))


def replaced(page: str, marker: str, parts: Iterable[str]) -> str:
    """The page with `parts` after the comment that holds `marker`, up to the next closing one."""
    before, start, rest = page.partition(f"<!-- {marker} from here -->\n")
    if not start or _END not in rest:
        raise ValueError(f"the page has no place marked {marker!r}")
    return "\n".join([before + start, *parts, _END + rest.partition(_END)[2]])
