"""Ranked tables, for the terminal and the page. Each holds one target, and so one unit."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from ...report import document, formats
from ...report.document import Column, Table, Value
from ..common import Row
from .merit import PLATFORMS
from .recommend import ONLY_THE_NODES, Recommendation, node_cipher
from .rows import cost, grouped, mib_per_s

DAGGER = "\N{DAGGER}"
TERMS = (
    ("sound", "no practical attack is known, given unique nonces"),
    ("limited", "a small block, a thin margin or little analysis"),
    ("short key", "under 112 bits"),
    ("broken", "an attack on the whole algorithm is known"),
    (DAGGER, "checked only against unofficial vectors"),
)
_COUNTED = "Simulated or emulated."
_KINDS = {"block": "ciphers", "stream": "ciphers", "digest": "hashes and MACs", "aead": "AEADs"}
_NAMING = (
    document.number("#", "rank"),
    Column("Algorithm", ("algorithm", "vectors"), lambda *values: marked(*values), numeric=False),
    Column("Security", ("status",), lambda status: status.replace("_", " "), numeric=False),
)
_SIZES = (document.number("Code", "code_bytes"), document.number("RAM", "ram_bytes"))


def marked(name: str, vectors: str) -> str:
    return f"{name} {DAGGER}" if vectors == "unofficial" else name


@dataclass(frozen=True)
class Entry:
    """One algorithm, in one mode."""

    label: str
    rows: Sequence[Row]

    def at(self, phase: str, payload_bytes: int) -> Row | None:
        found = [row for row in self.rows if row["phase"] == phase and not row["absent"]]
        return next((row for row in found if row["payload_bytes"] == payload_bytes), None)


@dataclass(frozen=True)
class Group:
    """Algorithms that did the same work on one target."""

    name: str
    title: str
    entries: Sequence[Entry]
    rows: Sequence[Row]

    @property
    def payloads(self) -> list[int]:
        return sorted({row["payload_bytes"] for row in self.rows if row["phase"] != "init"})

    @property
    def phases(self) -> list[str]:
        return list(dict.fromkeys(row["phase"] for row in self.rows))

    @property
    def ranking_phases(self) -> list[str]:
        """What each message costs its sender. Pereira et al. count the set-up too."""
        left_out = ("decrypt",) if self.rows[0]["workload"] == "pereira" else ("decrypt", "init")
        return [phase for phase in self.phases if phase not in left_out]

    def ranked(self, payload_bytes: int) -> list[tuple[Entry, list[Row]]]:
        """Each with the rows whose costs rank it. One that lacks a figure has none, and is last."""
        ranking = []
        for entry in self.entries:
            found = {phase: entry.at(phase, payload_bytes) for phase in self.ranking_phases}
            complete = all(row or phase == "init" for phase, row in found.items())
            ranking.append((entry, [row for row in found.values() if row and complete]))
        return sorted(ranking, key=lambda pair: sum(map(cost, pair[1])) if pair[1] else math.inf)


def groups(rows: Sequence[Row]) -> Iterator[Group]:
    """Of one workload on one target. Only Pereira et al. run more than one."""
    target, workload = rows[0]["target"], rows[0]["workload"]
    parts: dict[str, list[Row]] = {}
    for row in rows:
        part = _KINDS[row["kind"]] if workload == "pereira" else ""
        suffix = " with associated data" if row["ad_bytes"] else ""
        parts.setdefault(part + suffix, []).append(row)
    for part, found in parts.items():
        by_mode = grouped(found, "algorithm", "mode")
        modes = [algorithm for algorithm, _ in by_mode]
        entries = [
            Entry(f"{name} {mode}" if mode and modes.count(name) > 1 else name, own)
            for (name, mode), own in by_mode.items()
        ]
        name = "-".join([workload, target, *part.lower().split()])
        yield Group(name, ", ".join(filter(None, [target, part])), entries, found)


def size(payload_bytes: int) -> str:
    whole, rest = divmod(payload_bytes, 2**20)
    return f"{whole} MiB" if whole and not rest else formats.count(payload_bytes, "byte")


def is_rate(row: Row) -> bool:
    return bool(row["workload"] == "prisec" and row["unit"] == "nanoseconds")


def unit_of(row: Row) -> str:
    return "MiB/s" if is_rate(row) else row["unit"]


def figure_of(row: Row) -> float:
    """In the unit that a reader sees."""
    return mib_per_s(row) if is_rate(row) else cost(row)


def _figure_column(heading: str, first: Row) -> Column:
    def show(mean: float | None, margin: float | None) -> str:
        return " ± ".join(filter(None, [formats.number(mean), formats.number(margin, 1)]))

    name = "_".join([*heading.lower().replace(",", "").split(), unit_of(first)])
    name = name.replace("MiB/s", "mib_per_s")
    return Column(heading, (name, f"{name}_margin_95"), show)


def _figure(row: Row | None) -> tuple[Value, Value]:
    if row is None or row["absent"]:
        return None, None
    shown, margin = figure_of(row), row["margin_95"]
    return shown, None if margin is None else shown * margin / cost(row)


def _line(rank: int | None, label: str, row: Row, values: Sequence[Value]) -> document.Row:
    return document.Row([rank, label, row["vectors"], row["status"], *values], row["source"])


def _note(rows: Sequence[Row], *sentences: str) -> str:
    measured = [row for row in rows if not row["absent"]]
    certainty = "± is the 95% interval of the mean."
    if not measured:
        certainty = ""
    elif all(row["exact"] for row in measured):
        certainty = "Counts repeat exactly, so they have no interval."
    elif any(row["exact"] for row in measured):
        certainty += " A count without one repeats exactly."
    elif all(row["margin_95"] is None for row in measured):
        certainty = "One run gives no interval."
    absences = [
        f"{formats.listed(list(dict.fromkeys(row['algorithm'] for row in found)))}: {why}."
        for (why,), found in grouped(rows, "absent").items()
        if why
    ]
    return " ".join(filter(None, [*sentences, certainty, *absences]))


def _ranked_lines(
    group: Group, payload_bytes: int, values: Callable[[Entry], list[Value]]
) -> list[document.Row]:
    return [
        _line(rank if rows else None, entry.label, entry.rows[0], values(entry))
        for rank, (entry, rows) in enumerate(group.ranked(payload_bytes), 1)
    ]


def phases(group: Group, payload_bytes: int) -> Table:
    first = group.rows[0]
    sizes = _SIZES if any(row["code_bytes"] for row in group.rows) else ()

    def values(entry: Entry) -> list[Value]:
        found = [entry.at(phase, payload_bytes) for phase in group.phases]
        known = ([row[c.fields[0]] for row in found if row and row[c.fields[0]]] for c in sizes)
        return [v for row in found for v in _figure(row)] + [max(k, default=None) for k in known]

    return Table(
        f"{group.name}-{payload_bytes}",
        f"{group.title}: {size(payload_bytes)}, in {unit_of(first)}",
        [*_NAMING, *(_figure_column(phase.capitalize(), first) for phase in group.phases), *sizes],
        _ranked_lines(group, payload_bytes, values),
        _note(
            [row for row in group.rows if row["payload_bytes"] == payload_bytes],
            f"Ranked by {' + '.join(group.ranking_phases)}.",
            "Code and RAM are in bytes." if sizes else "",
        ),
        first["source"],
    )


def sweep(group: Group, phase: str) -> Table:
    first, payloads = group.rows[0], group.payloads

    def values(entry: Entry) -> list[Value]:
        return [value for each in payloads for value in _figure(entry.at(phase, each))]

    return Table(
        f"{group.name}-{phase}",
        f"{group.title}: {phase} by payload, in {unit_of(first)}",
        [*_NAMING, *(_figure_column(size(each), first) for each in payloads)],
        _ranked_lines(group, payloads[-1], values),
        _note(group.rows, f"In the order of the table for {size(payloads[-1])}."),
        first["source"],
        folded=True,
    )


def energy(group: Group) -> Table:
    """Of the rows that a meter watched."""

    def show(mean: float | None, low: float | None, high: float) -> str:
        bound = formats.quantity(high, "J")
        if mean is None:
            return f"too small: under {bound}"
        return f"{formats.quantity(mean, 'J')} ({formats.quantity(low, 'J')} to {bound})"

    joules = Column("Energy", ("joules", "joules_low", "joules_high"), show)
    columns = [*_NAMING[1:], document.number("Bytes", "payload_bytes"), joules]
    rows = [row for row in group.rows if row.get("meter")]
    rows.sort(key=lambda row: (row["payload_bytes"], row["joules"] or row["joules_high"]))
    return Table(
        f"{group.name}-energy",
        f"{group.title}: energy for one message, above idle",
        columns,
        [document.Row([row[f] for c in columns for f in c.fields], row["source"]) for row in rows],
        f"By the {rows[0]['meter']}, with the 95% interval.",
        rows[0]["source"],
    )


def best_first(rows: Sequence[Row], column: str) -> list[Row]:
    """One row for each algorithm that has a value in this column."""
    found = {row["algorithm"]: row for row in rows if row[column] is not None}
    return sorted(found.values(), key=lambda row: row[column])


def scenario(rows: Sequence[Row]) -> Table:
    """One of the Triathlon's, on one target."""
    first, best = rows[0], best_first(rows, "score")
    scored = {row["algorithm"] for row in best}
    absent = {row["algorithm"]: row for row in rows if row["algorithm"] not in scored}
    lines = [
        _line(
            rank if row["score"] else None,
            row["algorithm"],
            row,
            [row["code_bytes"], row["ram_bytes"], *_figure(row), row["opt"], row["score"]],
        )
        for rank, row in enumerate([*best, *absent.values()], 1)
    ]
    time = _figure_column("Time", first)
    return Table(
        f"triathlon-{first['target']}-{first['phase']}",
        f"{first['target']}: {first['phase'].replace('-', ' ')}, in {unit_of(first)}",
        [*_NAMING, *_SIZES, time, document.text("Build", "opt"), document.number("Score", "score")],
        lines,
        _note([*best, *absent.values()], "Code and RAM are in bytes. A lower score is better."),
        first["source"],
    )


