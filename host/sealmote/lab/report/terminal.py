"""The summary that `sealmote report` prints: each node's cells, from the fastest."""

import math
import textwrap
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby

from . import devices, formats, power_findings
from .results import CONFIDENCE, MARKS, TOTAL_IS, Cell, Difference, Metered, Results

WIDTH = 80
_MARKS = MARKS | {"emulated": "emulated", "host": "run on a host"}
_COMPARED = f"less control, {CONFIDENCE:.0%}"
_STAR = "* The interval leaves out zero. Its unit is the block."
_TITLES = ("mean", "SD", "median", "p95", "p99", "loss", _COMPARED)
_BY_DEVICE = ("node_key", "encrypt")
_OPTIONAL = ("p95", "median", "SD", "p99")
_POWER_TITLES = ("mWh", "mAh", "Ah/h", "W", "J/reading", "cover", "life", f"mW {_COMPARED}")
_POWER_OPTIONAL = ("Ah/h", "mAh", "mWh")


def summary(results: Results) -> str:
    lines = [*_wrapped(_title(results))]
    for node, grouped in groupby(results.cells, lambda cell: cell.node):
        cells = sorted(grouped, key=_rank)
        marks = [word for mark, word in _MARKS.items() if any(mark in c.marks for c in cells)]
        lines += ["", *_wrapped(f"{node} ({', '.join(marks)})" if marks else node)]
        controls = {cell.control for cell in cells}
        rows = [_row(cell, cell.id in controls) for cell in cells]
        lines += [*_fitted(cells, rows, _TITLES, _OPTIONAL), *_wrapped(_clocks(cells))]
    lines += [*_devices(results), ""]
    for note in _notes(results):
        lines += _wrapped(note)
    for metered in results.metered:
        lines += ["", *_power(metered, [c for c in results.cells if c.node == metered.node])]
    if notes := list(_power_notes(results)):
        lines += ["", *(line for note in notes for line in _wrapped(note))]
    return "\n".join(lines)


def _title(results: Results) -> str:
    messages = f"{sum(cell.messages for cell in results.cells):,} messages"
    if not results.experiment:
        return f"No experiment: {messages}, by node and setup."
    states = sum((Counter(each.trials) for each in results.experiments), Counter[str]())
    names = "; ".join(f"{each.name}, seed {each.seed}" for each in results.experiments)
    wanted = sum(states.values()) - states.get("interrupted", 0)
    return (
        f"Experiment{'s' * bool(results.further)} {names}:"
        f" {states.get('done', 0)} of {wanted} trials done, {messages}."
    )


def _devices(results: Results) -> Iterator[str]:
    """Only if there are kinds to compare, or boards to pool."""
    found = [each for each in devices.compare(results.cells) if each.measure in _BY_DEVICE]
    if not any(each.difference or each.over == "boards" for each in found):
        return
    yield from ("", f"By device, in ms, with {CONFIDENCE:.0%} intervals")
    for device in dict.fromkeys(each.device for each in found):
        yield from _wrapped(device)
        for each in (each for each in found if each.device == device):
            setting = " ".join(str(value) for value in each.setting.values() if value)
            margin = "" if each.high is None else f"+/-{_ms(each.high - each.mean)}"
            over = formats.count(each.count, each.over[:-1])
            label = f"{devices.MEASURES[each.measure].title.lower()}, {setting}"
            yield f"  {label:<34}{_ms(each.mean):>9} {margin:<11}{over}"


def _rank(cell: Cell) -> float:
    total = cell.delays["total"]
    return total.mean_us if total else math.inf


def _fitted(
    cells: list[Cell],
    rows: list[dict[str, str]],
    titles: Sequence[str],
    optional: Sequence[str],
    figures_first: bool = False,
) -> Iterator[str]:
    """Leaves out columns until it fits. If it still does not, the settings get their own lines."""
    used = [title for title in titles if any(row.get(title) for row in rows)]
    rows.insert(0, {title: title for title in used})
    widths = {title: max(len(row.get(title, "")) for row in rows) for title in used}
    left = max(len(cell.label) for cell in cells)
    for title in optional:
        if (0 if figures_first else left) + sum(width + 2 for width in widths.values()) > WIDTH:
            widths.pop(title, None)
    left = max(0, min(left, WIDTH - sum(width + 2 for width in widths.values())))
    for label, row in zip(["", *(cell.label for cell in cells)], rows, strict=True):
        if len(label) > left:
            yield from _wrapped(label)
            label = ""
        figures = (
            f"{row.get(title, ''):{'<' if _COMPARED in title else '>'}{width}}"
            for title, width in widths.items()
        )
        yield "  ".join((label.ljust(left), *figures)).rstrip()


def _row(cell: Cell, is_control: bool) -> dict[str, str]:
    row = {} if cell.loss is None else {"loss": _percent(cell.loss)}
    if total := cell.delays["total"]:
        row.update(zip(_TITLES, map(_ms, total.figures_us), strict=False))
        row[_COMPARED] = "control" if is_control else _difference(total.difference_us)
    return row


