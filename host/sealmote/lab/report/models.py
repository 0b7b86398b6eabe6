"""The delay models of Silva et al. (2023), by least squares.

`fit_published()` and `fit_run()` give a list of `Fit`, and `Fit.predict()` a list of `Prediction`.
As in the paper, t is in ms, c is MHz x bus width, p is the payload in 16-byte blocks, and s is 1
for a stream cipher. k is a cipher's key in bits, or a curve's public key in bytes.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from . import published
from .devices import clock_mhz
from .formats import listed
from .results import Cell

BUS_BITS = 32
_BLOCK_BYTES = 16
_KEY_BITS = {"aes128": 128, "aes192": 192, "aes256": 256, "chacha20": 256}
# On columns of unit length, far above rounding and far below any difference between settings.
_NEGLIGIBLE = 1e-8
_LEAST_R_SQUARED = 0.5  # for a prediction
_WORDS = {"mhz": "clocks", "payload_bytes": "payload sizes", "cipher": "ciphers", "curve": "curves"}
_DELAYS = ("encrypt", "node_key")  # those of a Point, in its order


@dataclass(frozen=True)
class Point:
    """One cell's setting and its mean delays. The emulator and a host have no known clock."""

    mhz: float | None
    payload_bytes: float
    cipher: str | None
    curve: str | None = None
    encrypt_us: float | None = None
    node_key_us: float | None = None

    @property
    def c(self) -> float:
        return self.mhz * BUS_BITS if self.mhz else 1


Terms = dict[str, Callable[[Point], float]]  # what multiplies each coefficient


@dataclass(frozen=True)
class Model:
    name: str
    formula: str
    delay: str  # the field of a Point that it explains
    terms: Terms
    uses: tuple[str, ...]  # the fields of a Point that the terms read

    def row(self, point: Point) -> list[float]:
        return [factor(point) for factor in self.terms.values()]


_BY_SIZE: Terms = {
    "t0": lambda point: 1,
    "a": lambda point: 1 / point.c,
    "b": lambda point: point.payload_bytes / _BLOCK_BYTES / point.c,
}
_BY_CIPHER: Terms = _BY_SIZE | {
    "d": lambda point: _KEY_BITS[point.cipher or ""],
    "e": lambda point: point.cipher == "chacha20",
}
_BY_CURVE: Terms = {
    "a": lambda point: 1 / point.c,
    "b": lambda point: published.PUBLIC_KEY_BYTES[point.curve or ""] / point.c,
}
_SIZES = ("mhz", "payload_bytes")
_EQ5 = "t = t0 + a/c + b·p/c"
EQ5 = Model("Eq. 5, cipher", _EQ5, "encrypt_us", _BY_SIZE, _SIZES)
EQ6 = Model("Eq. 6, cipher", f"{_EQ5} + d·k + e·s", "encrypt_us", _BY_CIPHER, (*_SIZES, "cipher"))
EQ7 = Model("Eq. 7, key agreement", "t = a/c + b·k/c", "node_key_us", _BY_CURVE, ("mhz", "curve"))
MODELS = (EQ5, EQ6, EQ7)


@dataclass(frozen=True)
class Prediction:
    """What the model does not use is None. `us` is None if it is refused, and `note` says why."""

    mhz: float | None
    payload_bytes: float | None
    setting: str | None  # the cipher or the curve
    us: float | None
    note: str


