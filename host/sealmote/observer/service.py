"""Runs an observer against a broker. One thread timestamps frames, and another does the work."""

import asyncio
import queue
import sqlite3
import threading
import time
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress

import sealcrypto
from sealnode import VERSION
from sealnode.protocol.frames import MAX_HYBRID_BYTES

from ..home.folder import Home
from ..net.mqtt import Broker, Connection
from ..store import database
from ..store.writer import Writer
from ..support.clocks import stopwatch_us, wall_clock_us
from .core import Arrival, Observer
from .upkeep import summarising

_QUEUE_FRAMES = 8192  # about 11 MB at most
_BATCH_FRAMES = 512
_IDLE_S = 0.2
_IDLE_WITH_APPS_S = 0.05  # an order waits this long, at most, to be noticed
# A commit writes several pages however few its frames, so a home in which many nodes speak each
# second commits only this often. Any other answers each frame at once.
_GATHER_S = 0.025
_BUSY_NODES = 50
_BUSY_READ_S = 0.004  # waking for each frame would be a third of all its work


class _Inbox:
    def __init__(self) -> None:
        self._queue: queue.SimpleQueue[Arrival] = queue.SimpleQueue()
        self.overflowed = 0
        self._gather_until = self._second_ends = 0.0
        self._speakers: set[str] = set()  # of this second
        self.is_busy = False

    def put(self, node: str, frame: bytes) -> None:
        if self._queue.qsize() >= _QUEUE_FRAMES:
            self.overflowed += 1
        else:  # the start of an oversized name or frame is enough to refuse it
            frame = frame[: MAX_HYBRID_BYTES + 1]
            self._queue.put(Arrival(node[:64], frame, wall_clock_us(), stopwatch_us()))

    def take(self, idle_s: float) -> list[Arrival]:
        if (early_s := self._gather_until - time.monotonic()) > 0:
            time.sleep(early_s)
        try:
            batch = [self._queue.get(timeout=idle_s)]
        except queue.Empty:
            return []
        batch += [self._queue.get() for _ in range(min(self._queue.qsize(), _BATCH_FRAMES - 1))]
        if (now := time.monotonic()) >= self._second_ends:
            self.is_busy = len(self._speakers) >= _BUSY_NODES
            self._speakers, self._second_ends = set(), now + 1
        if len(self._speakers) < _BUSY_NODES:
            self._speakers.update(arrival.node for arrival in batch)
        if self.is_busy and len(batch) < _BATCH_FRAMES:
            self._gather_until = now + _GATHER_S
        return batch


def _work(observer: Observer, inbox: _Inbox, connection: Connection, stop: threading.Event) -> None:
    counted = 0
    while not stop.is_set():
        if overflowed := inbox.overflowed - counted:
            observer.reject("", "overloaded", overflowed)
            counted += overflowed
        observer.handle(
            inbox.take(_IDLE_WITH_APPS_S if observer.store.apps.any_runs() else _IDLE_S)
        )
        connection.read_every(_BUSY_READ_S if inbox.is_busy else 0)
    observer.handle([], last=True)


@asynccontextmanager
async def observing(
    home: Home, prefix: str, broker: Broker, prepare: Callable[[Writer], None] | None = None
) -> AsyncIterator[tuple[Observer, Connection, asyncio.Task[None]]]:
    """The task is its worker, which ends early only if it fails. The caller holds the lock."""
    sealcrypto.selftest()  # which also keeps OpenSSL's start-up out of the first timings
    inbox, stop = _Inbox(), threading.Event()
    with database.explained(home.store_file):
        store = Writer(
            home.store_file, wall_clock_us(), VERSION, sealcrypto.BACKEND, broker.description
        )
        try:
            if prepare:
                with store.transaction():
                    prepare(store)
            async with summarising(home), Connection(broker, prefix, "up", inbox.put) as connection:
                observer = Observer(home, store, prefix, connection.publish_all)
                work = asyncio.to_thread(_work, observer, inbox, connection, stop)
                worker = asyncio.create_task(work)
                try:
                    yield observer, connection, worker
                finally:
                    stop.set()
                    await worker
        finally:
            with suppress(sqlite3.DatabaseError):  # the run then stays marked as cut short
                store.close(wall_clock_us())
