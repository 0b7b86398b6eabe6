"""What an import reports."""

from dataclasses import dataclass

from .log import Findings
from .staging import Outcome, Totals
from .time_order import TimeOrder

_ALIGN = "--start TIME, or --run N or --experiment NAME with --offset S"


@dataclass
class Summary:
    """Energy and charge are magnitudes."""

    file: str
    node: str | None
    outcome: Outcome
    aligned: bool
    started_at: str | None
    rows: int  # that could be read
    duration_s: float
    covered_s: float
    wh: float
    ah: float | None  # None for a log of power with no voltage
    mean_w: float
    bridged_wh: float  # over every step in the file's order, gaps and backward ones too
    bridged_ah: float | None
    unreadable_rows: int
    repeated_times: int
    backward_times: int
    gaps: int
    columns: dict[str, str]
    warnings: list[str]


def warnings(findings: Findings, order: TimeOrder, totals: Totals, aligned: bool) -> list[str]:
    lines = list(findings.warnings)
    if findings.unreadable:
        lines.append(
            f"Rows left out as unreadable or out of range: {findings.unreadable:,}."
            f" The first is {findings.first_unreadable}."
        )
    if order.repeated:
        done = "spread evenly over the clock's tick" if order.coarse else "left out"
        lines.append(f"Rows that repeat a time, and were {done}: {order.repeated:,}.")
    if order.backward:
        advice = " If the clocks went back, give --zone." if findings.clock == "local" else ""
        lines.append(
            f"Rows left out because their time is out of order: {order.backward:,}.{advice}"
        )
    if totals.gaps:
        lost_s = (totals.ended_at - totals.started_at - totals.covered_us) / 1e6
        lines.append(
            f"Gaps of over {order.longest_step_us / 1e6:g} s: {totals.gaps:,}, and {lost_s:g} s in"
            " all. No energy is summed across them; --max-step S sets the limit."
        )
    if totals.coulombs < 0:
        lines.append("The current is negative overall. The totals are magnitudes.")
    if not aligned and findings.clock == "local":
        lines.append(
            "Not aligned, so it matches no run: its times have no zone."
            " Import it again with --zone, as in --zone Europe/Berlin."
        )
    elif not aligned:
        lines.append(
            f"Not aligned, so it matches no run: it has no date. Import it again with {_ALIGN}."
        )
    return lines
