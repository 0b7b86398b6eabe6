"""The report's section on the delay models, fitted to the run and to the published table."""

from collections.abc import Sequence

from . import document, formats, labels, models
from .delay_sections import FOLD_ROWS
from .document import Row, Section, Table
from .labels import PUBLISHED, NamedCell

_TERMS = ("t0", "a", "b", "d", "e")
_LARGER_PAYLOAD_BYTES = 1024
_ESP_CLOCKS_MHZ = (80, 160, 240)


def _own_fits(cells: Sequence[NamedCell]) -> list[tuple[models.Fit, str]]:
    return [
        (fit, source)
        for source in dict.fromkeys(named.source for named in cells)
        for fit in models.fit_run(named.cell for named in cells if named.source == source)
    ]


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
) -> list[Table]:
    if not fits:
        return []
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
    prediction_columns = [
        *naming,
        document.number("MHz", "cpu_mhz"),
        document.number("Payload, B", "payload_bytes"),
        document.text("Setting", "setting"),
        document.number("Predicted", "predicted_us", formats.duration),
        document.text("Note", "note"),
    ]
    folded = len(predicted) > FOLD_ROWS
    title = f"Predictions for another clock or payload, from {what}"
    fitted = Table(name, f"Models fitted to {what}", columns, rows, "", caveat)
    further = Table(f"{name}-predictions", title, prediction_columns, predicted, "", caveat, folded)
    return [fitted, further] if predicted else [fitted]


def section(cells: Sequence[NamedCell]) -> Section:
    refits = [(fit, f"refit of {PUBLISHED}") for fit in models.fit_published()]
    paragraphs = [
        f"The models of {PUBLISHED} give a delay t in ms from c, the clock in MHz times 32 bits, "
        "and p, the payload in 16-byte blocks. k is the key's size, in bits for a cipher and "
        "bytes for a curve, and s is 1 for a stream cipher. A term is left empty where the cells "
        "do not determine it. Predicting another clock takes a real board, and another payload "
        "takes several payload sizes.",
        *(f"{model.name}: {model.formula}" for model in models.MODELS),
    ]
    tables = [
        *_tables("models", "this run", _own_fits(cells), labels.caveat(cells)),
        *_tables("published-models", f"the table of {PUBLISHED}", refits, ""),
    ]
    return Section("models", "Models", paragraphs, [], tables)
