"""Power in words, for the page and the terminal alike."""

from collections.abc import Iterator, Sequence

from . import formats
from .formats import extent, quantity
from .labels import NamedCell
from .results import ENOUGH_COVERAGE, ENOUGH_READINGS, Metered, Results

SIMULATED = "simulated meter"


def life(hours: float | None) -> str:
    if hours is None:
        return ""
    return f"{formats.number(hours / 24)} days" if hours >= 48 else f"{formats.number(hours)} h"


def meter(metered: Metered) -> str:
    step = quantity(metered.current_step_a, "A")
    resolution = f"in steps of {step}" if step else "of unknown resolution"
    gaps = formats.count(metered.gap_count, "gap")
    return f"{formats.listed(metered.meters)}, {resolution}, with {gaps}"


def notes(results: Results) -> Iterator[str]:
    powers = [cell.power for cell in results.cells if cell.power]
    nodes = {metered.node for metered in results.metered}
    if missed := sum(c.node in nodes and c.messages > 0 and not c.power for c in results.cells):
        yield f"The meter covered no part of {formats.count(missed, 'setting')}."
    if any(power.mean_w is None for power in powers):
        yield (
            f"A mean needs the meter for {ENOUGH_COVERAGE:.0%} of a trial, or for "
            f"{ENOUGH_READINGS} readings. With less, it is left empty."
        )
    if any(power.too_small for power in powers):
        yield (
            "A difference under one step of the meter's current, at the mean voltage, is too "
            "small for it to see, whatever the interval says."
        )
    if any(power.difference_w and power.too_small is None for power in powers):
        yield "Where a meter's resolution is unknown, a small difference may be beyond it."
    if powers and results.battery_mah:
        yield (
            f"Battery life is {formats.number(results.battery_mah)} mAh over the mean current. It "
            "assumes that all of it is usable, that the battery gives the current that the meter "
            "saw, as through a linear regulator, and no self-discharge, cold or ageing."
        )


def first_screen(results: Results, cells: Sequence[NamedCell]) -> list[tuple[str, str]]:
    """One line, on one node: with a real meter, if there is one."""
    nodes = [metered for metered in results.metered if metered.mean_w is not None]
    if not nodes:
        return []
    best = min(nodes, key=lambda metered: (metered.simulated, -metered.coverage))
    powers = [p for cell in cells if cell.node == best.node and (p := cell.power)]
    watts = [power.mean_w for power in powers if power.mean_w is not None]
    line = f"{best.node} drew {extent(watts or [best.mean_w or 0], lambda w: quantity(w, 'W'))}"
    if joules := [power.reading_j for power in powers if power.reading_j is not None]:
        line += f", or {extent(joules, lambda j: quantity(j, 'J'))} for each reading delivered"
    if hours := [power.battery_h for power in powers if power.battery_h is not None]:
        line += f": {extent(hours, life)} on {formats.number(results.battery_mah)} mAh"
    return [("Power", f"{line} ({SIMULATED})." if best.simulated else f"{line}.")]
