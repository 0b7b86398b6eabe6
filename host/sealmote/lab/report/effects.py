"""What one setting costs: cells that differ in it alone, compared block by block."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

from . import labels
from .labels import NamedCell
from .results import Difference
from .statistics import difference


@dataclass(frozen=True)
class _Question:
    """Chosen before the data are seen: the best and worst of many would differ by chance alone."""

    setting: str
    # Dearer first. The first and last that ran are compared. Empty for largest and smallest.
    levels: tuple[str, ...]
    delay: str
    free: tuple[str, ...] = ()  # settings that need not match


_AGREEMENT = _Question("agreement", ("ephemeral", "static"), "total")
_QUESTIONS = (
    _Question("profile", ("sealed", "plain"), "total", labels.CRYPTOGRAPHY),
    _AGREEMENT,
    _Question("curve", ("p521", "x25519"), "node_key"),
    _Question("curve", ("x25519-mlkem768", "x25519"), "node_key"),
    _Question("cipher", ("aes256", "aes192", "aes128", "chacha20"), "encrypt"),
    _Question("transport", ("http", "mqtt"), "total"),
    _Question("payload_bytes", (), "encrypt"),
    _Question("cpu_mhz", (), "encrypt"),
    _Question("wifi_power_saving", (), "total"),
)
# The paper's plan changes these two together.
_CONFOUNDED = _Question("agreement", ("ephemeral", "static"), "total", ("transport",))


@dataclass(frozen=True)
class Effect:
    setting: str
    delay: str
    one: str
    other: str
    other_us: float  # over the same blocks as the difference
    difference: Difference  # one less other
    pairs: int  # of cells, averaged
    source: str


def of_node(cells: Sequence[NamedCell]) -> list[Effect]:
    """Boards differ too much to be averaged, so the cells must be one node's."""
    found = {question: _effect(question, cells) for question in _QUESTIONS}
    found[_AGREEMENT] = found[_AGREEMENT] or _effect(_CONFOUNDED, cells)
    return [effect for effect in found.values() if effect]


def _effect(question: _Question, cells: Sequence[NamedCell]) -> Effect | None:
    if not (pairs := _pairs(question, cells)):
        return None
    first, second = zip(*pairs, strict=True)
    ones, others = _mean_by_block(first, question.delay), _mean_by_block(second, question.delay)
    if not (found := difference(ones, others)):
        return None
    return Effect(
        question.setting,
        question.delay,
        _phrase(question, first[0]),
        _phrase(question, second[0]),
        fmean(others[block] for block in others if block in ones),
        found,
        len(pairs),
        max((cell.source for cell in first + second), key=len),
    )


def _pairs(question: _Question, cells: Sequence[NamedCell]) -> list[tuple[NamedCell, NamedCell]]:
    levels: dict[object, list[NamedCell]] = {}
    for cell in cells:
        level = getattr(cell, question.setting)
        if level is not None and cell.delays[question.delay]:
            levels.setdefault(level, []).append(cell)
    ran = [level for level in question.levels or sorted(levels, key=_size) if level in levels]
    if len(ran) < 2:
        return []
    held = [name for name in labels.SETTINGS if name not in (question.setting, *question.free)]

    def rest(cell: NamedCell) -> tuple[object, ...]:
        return tuple(getattr(cell, name) for name in held)

    others = {rest(cell): cell for cell in reversed(levels[ran[-1]])}
    pairs = [(cell, others[rest(cell)]) for cell in levels[ran[0]] if rest(cell) in others]
    if question.setting == "profile":  # The default settings, or the nearest that ran
        return sorted(pairs, key=lambda pair: _distance_from_default(pair[0]))[:1]
    if question.delay == "total":  # A mean over cheap and dear key agreements describes neither.
        cheapest = min((_key_cost(one) for one, _ in pairs), default=None)
        return [pair for pair in pairs if _key_cost(pair[0]) == cheapest]
    return pairs


def _key_cost(cell: NamedCell) -> tuple[bool, bool]:
    ephemeral = cell.agreement == "ephemeral"
    return ephemeral, ephemeral and cell.curve != "x25519"


def _mean_by_block(cells: Sequence[NamedCell], delay: str) -> dict[int, float]:
    """Only blocks that have every cell, so that each block is the same mix."""
    means = [summary.block_means_us for cell in cells if (summary := cell.delays[delay])]
    blocks = set(means[0]).intersection(*means)
    return {block: fmean(each[block] for each in means) for block in blocks}


def _phrase(question: _Question, cell: NamedCell) -> str:
    def word(setting: str) -> str:
        return labels.word(setting, getattr(cell, setting))

    if question.setting == "agreement":
        keys = f"ephemeral {word('curve')} keys" if _key_cost(cell)[0] else "a static key"
        return f"{keys} over {word('transport')}" if question is _CONFOUNDED else keys
    if question.setting == "profile" and cell.cipher:
        return f"{word('profile')} ({', '.join(map(word, labels.CRYPTOGRAPHY))})"
    return word(question.setting)


def _size(level: object) -> float:
    return -level if isinstance(level, int) else 0


def _distance_from_default(cell: NamedCell) -> tuple[bool, ...]:
    return (
        cell.agreement != "static",
        cell.curve != "x25519",
        cell.cipher != "chacha20",
        cell.transport != "mqtt",
        cell.payload_bytes not in (None, 128),
    )
