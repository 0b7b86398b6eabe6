"""Reads a column of numbers, with either decimal mark."""

import math
import re
from collections.abc import Iterable
from contextlib import suppress

import numpy as np

from ....support.errors import ContentError
from ....support.user_csv.cells import as_literal, split_unit
from ..samples import Floats
from . import names

_EITHER = re.compile(r"[+\u2212-]?[1-9]\d{0,2}[.,]\d{3}(\s*[^\W\d]+)?")  # as in 1,234


def decimal_mark(cells: Iterable[str]) -> str | None:
    """The mark that most of the cells which can be read in only one way have."""
    votes = {".": 0, ",": 0}
    for cell in cells:
        last = re.search(r"([.,])\d+[^.,]*$", cell)
        if last and not _EITHER.fullmatch(cell.strip()):
            grouping = cell.count(last[1]) > 1
            votes[{".": ",", ",": "."}[last[1]] if grouping else last[1]] += 1
    return max(votes, key=votes.__getitem__) if any(votes.values()) else None


def unit_in(cells: Iterable[str], quantity: str) -> str | None:
    """The first unit that follows a number, as in "71 mA"."""
    return next(
        filter(None, (names.unit_of(split_unit(cell)[1], quantity) for cell in cells)), None
    )


class Numbers:
    """`mark` is None until it is known. `likely` is the one that the other columns have."""

    def __init__(
        self, quantity: str, unit: str | None, mark: str | None, likely: str | None
    ) -> None:
        self._quantity, self._unit, self._likely = quantity, unit, likely
        self.mark = mark

    def read(self, cells: list[str]) -> Floats:
        """In the column's unit, with NaN for what is not a number."""
        joined = "\n".join(cells)
        if not self.mark and ("." in joined or "," in joined):
            self.mark = decimal_mark(cells) or self._likely or self._unmarked(cells)
        if "_" not in joined and not (self.mark == "," and "." in joined):
            with suppress(ValueError):
                pointed = [cell.replace(",", ".") for cell in cells] if self.mark == "," else cells
                return np.array(pointed, float)
        return np.array([self._one(cell) for cell in cells], float)

    def _unmarked(self, cells: list[str]) -> str | None:
        for cell in cells:
            # Thousands of volts or amperes are out of range, so there a point is decimal.
            if _EITHER.fullmatch(cell.strip()) and ("," in cell or self._unit not in ("V", "A")):
                raise ContentError(
                    f"the {self._quantity} {cell.strip()} may have decimals or thousands;"
                    " name the decimal mark with --decimal point or --decimal comma"
                )
        return "." if self._unit in ("V", "A") else None

    def _one(self, cell: str) -> float:
        (number, suffix), scale = split_unit(cell), 1.0
        if suffix:
            if not self._unit or not (unit := names.unit_of(suffix, self._quantity)):
                return math.nan
            scale = names.UNITS[self._quantity][unit] / names.UNITS[self._quantity][self._unit]
        return float(as_literal(number, self.mark or ".") or "nan") * scale