def _clocks(cells: list[Cell]) -> str:
    timed = [cell for cell in cells if cell.delays["transport"]]
    sentences = []
    if bounds := [cell.transport_bound_us for cell in timed if cell.transport_bound_us]:
        sentences.append(f"Transport is bounded: +/-{_ms(max(bounds))} ms in the widest cell.")
    if any(cell.transport_clock == "ntp" for cell in timed):
        sentences.append("Classic's transport rests on NTP, and has no bound.")
    return " ".join(sentences)


def _difference(difference: Difference | None) -> str:
    if not difference:
        return ""
    mean = ("+" if difference.mean >= 0 else "") + _ms(difference.mean)
    if difference.high is None:
        return f"{mean}, no interval"
    text = f"{mean} +/-{_ms(difference.high - difference.mean)}"
    return f"{text} *" if difference.is_clear else text


def _ms(microseconds: float | None) -> str:
    """Three figures or more, down to the microsecond."""
    if microseconds is None:
        return ""
    places = sum(abs(microseconds) < limit for limit in (1e3, 1e4, 1e5))
    return f"{microseconds / 1000:.{places}f}"


def _percent(share: float) -> str:
    return "<0.01%" if 0 < share < 0.0001 else f"{share:.2%}"


def _notes(results: Results) -> Iterator[str]:
    totals = [total for cell in results.cells if (total := cell.delays["total"])]
    differences = [total.difference_us for total in totals if total.difference_us]
    if totals:
        yield f"Figures are a reading's total delay in ms: {TOTAL_IS}."
    if len(totals) < len(results.cells):
        yield "A row is empty if it has no finished trial, or a part of its total was not timed."
    if any(difference.is_clear for difference in differences):
        yield _STAR
    if any(difference.blocks == 1 for difference in differences):
        yield "One block gives no interval; run two or more."
    if totals and not results.experiment:
        yield "Differences and intervals need `sealmote experiment run`."
    elif totals and not differences:
        yield "No cell has a control: a finished `plain` cell with the same transport."
    if gaps := Counter(gap.kind for gap in results.gaps):
        names = {"killed": "observer runs killed"}
        counts = (f"{names.get(kind, f'trials {kind}')}: {n}" for kind, n in gaps.items())
        yield f"Gaps, left out of the figures ({', '.join(counts)})."


def _power(metered: Metered, cells: list[Cell]) -> Iterator[str]:
    mark = f" ({power_findings.SIMULATED})" if metered.simulated else ""
    whole = f"covered {_percent(metered.coverage)}"
    if metered.mean_w is not None:
        wh, ah = formats.quantity(metered.wh, "Wh"), formats.quantity(metered.ah, "Ah")
        whole += (
            f": {', '.join(filter(None, [wh, ah]))}, mean {formats.quantity(metered.mean_w, 'W')}"
        )
    yield from _wrapped(f"Power of {metered.node}{mark}")
    yield from _wrapped(f"{power_findings.meter(metered)}, {whole}.")
    controls = {cell.control for cell in cells}
    if cells := [cell for cell in sorted(cells, key=_rank) if cell.power]:
        rows = [_power_row(cell, cell.id in controls) for cell in cells]
        yield from _fitted(cells, rows, _POWER_TITLES, _POWER_OPTIONAL, figures_first=True)


def _power_row(cell: Cell, is_control: bool) -> dict[str, str]:
    power = cell.power
    assert power
    compared = "control" if is_control else ""
    if found := power.difference_w:
        compared = formats.signed(1000 * found.mean).replace(formats.MINUS, "-")
        if found.high is None:
            compared += ", no interval"
        else:
            compared += f" +/-{formats.number(1000 * (found.high - found.mean), 2)}"
        compared += " ~" if power.too_small else " *" if found.is_clear else ""
    figures = (
        1000 * power.wh,
        power.ah and 1000 * power.ah,
        power.hour_ah,
        power.mean_w,
        power.reading_j,
    )
    covered = f"{math.floor(100 * power.coverage)}%" if power.coverage >= 0.01 else "<1%"
    texts = [*map(formats.number, figures), covered, power_findings.life(power.battery_h), compared]
    return dict(zip(_POWER_TITLES, texts, strict=True))


def _power_notes(results: Results) -> Iterator[str]:
    powers = [cell.power for cell in results.cells if cell.power]
    if powers:
        yield "mWh and mAh are as measured. For an hour, Wh is the mean W."
    if any(p.difference_w and p.difference_w.is_clear and not p.too_small for p in powers):
        yield _STAR
    if any(power.too_small for power in powers):
        yield "~ Too small for this meter."
    yield from power_findings.notes(results)
    if results.battery_mah and not powers:
        yield "Battery life needs a meter's recording from while a node sent readings."
    for each in results.left_out:
        mark = f", {power_findings.SIMULATED}" if each.simulated else ""
        yield f"Recording {each.recording} ({each.meter}{mark}) is left out: {each.reason}."


def _wrapped(text: str) -> list[str]:
    return textwrap.wrap(formats.printable(text), WIDTH, break_on_hyphens=False)
