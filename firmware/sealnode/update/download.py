"""Fetches an update a piece at a time, between readings, and switches to it."""

import binascii
import gc
import hashlib
import json
import os
import struct

from sealnode import const, counters, settings
from sealnode.protocol import records
from sealnode.update import fields, folder, trial

if False:
    from collections.abc import Iterator
    from typing import Any, BinaryIO

    from sealnode.node import Node

_STAGED = "updates/staged.json"
_PIECE_HEAD_BYTES = const(12)
_BLOCK_BYTES = const(256)
_SECTOR_BYTES = const(4096)  # each flush rewrites one, so a power cut may cost this much again
_PAUSE_MS = const(1000)  # in sampling, for a backlog that is never empty


class _Refused(Exception):
    pass


class Download:
    def __init__(self, node: "Node") -> None:
        self._node = node
        self._id = self._digest = b""
        self._path = ""
        self._file: BinaryIO | None = None
        self._length = self._received = 0
        self._first = node._backlog.first
        self._is_staged = False

    def step(self, answer: "bytes | None") -> bool:
        """`answer` is the update's record in an ACK that has just come."""
        node, backlog = self._node, self._node._backlog
        if answer is None:
            return True
        try:
            is_wanted = self._take(answer)
        except Exception as error:  # the node goes on as it was, whatever the cause
            is_wanted = False
            self._give_up(error)
        if not is_wanted:
            self.close()
        # A notice goes before any reading, so with a backlog they take turns.
        elif not backlog.held or (backlog.first != self._first and not self._is_staged):
            progress = struct.pack(fields.PROGRESS, self._id, self._received, 0)
            node._sender.notify(records.pack(records.PROGRESS, progress))
        self._first = backlog.first
        return is_wanted

    def close(self) -> None:
        file, self._file = self._file, None
        try:
            if file:
                file.close()
        except OSError:  # what it lacks is fetched again
            pass

    def _take(self, record: bytes) -> bool:
        """False if the observer no longer offers it."""
        if len(record) < _PIECE_HEAD_BYTES:
            return False
        update_id, at = struct.unpack_from(fields.PIECE, record)
        if update_id != self._id:
            if at != fields.IS_OFFER:
                return False
            self._begin(record)
        if self._file:
            if at == self._received:
                self._received += self._file.write(record[_PIECE_HEAD_BYTES:])
                if at // _SECTOR_BYTES != self._received // _SECTOR_BYTES:
                    self._file.flush()
            if self._received >= self._length:
                self._file.close()
                self._file = None
                self._stage()
        if self._is_staged:
            self._switch()
        return True

    def _begin(self, offer: bytes) -> None:
        self.close()
        self._id, _, self._length, self._digest = records.fields(fields.OFFER, offer)
        self._is_staged = False
        if self._node._settings.get("updates") == "none":
            raise _Refused("the node was flashed to refuse every update")
        self._path = "updates/" + binascii.hexlify(self._id).decode()
        if not trial.exists("updates"):
            os.mkdir("updates")
        folder.sweep(self._node._settings, self._path)
        self._received = os.stat(self._path)[6] if trial.exists(self._path) else 0
        self._file = open(self._path, "ab")  # noqa: SIM115
        print("update: fetching %d bytes, from %d" % (self._length, self._received))

    def _stage(self) -> None:
        """Unpacks it beside what runs. docs/reference/protocol.md has the format."""
        digest = hashlib.sha256()
        with open(self._path, "rb") as source:
            for block in self._blocks(source, self._length):
                digest.update(block)
        if digest.digest() != self._digest:
            raise _Refused("it was damaged in the node's flash")
        with open(self._path, "rb") as source:
            source.readline()
            folders = self._unpack(source)
            source.seek(0)
            self._write_settings(json.loads(source.readline()), folders)
        self._is_staged = True

    def _unpack(self, source: "BinaryIO") -> "dict[str, str]":
        """Returns the folder of each package."""
        folders = {}
        while line := source.readline():
            if self._node._settings.get("updates") == "settings":
                raise _Refused("the node was flashed to refuse code")
            name, length = json.loads(line)
            steps = name.split("/")
            path = folders[steps[0]] = self._path + "-" + steps[0]
            for step in steps:
                if not trial.exists(path):
                    os.mkdir(path)
                parent, path = path, path + "/" + step
            with open(path, "wb") as file:
                for block in self._blocks(source, length):
                    file.write(block)
            trial.settle(path)
            trial.settle(parent)
        return folders

    def _write_settings(self, changes: "dict[str, Any]", new_folders: "dict[str, str]") -> None:
        board = self._node._board
        gc.collect()
        with open(settings.FILE, "rb") as file:
            new = json.load(file)
        for name in ("updates", "lab", "folders"):
            if name in changes["set"] or name in changes["unset"]:
                raise _Refused("only a cable changes " + name)
        new.update(changes["set"])
        for name in changes["unset"]:
            new.pop(name, None)
        folders = new["folders"] = new.get("folders", {})
        folders.update(new_folders)
        if "app" not in new:
            folders.pop("sealapp", None)
        new["update"], new["new_code"] = self._path[len("updates/") :], bool(new_folders)
        if not trial.exists(name := counters.file_name(new["generation"])):
            board.save(name, counters.encode(0, 0))
        with open(_STAGED, "w") as text:
            json.dump(new, text)
        trial.settle(_STAGED)

    def _switch(self) -> None:
        node = self._node
        if node._backlog.held:
            node.sampler.postpone(node._board.now_ms() + _PAUSE_MS)
        elif not node._sender.notices:
            os.remove(self._path)  # only now, since a battery node may sleep before this
            trial.rename(_STAGED, trial.NEXT)
            print("update: restarting")
            node._link.close()
            trial.restart()

    def _blocks(self, source: "BinaryIO", length: int) -> "Iterator[bytes]":
        """Readings are taken meanwhile, since a chip's flash is slow."""
        node = self._node
        for at in range(0, length, _BLOCK_BYTES):
            if not at % _SECTOR_BYTES:
                node._board.service()
                node.sampler.poll(node._board.now_ms())
            yield source.read(min(length - at, _BLOCK_BYTES))

    def _give_up(self, error: Exception) -> None:
        self.close()
        gc.collect()
        from sealnode.update.went_back import failure

        cause = "%s: %s" % (type(error).__name__, error)
        if isinstance(error, _Refused):
            cause = str(error)
        elif isinstance(error, OSError) and error.errno in counters.FULL:
            cause = "the node's filesystem is full"
        print("update: refused:", cause)
        self._node._sender.notify(failure(self._id, cause.encode()))
        try:
            folder.sweep(self._node._settings)
        except OSError:
            pass