@dataclass(frozen=True)
class Fit:
    model: Model
    subject: str  # which cells
    points: tuple[Point, ...]
    coefficients: dict[str, float | None]  # None for a term that these cells do not determine
    r_squared: float | None  # centred; None where any cells would have fitted exactly
    note: str  # sentences on what these cells cannot show, or nothing
    printed_r_squared: float | None = None  # in the paper, for a refit of its table

    def predict(
        self, mhz: float | None = None, payload_bytes: float | None = None
    ) -> list[Prediction]:
        """One for each setting that was fitted, with its clock or payload or both replaced."""
        asked: dict[tuple[object, ...], Point] = {}
        for point in self.points:
            size = payload_bytes or point.payload_bytes
            moved = replace(point, mhz=mhz or point.mhz, payload_bytes=size)
            asked.setdefault(tuple(getattr(moved, name) for name in self.model.uses), moved)
        solution = _Solution(self.model, self.points)
        return [self._predict(point, solution) for point in asked.values()]

    def _predict(self, point: Point, solution: "_Solution") -> Prediction:
        row = self.model.row(point)
        us, note = solution.value(row) * 1000, ""
        if point.mhz and not self.points[0].mhz:
            refusal = "these cells have no known clock"
        elif not solution.determines(row):
            lacking = self._beyond(_constant_inputs(self.model, self.points), point)
            refusal = f"it needs cells with {_remedy(lacking)}"
        elif self.r_squared is not None and self.r_squared < _LEAST_R_SQUARED:
            refusal = "the model explains under half of the cells' variance"
        elif us <= 0:
            refusal = "the model gives a negative delay here"
        else:
            refusal = ""
            sizes = _SIZES if self.points[0].mhz else ("payload_bytes",)
            if beyond := self._beyond([name for name in sizes if name in self.model.uses], point):
                note = "extrapolated beyond the cells' " + listed([_WORDS[n] for n in beyond])
        uses = self.model.uses
        return Prediction(
            point.mhz,
            point.payload_bytes if "payload_bytes" in uses else None,
            point.cipher if "cipher" in uses else point.curve if "curve" in uses else None,
            None if refusal else us,
            f"refused: {refusal}" if refusal else note,
        )

    def _beyond(self, inputs: Sequence[str], point: Point) -> list[str]:
        """Those in which the point lies outside what was fitted."""
        fitted = {name: [getattr(each, name) for each in self.points] for name in inputs}
        return [n for n, seen in fitted.items() if not min(seen) <= getattr(point, n) <= max(seen)]


class _Solution:
    """Least squares, and which sums of terms come out the same in every solution."""

    def __init__(self, model: Model, points: Sequence[Point]) -> None:
        design = np.array([model.row(point) for point in points], dtype=float)
        measured_ms = np.array([getattr(point, model.delay) for point in points]) / 1000
        # 1/c and k differ by seven orders of magnitude, which would pass for a lack of rank.
        lengths = np.linalg.norm(design, axis=0)
        self._scale: NDArray[np.float64] = np.where(lengths > 0, lengths, 1)
        design /= self._scale
        self._terms, _, rank, _ = np.linalg.lstsq(design, measured_ms, rcond=_NEGLIGIBLE)
        self._seen = np.linalg.svd(design, full_matrices=False).Vh[:rank]
        self.r_squared = None
        if len(points) > rank and np.ptp(measured_ms):
            unexplained = np.mean((measured_ms - design @ self._terms) ** 2)
            self.r_squared = float(1 - unexplained / np.var(measured_ms))

    def value(self, row: Sequence[float]) -> float:
        return float(np.array(row) / self._scale @ self._terms)

    def determines(self, row: Sequence[float]) -> bool:
        """True if the row is a combination of the rows that were measured."""
        scaled = np.array(row) / self._scale
        unseen = scaled - scaled @ self._seen.T @ self._seen
        return bool(np.linalg.norm(unseen) <= _NEGLIGIBLE * np.linalg.norm(scaled))


