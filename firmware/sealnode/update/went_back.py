"""Tells the observer of an update that failed, and takes over the readings of its trial."""

import binascii
import json
import struct

from sealnode.protocol import records
from sealnode.protocol.backlog import Backlog
from sealnode.update import fields, folder, trial

if False:
    from sealnode.node import Node


def failure(update_id: bytes, cause: bytes) -> bytes:
    head = struct.pack(fields.PROGRESS, update_id, 0, 1)
    return records.pack(records.PROGRESS, head + cause[: trial.CAUSE_BYTES])


class WentBack:
    def __init__(self, node: "Node") -> None:
        self._node, board = node, node._board
        tried = trial.TRIED if trial.exists(trial.TRIED) else trial.NEXT
        with open(tried, "rb") as file:
            update_id = binascii.unhexlify(json.load(file)["update"])
        cause = b"it hung or lost power, and the node started again"
        if tried == trial.NEXT:
            cause = b"the node's filesystem is full"
        elif trial.exists(trial.CAUSE):
            cause = board.load(trial.CAUSE) or cause
        elif board.reset_cause() == "watchdog":
            cause = b"it hung, until the watchdog restarted the node"
        readings = board.load(folder.READINGS) if trial.exists(folder.READINGS) else b""
        folder.sweep(node._settings, tried, trial.CAUSE)  # first, so that none is restored twice
        backlog = node._backlog
        if readings and not (backlog.first or backlog.held):
            restore = type(backlog).restore if readings[0] else Backlog.restore
            restore(backlog, 0, 0, readings[1:], board.now_ms())
        node._sender.notify(failure(update_id, cause))

    def step(self, answer: "bytes | None") -> bool:
        node = self._node
        if records.PROGRESS not in node._sender.notices:
            node._settings["went_back"].clear()
            folder.sweep(node._settings)
        return bool(node._settings["went_back"])

    def close(self) -> None:
        pass
