"""The first screen: what each setting costs, in sentences and in one ranked figure."""

from collections.abc import Sequence
from statistics import fmean

from . import effects, formats, labels, parts, plots
from .document import Figure
from .formats import duration
from .labels import NamedCell
from .results import CONFIDENCE

INTERVAL = f"{CONFIDENCE:.0%} interval"
_WORK = {
    "total": "a reading",
    "node_key": "on the node alone, agreeing on a key",
    "encrypt": "on the node alone, encrypting",
}
_MOST_ROWS = 14  # fit a laptop's screen
_MERGED_FIRST = {
    "cipher": "ciphers",
    "interval_ms": "intervals",
    "payload_bytes": "payload sizes",
    "cpu_mhz": "CPU clocks",
}
_TERMS = {
    "sealed": "Sealmote's authenticated protocol",
    "classic": f"the unauthenticated protocol of {labels.PUBLISHED}",
    "plain": "no cryptography, as a control",
    "static": "one key serves many readings",
    "ephemeral": "a new key for each reading",
}


def _featured(cells: Sequence[NamedCell]) -> list[NamedCell]:
    """The cells of one node, a real board if possible. With no experiment, all of them."""
    timed = [cell for cell in cells if cell.delays["total"]]
    if not any(cell.blocks for cell in timed):
        return timed
    best = min(timed, key=lambda n: (len(n.marks), -n.blocks, n.node))
    return [cell for cell in timed if cell.node == best.node]


def _totals(cells: Sequence[NamedCell]) -> list[float]:
    return [mean for cell in cells if (mean := cell.mean_us("total")) is not None]


def headline(cells: Sequence[NamedCell]) -> str:
    if not (featured := _featured(cells)):
        return "No reading has been timed yet. For a short experiment, run: sealmote demo lab"
    nodes = {cell.node for cell in cells if cell.delays["total"]}
    where = ""
    if len({cell.node for cell in featured}) < len(nodes):
        where = f" on {featured[0].node}, one of {len(nodes)} nodes"
    span = formats.extent(_totals(featured), duration)
    return f"On average, protecting and delivering a sensor reading took {span}{where}."


def _sentence(effect: effects.Effect) -> str:
    found, work = effect.difference, _WORK[effect.delay]
    sides = [(effect.other_us + found.mean, effect.one), (effect.other_us, effect.other)]
    more, less = (f"{duration(us)} with {name}" for us, name in sorted(sides, reverse=True))
    times = f"{work.capitalize()} took {more}, and {less}"
    if found.high is None:
        return f"{times}. One block gives no interval, so this may be chance."
    gap = f"{duration(abs(found.mean))} ± {duration(found.high - found.mean)}"
    if not found.is_clear:
        return f"{times}. These {found.blocks} blocks cannot tell them apart ({gap})."
    return f"{times}: a cost of {gap}."


def sentences(cells: Sequence[NamedCell]) -> list[tuple[str, str]]:
    featured = _featured(cells)
    found = [(labels.TITLES[e.setting], _sentence(e)) for e in effects.of_node(featured)]
    if len(featured) > 1 and not any(cell.blocks for cell in featured):
        found = [("No comparison", "Calling one setting faster than another takes an experiment.")]
    counted = [cell for cell in cells if cell.lost is not None and cell.taken]
    if counted:
        lost, taken = sum(c.lost or 0 for c in counted), sum(c.taken or 0 for c in counted)
        found.append(("Loss", f"{lost:,} of {formats.count(taken, 'reading')} in the whole run."))
    return found


def terms(cells: Sequence[NamedCell]) -> list[tuple[str, str]]:
    featured = _featured(cells)
    used = {word for cell in featured for word in (cell.profile, cell.agreement)}
    found = [(word, meaning) for word, meaning in _TERMS.items() if word in used]
    if any(effect.difference.high is not None for effect in effects.of_node(featured)):
        found.append(("±", f"here a {INTERVAL}, over blocks that each ran every setting once"))
    return found


def ranking(cells: Sequence[NamedCell]) -> Figure | None:
    """Too many cells for one screen are merged, over the settings that usually matter least."""
    if not (featured := _featured(cells)):
        return None
    kept, dropped = list(labels.SETTINGS), []
    groups = labels.merged(featured, kept)
    for setting, plural in _MERGED_FIRST.items():
        if len(groups) > _MOST_ROWS:
            kept.remove(setting)
            before, groups = len(groups), labels.merged(featured, kept)
            if len(groups) < before:
                dropped.append(plural)
    rows = []
    for name, members in groups.items():
        totals = _totals(members)
        whisker = (min(totals), max(totals)) if len(totals) > 1 else None
        text = formats.extent(totals, duration)
        rows.append(plots.Bar(name, [(fmean(totals), members[0].colour)], text, whisker))
    rows.sort(key=lambda row: row.parts[0][0])
    log = plots.needs_log_scale(_totals(featured))
    note = "Key agreement, encryption, transport and decryption together."
    if dropped:
        note += f" A range is over {formats.listed(dropped)}."
    nodes = {cell.node for cell in featured}
    where = f" on {featured[0].node}" if len(nodes) == 1 else ""
    title = f"Delay for one reading{where}, shortest first"
    note += " Neighbours may differ by chance alone."
    heading = plots.Heading("ranking", title, labels.caveat(featured), note)
    axis = "Mean delay, log scale: each step is ten times the last" if log else "Mean delay"
    return plots.bars(heading, rows, axis, duration, parts.legend(featured), log)
