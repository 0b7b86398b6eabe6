"""A lab node, which runs the cells that sealed ACKs give it, and comes home after each.

A cell lives only in RAM, or the RTC's through a sleep, and cannot name a key, an address or `lab`.
"""

import gc
import struct

from sealnode import const, suite
from sealnode.node import Node
from sealnode.protocol import frames, records, trial_records

if False:
    from typing import Any

    from sealnode.boards import Board
    from sealnode.settings_types import Settings

_LARGEST_PAYLOAD = const(1024)
_LONGEST_MS = const(86_400_000)
_PATIENCE_MS = const(30_000)  # with nothing delivered, beyond three intervals
_CELL_BYTES = const(21)
_SLEEPING_READINGS = const(37)  # a sleeper's 40, less room for the cell and its time left


class _BetweenCells(Node):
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


def run(
    settings: "Settings", board: "Board", started: str, slept: bytes = b""
) -> "dict[str, int] | None":
    """Gives a summary at a limit, and None after a sleep. `slept` is what that left."""
    if settings["profile"] == "classic":
        from sealnode.classic.node import ClassicNode

        if settings.get("introduce"):
            _introduce(settings, board, started)
            gc.collect()
            if "duration_ms" in settings:
                settings = settings.copy()
                settings["duration_ms"] += board.now_ms()
        classic = ClassicNode(settings, board)
        classic.run()
        return classic.summary()
    result = b""
    while True:
        cell: bytes | None = slept[:_CELL_BYTES]
        if not cell:
            summary, cell = _wait_for_cell(settings, board, started, result)
            if not cell:
                return summary
        gc.collect()
        try:
            ending = _run_cell(settings, board, cell, slept[_CELL_BYTES:])
        finally:
            board.configure(settings)
            suite.load(settings)
        if not ending:
            return None
        result = records.pack(trial_records.RESULT, cell[:4] + struct.pack(">BI", *ending))
        started, slept = "", b""
        gc.collect()


def _introduce(settings: "Settings", board: "Board", started: str) -> None:
    """No classic message can say that a node is emulated, so a sealed one says it first."""
    # It waits only briefly, since the observer may be another testbed's, which never answers.
    settings = settings.copy()
    settings["profile"], settings["duration_ms"], settings["drain_ms"] = "sealed", 0, 10_000
    node = Node(settings, board, started)
    node.sampler.identify()
    node.run()


def _wait_for_cell(
    settings: "Settings", board: "Board", started: str, result: bytes
) -> "tuple[dict[str, int], bytes | None]":
    """`result` is the last cell's record, if there was one."""
    settings = settings.copy()
    settings["hello_records"] = result
    node = _BetweenCells(settings, board, started)
    node.run()
    return node.summary(), node.cell()


def _run_cell(
    settings: "Settings", board: "Board", cell: bytes, slept: bytes
) -> "tuple[int, int] | None":
    """The outcome, and the number of readings taken. None if it goes on at the next wake."""
    try:
        trial = _settings_for(settings, cell, board.now_ms())
        board.configure(trial)
        suite.load(trial)
    except (ValueError, IndexError, MemoryError, frames.Rejected):
        return trial_records.REFUSED, 0
    if trial["deep_sleep"]:
        return _wake(trial, board, cell[:_CELL_BYTES], slept)
    node: Any
    if trial["profile"] == "classic":
        from sealnode.classic.node import ClassicNode

        node = ClassicNode(trial, board)
    else:
        node = _Trial(trial, board)
    node.run()
    return trial_records.FAILED if node.failed else trial_records.DONE, node.summary()["taken"]


def _wake(trial: "Settings", board: "Board", cell: bytes, slept: bytes) -> "tuple[int, int] | None":
    from sealnode.sleeper import Sleeper

    woke_ms = board.now_ms()
    left_ms = int.from_bytes(slept[:4] or cell[-4:], "big")
    trial["backlog"] = min(trial["backlog"], _SLEEPING_READINGS)
    trial.pop("ways", None)  # a plain ACK cannot tell it that this way works
    node = Sleeper(trial, board, "", slept[4:])
    if not left_ms:  # the last reading has had its sleep too
        node.sampler.finished = True
        if node.summary()["held"]:
            node.run()
        return trial_records.DONE, node.summary()["taken"]
    node.run()
    summary = node.summary()
    is_stuck = summary["dropped"] or summary["held"] * trial["interval_ms"] > trial["patience_ms"]
    if is_stuck or node._sender.cell:
        return trial_records.FAILED, summary["taken"]
    left_ms -= max(trial["interval_ms"], board.now_ms() - woke_ms + 100)
    node.sleep(cell + max(left_ms, 0).to_bytes(4, "big"))
    return None


def _settings_for(settings: "Settings", cell: bytes, now_ms: int) -> "Settings":
    fields = records.fields(trial_records.CELL_FIELDS, cell)
    profile, transport, agreement, curve, cipher = fields[1:6]  # 0 keeps the node's own
    interval_ms, payload_bytes, cpu_mhz, duration_ms = fields[6:]
    if payload_bytes > _LARGEST_PAYLOAD or max(interval_ms, duration_ms) > _LONGEST_MS:
        raise ValueError
    trial = settings.copy()
    trial["profile"] = frames.PROFILES[profile & 0x8F] or settings["profile"]
    trial["deep_sleep"] = bool(profile & trial_records.SLEEPS)
    if profile & (trial_records.SAVES_POWER | trial_records.SAVES_NO_POWER):
        trial["wifi_power_saving"] = bool(profile & trial_records.SAVES_POWER)
    trial["transport"] = frames.TRANSPORTS[transport] or settings["transport"]
    trial["agreement"] = frames.AGREEMENTS[agreement] or settings["agreement"]
    trial["curve"] = frames.CURVES[curve] or settings["curve"]
    trial["cipher"] = frames.CIPHERS[cipher] or settings["cipher"]
    trial["cpu_mhz"] = cpu_mhz or settings["cpu_mhz"]
    trial["count"] = None
    trial["hello_records"] = records.pack(trial_records.TRIAL, cell[:4])
    trial["interval_ms"] = interval_ms
    trial["payload_bytes"] = payload_bytes
    trial["duration_ms"] = now_ms + duration_ms
    trial["patience_ms"] = _PATIENCE_MS + 3 * interval_ms
    return trial
