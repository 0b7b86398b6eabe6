"""The report's section on the delay models, fitted to the run and to the published table."""

from collections.abc import Iterable, Sequence

from . import document, formats, labels, models, parts
from .document import Figure, Row, Section, Table
from .labels import PUBLISHED, NamedCell

_TERMS = ("t0", "a", "b", "d", "e")
_LARGER_PAYLOAD_BYTES = 1024
_AGREEING_R_SQUARED = 0.05  # apart, at most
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


def _printed(fits: Sequence[models.Fit]) -> Table:
    rows = []
    for fit in fits:
        agrees = abs((fit.r_squared or 0) - (fit.printed_r_squared or 0)) < _AGREEING_R_SQUARED
        figures = fit.printed_r_squared, fit.r_squared, "agrees" if agrees else "disagrees"
        rows.append(Row([fit.model.name, fit.subject, *figures], f"refit of {PUBLISHED}"))
    columns = [
        *document.texts("Model", "Fitted to"),
        *document.numbers(printed_r_squared="R² as printed", r_squared="R² of our refit"),
        document.text("Verdict", "verdict"),
    ]
    note = (
        "It prints its first as near 0. Its table does not give the R² that it prints for the Pis."
    )
    return Table("published-r-squared", f"The R² of {PUBLISHED}, and ours", columns, rows, note)


def section(cells: Sequence[NamedCell], figures: Iterable[Figure]) -> Section:
    fits = [
        (fit, source)
        for source in dict.fromkeys(cell.source for cell in cells)
        for fit in models.fit_run(cell for cell in cells if cell.source == source)
    ]
    refits = [(fit, f"refit of {PUBLISHED}") for fit in models.fit_published()]
    own = _tables("models", "this run", fits, labels.caveat(cells))
    quoted = _tables("published-models", f"the table of {PUBLISHED}", refits, "")
    printed = _printed([fit for fit, _ in refits])
    return parts.section("models", "Models", *figures, *own, printed, *quoted)
