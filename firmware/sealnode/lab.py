"""A lab node, which runs the cells that sealed ACKs give it, and comes home after each.

A cell lives only in RAM, and cannot name a key, an address or `lab`.
"""

import gc
import struct

from . import const, suite
from .node import Node
from .protocol import frames, records

if False:
    from typing import Any

    from .boards import Board

_SETTINGS = (
    ("profile", frames.PROFILES),
    ("transport", frames.TRANSPORTS),
    ("agreement", frames.AGREEMENTS),
    ("curve", frames.CURVES),
    ("cipher", frames.CIPHERS),
)
_LARGEST_PAYLOAD = const(1024)
_LONGEST_MS = const(86_400_000)
_PATIENCE_MS = const(30_000)  # with nothing delivered, beyond three intervals


class _Waiting(Node):
    """The node's own settings, until a cell comes."""

    _leaving = False

    def step(self) -> None:
        super().step()
        cell = self._sender.cell
        if cell and any(cell[:4]) and not self.sampler.finished:
            self._leaving = self.sampler.finished = True

    def cell(self) -> "bytes | None":
        """The latest, since each ACK until the node leaves repeats or replaces it."""
        return self._sender.cell if self._leaving else None


class _Trial(Node):
    failed = False
    _delivered = -1
    _give_up_at = 0

    def step(self) -> None:
        super().step()
        backlog, now_ms = self._backlog, self._board.now_ms()
        if backlog.first - backlog.dropped != self._delivered:
            self._delivered = backlog.first - backlog.dropped
            self._give_up_at = now_ms + self._settings["patience_ms"]
        if self._sender.cell or now_ms > self._give_up_at:
            self.failed = self.sampler.finished = True
            self._settings["drain_ms"] = 0


def live(given: "dict[str, Any]", board: "Board", started: str) -> "dict[str, int]":
    """Returns only when a limit is reached."""
    if given["profile"] == "classic":
        from .classic.node import ClassicNode

        if given.get("introduce"):
            _introduce(given, board, started)
            gc.collect()
            if "duration_ms" in given:
                given = dict(given, duration_ms=board.now_ms() + given["duration_ms"])
        classic = ClassicNode(given, board)
        classic.run()
        return classic.summary()
    result = b""
    while True:
        summary, cell = _wait(dict(given, hello_records=result), board, started)
        if not cell:
            return summary
        gc.collect()
        try:
            outcome, taken = _try(given, board, cell)
        finally:
            board.configure(given)
        result = records.pack(records.RESULT, cell[:4] + struct.pack(">BI", outcome, taken))
        started = ""
        gc.collect()


def _introduce(given: "dict[str, Any]", board: "Board", started: str) -> None:
    """No classic message can say that a node is emulated, so a sealed one says it first."""
    # It waits only briefly, since the observer may be another testbed's, which never answers.
    node = Node(dict(given, profile="sealed", duration_ms=0, drain_ms=10_000), board, started)
    node.sampler.identify()
    node.run()


def _wait(
    given: "dict[str, Any]", board: "Board", started: str
) -> "tuple[dict[str, int], bytes | None]":
    node = _Waiting(given, board, started)
    node.run()
    return node.summary(), node.cell()


def _try(given: "dict[str, Any]", board: "Board", cell: bytes) -> "tuple[int, int]":
    """The outcome, and the number of readings taken."""
    try:
        settings = _settings_for(given, cell, board.now_ms())
        board.configure(settings)
        suite.load(settings)
    except (ValueError, IndexError, MemoryError, frames.Rejected):
        return records.REFUSED, 0
    node: Any
    if settings["profile"] == "classic":
        from .classic.node import ClassicNode

        node = ClassicNode(settings, board)
    else:
        node = _Trial(settings, board)
    node.run()
    return records.FAILED if node.failed else records.DONE, node.summary()["taken"]


def _settings_for(given: "dict[str, Any]", cell: bytes, now_ms: int) -> "dict[str, Any]":
    fields = records.fields(records.CELL_FIELDS, cell)
    interval_ms, payload_bytes, cpu_mhz, duration_ms = fields[6:]
    if payload_bytes > _LARGEST_PAYLOAD or max(interval_ms, duration_ms) > _LONGEST_MS:
        raise ValueError
    settings = dict(
        given,
        trial=fields[0],
        count=None,
        hello_records=records.pack(records.TRIAL, cell[:4]),
        interval_ms=interval_ms,
        payload_bytes=payload_bytes,
        cpu_mhz=cpu_mhz or given["cpu_mhz"],
        duration_ms=now_ms + duration_ms,
        patience_ms=_PATIENCE_MS + 3 * interval_ms,
    )
    for (key, names), code in zip(_SETTINGS, fields[1:6]):
        settings[key] = names[code] or given[key]
    return settings
