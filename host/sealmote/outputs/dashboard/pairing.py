"""Puts each frame that was heard at the broker beside the readings that the observer stored."""

import sqlite3
from typing import Any

from sealnode.protocol import frames

from ...store import latest, orders, values
from .causes import in_words
from .tap import Heard

_KINDS = {
    frames.HELLO: "HELLO",
    frames.WELCOME: "WELCOME",
    frames.DATA: "DATA",
    frames.ACK: "ACK",
    frames.PROMPT: "PROMPT",
}
# The store keeps no ciphertext of a reading, so a frame is known by its size and its arrival.
_SAME_FRAME_US = 500_000
_SHOWN_FRAMES = 6
_REJECTED_SHOWN_US = 60_000_000


def paired(
    db: sqlite3.Connection, node: str, up_topic: str, heard: list[Heard], now: int
) -> list[dict[str, Any]]:
    """`read` is the newest reading of the frame, and None if nothing was stored from it.

    One that was `rejected`, or carried an order, stays for a while after the latest.
    """
    shown = [_described(frame) for frame in heard]
    for at, start, size, cause in latest.rejected_frames(db, node, now - _REJECTED_SHOWN_US):
        alike = [
            frame
            for frame in shown
            if frame["hex"] == start.hex() and abs(frame["at"] - at) < _SAME_FRAME_US
            if frame["topic"] == up_topic and not frame["rejected"]
        ]
        if not alike:
            shown.append(_described(Heard(at, up_topic, start, size)))
        min(alike or shown[-1:], key=lambda frame: abs(frame["at"] - at))["rejected"] = in_words(
            cause
        )
    if heard:
        _add_readings(db, node, [frame for frame in shown if not frame["rejected"]])
        _mark_replies(db, node, shown[: len(heard)])
    shown.sort(key=lambda frame: -frame["at"])
    # The older ones were there so that no later frame could be given their readings.
    notable = [frame for frame in shown[_SHOWN_FRAMES:] if frame["rejected"] or frame.get("order")]
    return shown[:_SHOWN_FRAMES] + notable


def _add_readings(db: sqlite3.Connection, node: str, shown: list[dict[str, Any]]) -> None:
    since = min((frame["at"] for frame in shown), default=0) - _SAME_FRAME_US
    messages, app = list(latest.messages(db, node, since)), values.apps(db).get(node)
    layout = app.layout if app else {}
    for message in messages:
        states = values.named(layout, message["declared"])
        message["declared"] = [
            f"{v.name} {v.in_words(states[v.name])}" for v in layout.values() if v.name in states
        ]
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


def _mark_replies(db: sqlite3.Connection, node: str, shown: list[dict[str, Any]]) -> None:
    """Only the node can check a reply's seal. But each DATA gets one ACK, with its header."""
    carried = {o.carried_by.hex(): str(o) for o in orders.latest(db, node) if o.carried_by}
    awaited = set()
    for frame in reversed(shown):
        number = frame["hex"][2 : 2 * frames.HEADER_BYTES]
        if frame["kind"] == "DATA" and not frame["rejected"]:
            awaited.add(number)
        elif frame["kind"] == "ACK":
            frame["order"] = carried.get(frame["hex"])
            frame["unasked"] = number not in awaited
            awaited.discard(number)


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
        "rejected": None,
    }
