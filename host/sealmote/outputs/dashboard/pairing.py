"""Puts each frame that was heard at the broker beside the readings that the observer stored."""

import sqlite3
from typing import Any

from sealnode.protocol import frames

from ...store import latest
from .tap import Heard

_KINDS = {frames.HELLO: "HELLO", frames.WELCOME: "WELCOME", frames.DATA: "DATA", frames.ACK: "ACK"}
# The store keeps no ciphertext, so a frame is known by its size and by when it arrived.
_SAME_FRAME_US = 500_000
_SHOWN_FRAMES = 6


def paired(db: sqlite3.Connection, node: str, heard: list[Heard]) -> list[dict[str, Any]]:
    """`read` is the newest reading of the frame, and None if nothing was stored from it."""
    if not heard:
        return []
    since = min(frame.at for frame in heard) - _SAME_FRAME_US
    messages = list(latest.messages(db, node, since))
    shown = [_described(frame) for frame in heard]
    distances = sorted(
        (abs(frame["at"] - message["received_at"]), index, which)
        for index, frame in enumerate(shown)
        for which, message in enumerate(messages)
        if frame["kind"] in ("DATA", "classic") and frame["bytes"] == message["frame_bytes"]
    )
    taken = set()
    for distance, index, which in distances:
        if distance < _SAME_FRAME_US and which not in taken and not shown[index]["read"]:
            shown[index]["read"] = messages[which]
            taken.add(which)
    # The older ones were there so that no later frame could be given their readings.
    return shown[:_SHOWN_FRAMES]


def _described(frame: Heard) -> dict[str, Any]:
    kind: str | None = "classic"
    if frame.topic.endswith(("/up", "/down")):
        kind = _KINDS.get(frame.start[0]) if frame.size >= frames.HEADER_BYTES else None
    return {
        "at": frame.at,
        "topic": frame.topic,
        "kind": kind,
        "bytes": frame.size,
        "hex": frame.start.hex(),
        "header_bytes": frames.HEADER_BYTES if kind in _KINDS.values() else 0,
        "read": None,
    }
