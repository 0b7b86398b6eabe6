"""Watches an update on trial, and tells the observer of one that went back."""

import binascii
import json
import os
import struct

from sealnode import counters, update
from sealnode.protocol import records
from sealnode.protocol.backlog import Backlog
from sealnode.update import folder, trial

if False:
    from sealnode.node import Node

_READINGS = "updates/readings"  # those of a trial that could not deliver
_MOST_READINGS = 255


def failure(update_id: bytes, cause: bytes) -> bytes:
    head = struct.pack(update.PROGRESS_FIELDS, update_id, 0, 1)
    return records.pack(records.PROGRESS, head + cause[: trial.CAUSE_BYTES])


class OnTrial:
    """It has passed when a reading is acknowledged, or with no sensor, when anything is."""

    def __init__(self, node: "Node") -> None:
        self._node, self._open = node, node._settings["trial"]
        self._until_ms = node._board.now_ms() + node._settings["trial_ms"]

    def step(self, answer: "bytes | None") -> None:
        node, backlog = self._node, self._node._backlog
        if answer is not None and (backlog.first > backlog.dropped or not backlog.held):
            self._keep()
        elif node._board.now_ms() >= self._until_ms:
            self.close()

    def close(self) -> None:
        node = self._node
        cause = "%s: %s" % (node._link.server, node._fault or "nothing answers")
        try:
            self._save_readings()
        finally:
            self._open[0].fail(cause)

    def _keep(self) -> None:
        node, settings = self._node, self._node._settings
        try:
            self._open[0].keep()
        except OSError as error:
            self._open[0].fail("it could not be saved: %s" % error)
        self._open.clear()
        print("update: kept")
        node.chores.remove(self)
        node._describe()
        try:
            folder.sweep(settings)
            for name in os.listdir("."):
                # A later key's counters stay, since the same key may be sent again.
                if name.startswith("counters-") and name != counters.file_name(
                    max(int(name[9:].split(".")[0]), settings["generation"])
                ):
                    os.remove(name)
        except (OSError, ValueError):
            pass
        update.unload()

    def _save_readings(self) -> None:
        """Not those that were sent. They may be stored, and would then be stored twice."""
        node, backlog = self._node, self._node._backlog
        skipped = max(node._sender.unsent - backlog.first, backlog.held - _MOST_READINGS, 0)
        backlog.first += skipped
        backlog.held -= skipped
        # Another app's values would have no names, so then only the BME280's are kept.
        with_rows = not node._settings["new_code"] and hasattr(backlog, "row")
        now_ms = node._board.now_ms()
        if with_rows or "no_bme280" not in node._settings:
            saved = backlog.saved(now_ms) if with_rows else Backlog.saved(backlog, now_ms)
            node._board.save(_READINGS, bytes((with_rows,)) + saved)


class WentBack:
    def __init__(self, node: "Node") -> None:
        self._node, board = node, node._board
        self._tried = trial.TRIED if trial.exists(trial.TRIED) else trial.NEXT
        with open(self._tried, "rb") as file:
            update_id = binascii.unhexlify(json.load(file)["update"])
        cause = b"it hung or lost power, and the node started again"
        if self._tried == trial.NEXT:
            cause = b"the node's filesystem is full"
        elif trial.exists(trial.CAUSE):
            cause = board.load(trial.CAUSE) or cause
        elif board.reset_cause() == "watchdog":
            cause = b"it hung, until the watchdog restarted the node"
        readings = board.load(_READINGS) if trial.exists(_READINGS) else b""
        folder.sweep(node._settings, self._tried, trial.CAUSE)  # first, so none is restored twice
        backlog = node._backlog
        if readings and not (backlog.first or backlog.held):
            restore = type(backlog).restore if readings[0] else Backlog.restore
            restore(backlog, 0, 0, readings[1:], board.now_ms())
        node._sender.notify(failure(update_id, cause))

    def step(self, answer: "bytes | None") -> None:
        node = self._node
        if records.PROGRESS not in node._sender.notices:
            node._settings["went_back"].clear()
            node.chores.remove(self)
            folder.sweep(node._settings)
            update.unload()

    def close(self) -> None:
        pass
