"""The one rule for when a node is silent: in the log, `node list`, dashboard and Home Assistant."""

import json
import math
from collections.abc import Sequence
from contextlib import suppress
from statistics import median

from .folder import Home
from .settings import LONGEST_INTERVAL_S, NodeSettings

_MISSED_READINGS = 3
_RECONNECTION_S = 15
_TRUSTED_GAPS = 3  # their median outlasts one step of the clock, or one pause of the sensor
_DRIFT = 0.1  # more than a chip's sleep timer has
HEALTH_INTERVAL_S = 60  # how often a node that has no sensor is heard


def real_interval_s(home: Home, name: str, node: NodeSettings, gaps_s: Sequence[float]) -> float:
    """Between the node's readings. `gaps_s` are the latest, which overrule the settings.

    A board may not have been flashed since those were edited, and `node run` takes --interval.
    Until there are enough gaps, it is the longest that it might be.
    """
    if len(gaps_s) >= _TRUSTED_GAPS:
        seen_s = median(gaps_s)
    else:
        seen_s = max(node.interval_s, _launched_interval_s(home, name), *gaps_s)
    if math.isclose(seen_s, node.interval_s, rel_tol=_DRIFT):
        return node.interval_s
    return min(max(round(seen_s), 0), LONGEST_INTERVAL_S)


def other_interval_s(node: NodeSettings, gaps_s: Sequence[float]) -> float | None:
    """The one that the node keeps, if that is known and is not the one in its settings."""
    if len(gaps_s) < _TRUSTED_GAPS or not node.interval_s:
        return None
    seen_s = median(gaps_s)
    is_slow_to_wake = node.deep_sleep and node.interval_s < seen_s <= node.awake_limit_s + 1
    if is_slow_to_wake or math.isclose(seen_s, node.interval_s, rel_tol=_DRIFT):
        return None
    return round(seen_s) if seen_s >= 1 else round(seen_s, 2)


def silent_after_s(node: NodeSettings, interval_s: float) -> int:
    waking_s = node.awake_limit_s if node.deep_sleep else 0
    return math.ceil(_MISSED_READINGS * node.send_every * interval_s + waking_s + _RECONNECTION_S)


def _launched_interval_s(home: Home, name: str) -> float:
    """Of a node that runs on this machine, or else 0."""
    with suppress(OSError, ValueError, KeyError, TypeError):
        launched = json.loads((home.node_folder(name) / "node.json").read_bytes())
        return float(launched["interval_ms"] / 1000)
    return 0
