"""The real observer and store, on a computer that can be killed at the worst moments."""

import sqlite3

from sealmote.observer.core import Arrival, Observer
from sealmote.store import database, summaries
from sealmote.store.writer import Writer
from sealmote.support.clocks import wall_clock_us

_GATHER = 50_000
_IDLE = 1_000_000


class _Killed(BaseException):
    pass


class Host:
    """`dies` is None, "before the commit" or "before the ACKs"."""

    def __init__(self, world):
        self._world, self._store_file = world, world.home.store_file
        self._observer, self._inbox = None, []
        self.dies, self.disk_is_full = None, False

    def start(self):
        self.dies = None
        if self._observer:
            return
        store = Writer(self._store_file, wall_clock_us(), "simulated", "openssl", "none")
        flush = store._flush

        def flush_and_fail():
            flush()
            if store._db.in_transaction and self.dies == "before the commit":
                raise _Killed
            if store._db.in_transaction and self.disk_is_full:
                raise sqlite3.OperationalError("database or disk is full")

        store._flush = flush_and_fail
        self._observer = Observer(self._world.home, store, "sealmote", self._send)

    def idle(self):
        """As `serve` does between frames, which is when it prompts."""
        self._world.timeline.after(_IDLE, self.idle)
        if not self._inbox:
            self._handle()

    def stop(self):
        if self._observer:
            self._observer.store.close(wall_clock_us())
        self._observer = None

    def kill(self):
        if self._observer:
            self._observer.store._db.close()
        self._observer = None

    def summarise(self):
        if self._observer:
            with database.for_upkeep(self._store_file) as db:
                summaries.catch_up(db)

    def hear(self, node, frame):
        if self._observer:
            if not self._inbox:
                self._world.timeline.after(_GATHER, self._handle)
            self._inbox.append(Arrival.now(node, frame))

    def _handle(self):
        batch, self._inbox = self._inbox, []
        try:
            if self._observer:
                self._observer.handle(batch)
        except _Killed:
            self.kill()

    def _send(self, replies):
        if self.dies == "before the ACKs":
            raise _Killed
        for node, frame in replies:
            self._world.network.down(node, frame)