def fit_model(model: Model, subject: str, points: Iterable[Point]) -> Fit | None:
    """None if no point has the model's delay. The clocks must be all known or all unknown."""
    needed = {model.delay, "curve" if "curve" in model.uses else "cipher"}
    usable = tuple(p for p in points if all(getattr(p, name) is not None for name in needed))
    if "curve" in model.uses:  # the paper's model is of curves, and says nothing of ML-KEM
        usable = tuple(point for point in usable if point.curve in published.PUBLIC_KEY_BYTES)
    if not usable:
        return None
    if len({point.mhz is None for point in usable}) > 1:
        raise ValueError("cells with and without a known clock cannot share a fit")
    solution = _Solution(model, usable)
    coefficients = {
        term: solution.value(alone) if solution.determines(alone) else None
        for term, alone in zip(model.terms, np.eye(len(model.terms)).tolist(), strict=True)
    }
    notes = []
    if unknown := [term for term, value in coefficients.items() if value is None]:
        verdict = "told apart" if len(unknown) > 1 else "found"
        remedy = _remedy(_constant_inputs(model, usable))
        notes.append(f"{listed(unknown)} cannot be {verdict}: that takes cells with {remedy}.")
    if not usable[0].mhz:
        notes.append("The clock is not known, so c is taken as 1.")
    if solution.r_squared is None:
        notes.append("There are too few distinct cells to test the model.")
    return Fit(model, subject, usable, coefficients, solution.r_squared, " ".join(notes))


def fit_run(cells: Iterable[Cell]) -> list[Fit]:
    """Nodes with known clocks share a fit for each profile. Any other node has its own."""
    groups: dict[str, list[Cell]] = {}
    for cell in cells:
        where = " and ".join(mark for mark in cell.marks if mark not in ("simulated", "lagged"))
        nodes = "nodes with known clocks" if clock_mhz(cell) else cell.node
        subject = f"{cell.profile}, {nodes}" + (f" ({where})" if where else "")
        if cell.cipher in _KEY_BITS and (cell.payload_bytes or cell.sizes.payload_bytes):
            groups.setdefault(subject, []).append(cell)
    fits = (fit_model(m, subject, _points(own)) for subject, own in groups.items() for m in MODELS)
    return list(filter(None, fits))


def _points(cells: Sequence[Cell]) -> list[Point]:
    # Unplanned sizes differ by chance, and a slope fitted to that would be noise.
    unplanned = [cell.sizes.payload_bytes or 0 for cell in cells if not cell.payload_bytes]
    usual = round(float(np.median(unplanned or [0])))
    return [
        Point(clock_mhz(c), c.payload_bytes or usual, c.cipher, c.curve, *map(c.mean_us, _DELAYS))
        for c in cells
    ]


def fit_published() -> list[Fit]:
    """The paper's own five fits, to its 48 cells with ephemeral keys."""
    wanted = [
        (EQ5, "all devices", "", 0.0),  # it says "near 0"
        (EQ5, "ESPs", "ESP", 0.633),
        (EQ5, "Raspberry Pis", "RPi", 0.98),
        (EQ6, "ESPs", "ESP", 0.844),
        (EQ7, "all devices", "", 0.751),
    ]
    return [
        replace(fit, printed_r_squared=printed)
        for model, name, prefix, printed in wanted
        if (fit := fit_model(model, f"published, {name}", _published(prefix)))
    ]


def _published(device_prefix: str) -> Iterator[Point]:
    for cell in published.cells():
        if cell.agreement == "ephemeral" and cell.device.startswith(device_prefix):
            mhz = published.CLOCK_MHZ[cell.device]
            delays = (cell.delays[name].mean_us for name in _DELAYS)
            yield Point(mhz, published.PAYLOAD_BYTES, cell.cipher, cell.curve, *delays)


def _constant_inputs(model: Model, points: Sequence[Point]) -> list[str]:
    """The model's inputs that never vary. Eq. 7 has no intercept, so one clock is enough for it."""
    inputs = [name for name in model.uses if name != "mhz" or "t0" in model.terms]
    return [name for name in inputs if len({getattr(point, name) for point in points}) == 1]


def _remedy(fixed: Sequence[str]) -> str:
    if not fixed:
        return "more combinations of settings"
    return "several " + listed([_WORDS[name] for name in fixed])