def figure_of_merit(rows: Sequence[Row]) -> Table:
    """Of one scenario. Scores are ratios, so those of different units can stand together."""
    scores = {(row["algorithm"], row["target"]): row["score"] for row in rows if row["score"]}
    best, phase = best_first(rows, "figure_of_merit"), rows[0]["phase"]
    source = "Simulated and emulated. Nothing here ran on a chip."
    return Table(
        f"triathlon-{phase}",
        f"Figure of merit: {phase.replace('-', ' ')}",
        [
            *_NAMING,
            *(document.number(target, f"{target}_score") for target in PLATFORMS),
            document.number("Merit", "figure_of_merit"),
        ],
        [
            _line(
                rank,
                row["algorithm"],
                row | {"source": source},
                [*(scores[row["algorithm"], each] for each in PLATFORMS), row["figure_of_merit"]],
            )
            for rank, row in enumerate(best, 1)
        ],
        "The mean of the three platforms' scores. Lower is better.",
        source,
    )


def choices(recommendations: Sequence[Recommendation]) -> Table:
    """Costs are given as ratios, so that targets with different units can stand together."""
    lines = []
    for each in recommendations:
        best, suite = each.fastest, each.node_suite
        if best:
            ours = (node_cipher(suite), cost(suite) / cost(best)) if suite else (None, None)
            chosen = best["algorithm"], best["vectors"], best["status"]
            values: list[Value] = [each.target, each.payload_bytes, each.level, *chosen, *ours]
            lines.append(document.Row(values, best["source"] if best["nanoseconds"] else _COUNTED))
    columns = [
        document.text("Target", "target"),
        document.number("Bytes", "payload_bytes"),
        document.text("Level", "level"),
        *_NAMING[1:],
        document.text("The node's best", "node_cipher"),
        document.number("Its cost, times", "node_cost_ratio", lambda r: formats.number(r, 2)),
    ]
    sources = {line.source for line in lines}
    caveat = sources.pop() if len(sources) == 1 else ""
    title = "The fastest sound, authenticated cipher"
    return Table("recommendations", title, columns, lines, ONLY_THE_NODES, caveat)


def ranked(rows: Sequence[Row]) -> Iterator[Table]:
    """The main tables of one workload."""
    workload = rows[0]["workload"]
    if workload == "triathlon":
        yield from map(scenario, grouped(rows, "target", "phase").values())
        for found in grouped(rows, "phase").values():
            if any(row["figure_of_merit"] for row in found):
                yield figure_of_merit(found)
        return
    for found in grouped(rows, "target").values():
        for group in groups(found):
            for payload_bytes in group.payloads[0 if workload == "seal" else -1 :]:
                yield phases(group, payload_bytes)
            if any(row.get("meter") for row in group.rows):
                yield energy(group)
