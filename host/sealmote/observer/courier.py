"""Carries waiting updates down on ACKs, and clears up after those that have ended."""

import logging
import struct
from contextlib import suppress

from sealnode.protocol import frames, records
from sealnode.protocol.receiver import Delivery
from sealnode.update import fields

from ..home.folder import Home
from ..home.keys import Key, KeyFile
from ..home.update_queue import Waiting
from ..store.installs import Install
from ..store.values import fault_lines
from ..store.writer import Writer
from ..support.errors import UserError
from ..support.watched import Watched
from .roster import Peer

_log = logging.getLogger(__name__)
_PROGRESS = struct.Struct(fields.PROGRESS)
_PIECE = struct.Struct(fields.PIECE)
_STORED_BYTES, _ORDER_BYTES = 7, 21  # the most that the rest of an ACK has
_PIECE_BYTES = frames.MAX_OTHER_BYTES - frames.HEADER_BYTES - frames.TAG_BYTES - 2 - _PIECE.size


class Courier:
    def __init__(self, home: Home, store: Writer) -> None:
        self._home, self._store = home, store
        self._awaited = Watched[set[str]](home.updates.folder, home.updates.names, set())
        self._to_conclude: set[str] = set()

    def refresh(self) -> None:
        self._awaited.refresh()
        self.conclude()

    def answer(self, called: str, peer: Peer, key: Key, delivery: Delivery) -> bytes:
        """Stores what a sealed DATA says of updates, and returns the record for its ACK."""
        found, node = delivery.contents.records, peer.name
        if records.ABOUT in found:
            self._note_install(called, peer, key, found.get(records.INSTALLED, b"\0"))
        progress = found.get(records.PROGRESS, b"")
        if node not in self._awaited.value:
            return b""
        update_id, received, has_failed = b"", 0, False
        if len(progress) >= _PROGRESS.size:
            update_id, received, has_failed = _PROGRESS.unpack_from(progress)
        room = _PIECE_BYTES - _STORED_BYTES * bool(delivery.contents.readings)
        room -= _ORDER_BYTES * bool(delivery.session.app)
        waiting, piece = self._home.updates.read(node, received, room)
        if not waiting:
            return b""
        if update_id == waiting.id:
            self._note_progress(node, update_id, received, progress if has_failed else None)
        install = self._store.installs.of(node)
        if _has_ended(waiting, install):
            self._to_conclude.add(node)
        elif install.trial_mark or install.mark == b"":
            pass
        elif delivery.session.trial or (peer.plain and self._store.trials.occupy(node)):
            pass  # an experiment must not be disturbed
        elif update_id == waiting.id:
            return records.pack(records.UPDATE, _PIECE.pack(waiting.id, received) + piece)
        else:
            offer = waiting.id, fields.IS_OFFER, waiting.length, waiting.digest
            return records.pack(records.UPDATE, struct.pack(fields.OFFER, *offer))
        return b""

    def conclude(self) -> None:
        """Outside a transaction. It waits for no command, and tries again at the next call."""
        if self._to_conclude:
            with suppress(UserError, OSError), self._home.editing(wait_s=0):
                for node in list(self._to_conclude):
                    with suppress(UserError):  # its key file is damaged, which the roster logs
                        self._clear_up(node, self._store.installs.of(node))
                    self._to_conclude.remove(node)

    def _note_install(self, called: str, peer: Peer, key: Key, record: bytes) -> None:
        if record[:1] == b"\1":
            self._store.installs.note(peer.name, trial_mark=record[1:])
            return
        self._store.installs.note(
            peer.name, mark=record[1:], key_id=key.id, called=called, trial_mark=None
        )
        if len(peer.receivers) > 1 or peer.earlier_names:
            self._to_conclude.add(peer.name)

    def _note_progress(
        self, node: str, update_id: bytes, received: int, failure: bytes | None
    ) -> None:
        said: dict[str, object] = {"update_id": update_id, "received_bytes": received}
        earlier = self._store.installs.of(node)
        if failure:
            said["cause"] = " ".join(fault_lines(failure[_PROGRESS.size :]))
            said["trial_mark"] = None
            _log.warning("%s went back from its update: %s", node, said["cause"])
        elif earlier.update_id != update_id:
            said["cause"] = None
        self._store.installs.note(node, **said)

    def _clear_up(self, node: str, install: Install) -> None:
        home = self._home
        key_file, waiting = home.key_file(node), home.updates.waiting(node)
        held = next((key for key in key_file.keys if key.id == install.key_id), None)
        has_ended = waiting and _has_ended(waiting, install)
        if held:
            unwanted = waiting.generation if waiting and has_ended else None
            later = (k for k in key_file.keys if held.generation < k.generation != unwanted)
            if (keys := (held, *later)) != key_file.keys:
                KeyFile(key_file.generation, keys).save(home.key_path(node))
        if install.called == node:
            home.settle_name(node)
        if has_ended:
            home.updates.erase(node)
            if waiting and install.mark == waiting.mark:
                _log.info("%s runs its update", node)


def _has_ended(waiting: Waiting, install: Install) -> bool:
    has_failed = install.update_id == waiting.id and install.cause is not None
    return has_failed or install.mark == waiting.mark
