"""The report's section on the delay models, fitted to the run and to the published table."""

from collections.abc import Sequence

from . import document, formats, labels, models, parts
from .document import Row, Section, Table
from .labels import PUBLISHED, NamedCell

_TERMS = ("t0", "a", "b", "d", "e")
_LARGER_PAYLOAD_BYTES = 1024
_ESP_CLOCKS_MHZ = (80, 160, 240)


def _predictions(fit: models.Fit) -> list[models.Prediction]:
    found = []
    if clocks := [point.mhz for point in fit.points if point.mhz]:
        untried = (mhz for mhz in _ESP_CLOCKS_MHZ if mhz not in clocks)
        found += fit.predict(mhz=next(untried, 2 * max(clocks)))
    if "payload_bytes" in fit.model.uses and (clocks or fit.coefficients["b"] is not None):
        found += fit.predict(payload_bytes=_LARGER_PAYLOAD_BYTES)
    return found


def _tables(
    name: str, what: str, fits: Sequence[tuple[models.Fit, str]], caveat: str
) -> tuple[Table, Table]:
    naming = document.texts("Model", "Fitted to")
    columns = [
        *naming,
        document.number("Cells", "cells"),
        *(document.number(term, term, lambda value: formats.number(value, 4)) for term in _TERMS),
        document.number("R²", "r_squared", lambda value: "" if value is None else f"{value:z.3f}"),
        document.text("What it cannot show", "note"),
    ]
    rows, predicted = [], []
    for fit, source in fits:
        names = [fit.model.name, fit.subject]
        terms = [fit.coefficients.get(term) for term in _TERMS]
        rows.append(Row([*names, len(fit.points), *terms, fit.r_squared, fit.note], source))
        predictions = _predictions(fit)
        predicted += [
            Row([*names, p.mhz, p.payload_bytes, labels.word("", p.setting), p.us, p.note], source)
            for p in predictions
            if p.us is not None
        ]
        refusals = dict.fromkeys(p.note for p in predictions if p.us is None)
        predicted += [Row([*names, None, None, None, None, note], source) for note in refusals]
    asked = [
        *naming,
        *document.numbers(cpu_mhz="MHz", payload_bytes="Payload, B"),
        parts.SETTING,
        document.number("Predicted", "predicted_us", formats.duration),
        document.text("Note", "note"),
    ]
    title = f"Predictions for another clock or payload, from {what}"
    return (
        Table(name, f"Models fitted to {what}", columns, rows, "", caveat),
        parts.folding_table(f"{name}-predictions", title, asked, predicted, "", caveat),
    )


def section(cells: Sequence[NamedCell]) -> Section:
    fits = [
        (fit, source)
        for source in dict.fromkeys(cell.source for cell in cells)
        for fit in models.fit_run(cell for cell in cells if cell.source == source)
    ]
    refits = [(fit, f"refit of {PUBLISHED}") for fit in models.fit_published()]
    own = _tables("models", "this run", fits, labels.caveat(cells))
    quoted = _tables("published-models", f"the table of {PUBLISHED}", refits, "")
    return parts.section("models", "Models", *own, *quoted)
