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
from sealnode.protocol.frames import MAX_DATA_BYTES

from ..home.folder import Home
from ..net.mqtt import Broker, Connection
from ..store import database
from ..store.writer import Writer
from ..support.clocks import wall_clock_us
from .core import Arrival, Observer

_QUEUE_FRAMES = 8192  # about 11 MB at most
_BATCH_FRAMES = 128
_IDLE_S = 0.2
# A commit costs as much as several frames do, so a busy observer lets frames gather for this long.
# One that takes fewer than _BUSY_FRAMES at a time answers each at once.
_GATHER_S = 0.01
_BUSY_FRAMES = 4


class _Inbox:
    def __init__(self) -> None:
        self._queue: queue.SimpleQueue[Arrival] = queue.SimpleQueue()
        self.overflowed = 0
        self._gather_until = 0.0

    def put(self, node: str, frame: bytes) -> None:
        if self._queue.qsize() >= _QUEUE_FRAMES:
            self.overflowed += 1
        else:  # the start of an oversized name or frame is enough to refuse it
            self._queue.put(Arrival.now(node[:64], frame[: MAX_DATA_BYTES + 1]))

    def take(self) -> list[Arrival]:
        if (early_s := self._gather_until - time.monotonic()) > 0:
            time.sleep(early_s)
        batch = []
        with suppress(queue.Empty):
            batch.append(self._queue.get(timeout=_IDLE_S))
            while len(batch) < _BATCH_FRAMES:
                batch.append(self._queue.get_nowait())
        if _BUSY_FRAMES <= len(batch) < _BATCH_FRAMES:
            self._gather_until = time.monotonic() + _GATHER_S
        return batch


def _work(observer: Observer, inbox: _Inbox, stop: threading.Event) -> None:
    counted = 0
    while not stop.is_set():
        if overflowed := inbox.overflowed - counted:
            observer.reject("", "overloaded", overflowed)
            counted += overflowed
        observer.handle(inbox.take())
    observer.handle([], last=True)


@asynccontextmanager
async def observing(
    home: Home, prefix: str, broker: Broker, prepare: Callable[[Writer], None] | None = None
) -> AsyncIterator[tuple[Observer, asyncio.Task[None]]]:
    """Yields it and its worker, which ends early only if it fails. The caller holds the lock."""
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
            async with Connection(broker, prefix, "up", inbox.put) as connection:
                observer = Observer(home, store, prefix, connection.publish)
                worker = asyncio.create_task(asyncio.to_thread(_work, observer, inbox, stop))
                try:
                    yield observer, worker
                finally:
                    stop.set()
                    await worker
        finally:
            with suppress(sqlite3.DatabaseError):  # the run then stays marked as cut short
                store.close(wall_clock_us())
