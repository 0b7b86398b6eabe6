"""What `sealmote report` writes: index.html, with its tables and figures as files beside it."""

import json
from collections.abc import Sequence
from pathlib import Path

from . import (
    cost_sections,
    delay_sections,
    device_section,
    difference_section,
    document,
    findings,
    formats,
    labels,
    model_figures,
    model_section,
    parts,
    power_findings,
    power_section,
    render,
)
from .document import Page, Row, Section, Table
from .labels import NamedCell
from .models import MODELS
from .results import Cell, Results


def write(results: Results, folder: Path) -> Path:
    """Returns the path of index.html."""
    context = {
        "results": results,
        "cells": labels.name_all(results.cells),
        "power_notes": power_findings.notes(results),
        "models": MODELS,
        "paper": labels.PUBLISHED,
    }
    return render.write(compose(results), folder, {}, "report.html", **context)


def compose(results: Results) -> Page:
    cells = labels.name_all(results.cells)
    has_messages = any(cell.messages for cell in results.cells)
    sections: list[Section] = []
    by_device = device_section.entries(cells)
    if has_messages:
        sections.append(device_section.section(by_device))
        sections += delay_sections.delays(cells), delay_sections.spread(cells)
        sections.append(difference_section.section(cells))
    if has_messages or results.gaps:
        sections.append(delay_sections.over_time(results, cells))
    if has_messages:
        sections += cost_sections.size(cells), cost_sections.processor(cells)
    if has_messages or results.metered or results.left_out:
        sections.append(power_section.section(results, cells))
    caveat = labels.caveat(cells)
    if any({"emulated", "host"} & set(cell.marks) for cell in results.cells):
        caveat += " Those times are not a microcontroller's."
    if any("modelled" in cell.marks for cell in results.cells):
        caveat += " The model was fitted to two published figures, and has no radio."
    models = model_section.section(cells, model_figures.figures(by_device))
    return Page(
        title="What each setting costs",
        subtitle=_subtitle(results),
        caveat=caveat,
        headline=findings.headline(cells),
        findings=findings.sentences(cells) + power_findings.first_screen(results, cells),
        terms=findings.terms(cells),
        lead=findings.ranking(cells),
        sections=[*sections, models, _what_ran(results, cells)],
    )


def _subtitle(results: Results) -> str:
    names = formats.listed(list(dict.fromkeys(each.name for each in results.experiments)))
    parts = [f"Experiment{'s' * bool(results.further)} {names}" if names else "No experiment"]
    if cells := results.cells:
        parts.append(formats.count(len({_setting(results, cell) for cell in cells}), "setting"))
        parts.append(formats.count(len({cell.board or cell.node for cell in cells}), "node"))
    if results.started_at is not None and results.ended_at is not None:
        length = formats.duration(results.ended_at - results.started_at)
        parts.append(f"{length} from {formats.moment(results.started_at)}")
    if shared := labels.shared_settings(results.cells):
        parts.append(f"throughout: {shared}")
    return " · ".join(parts)


def _setting(results: Results, cell: Cell) -> object:
    """Ids tell cells apart only within one experiment."""
    return tuple(getattr(cell, name) for name in labels.SETTINGS) if results.further else cell.id


def _as_text(value: object) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def _resting(cell: Cell) -> str:
    saving = labels.word("wifi_power_saving", cell.wifi_power_saving)
    return labels.word("deep_sleep", True) if cell.deep_sleep else saving


def _cells_table(cells: Sequence[NamedCell]) -> Table:
    words = ("node", "id", *labels.SETTINGS[:5])
    counts = {
        "payload_bytes": "Payload, B",
        "interval_ms": "Interval, ms",
        "cpu_mhz": "MHz",
        "blocks": "Blocks",
        "messages": "Messages",
        "readings": "Readings",
        "handshakes": "Keys agreed",
    }
    columns = [
        *(document.text("Cell" if name == "id" else name.capitalize(), name) for name in words),
        *document.numbers(**counts),
        document.text("Between readings", "between_readings"),
    ]
    rows = [
        Row([*(getattr(n, name) for name in (*words, *counts)), _resting(n)], n.source)
        for n in cells
    ]
    title, note = "Settings in full, and what was analysed", "Counts leave out the warm-up."
    return parts.folding_table("cells", title, columns, rows, note, labels.caveat(cells))


def _what_ran(results: Results, cells: Sequence[NamedCell]) -> Section:
    facts = [("Analysed by", f"Sealmote {results.version}")]
    for experiment in results.experiments:
        facts += [
            ("Experiment", experiment.name),
            ("Run by", f"Sealmote {experiment.version} {experiment.commit or ''}".strip()),
            ("Started", formats.moment(experiment.started_at)),
            ("Seed", str(experiment.seed)),
            ("Trials", ", ".join(f"{n:,} {state}" for state, n in experiment.trials.items())),
            *((f"Plan: {key}", _as_text(value)) for key, value in experiment.plan.items()),
        ]
    for node, about in dict.fromkeys(
        (cell.node, ", ".join(f"{key} {_as_text(value)}" for key, value in cell.about.items()))
        for cell in results.cells
    ):
        facts.append((f"Node {node}", about))
    for run in results.runs:
        end = f"stopped {formats.moment(run.stopped_at)}" if run.stopped_at else "no stop recorded"
        what = f"Sealmote {run.version}, back end {run.backend}, broker {run.broker}, {end}"
        facts.append((f"Observer from {formats.moment(run.started_at)}", what))
    columns = document.texts("What", "Value")
    rows = [Row(fact, "record") for fact in facts]
    record = Table("what-ran", "Versions, plan and nodes", columns, rows, "", labels.caveat(cells))
    return parts.section("what-ran", "What ran", record, _cells_table(cells))
