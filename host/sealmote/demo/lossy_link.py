"""A TCP proxy on loopback that stands for a bad network between a node and its host."""

import asyncio
import random
import time
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from typing import NamedTuple

_LOOPBACK = "127.0.0.1"
_CHUNK_BYTES = 16_384
_HELD_CHUNKS = 64  # each way on each connection; beyond that, the sender has to wait


class Passage(NamedTuple):
    """One chunk's way through. Times are microseconds since 1970."""

    upward: bool
    arrived_at: int
    left_at: int


class _Held(NamedTuple):
    chunk: bytes  # empty at the end of the stream
    arrived_at: int
    due: float  # by time.monotonic


class LossyLink:
    """Set `up_s` (towards the host), `down_s` and `loss` at any time. Bytes stay in order.

    `loss` is the share of chunks that never arrive. TCP leaves no hole in a stream, so a lost
    chunk takes its connection with it.
    """

    def __init__(
        self,
        host_port: int,
        up_s: float = 0,
        down_s: float = 0,
        watch: Callable[[Passage], object] | None = None,
        chance: random.Random | None = None,
    ) -> None:
        self.up_s, self.down_s = up_s, down_s
        self.loss = 0.0
        self._chance = chance or random.Random()
        self._out = False
        self._host_port = host_port
        self._watch = watch
        self._connections: set[asyncio.Task[None]] = set()

    @asynccontextmanager
    async def serving(self, port: int = 0) -> AsyncIterator[int]:
        """Yields the port that nodes dial. Leaving cuts every connection."""
        server = await asyncio.start_server(self._accept, _LOOPBACK, port)
        try:
            yield server.sockets[0].getsockname()[1]
        finally:
            server.close()
            for connection in self._connections:
                connection.cancel()
            await asyncio.gather(*self._connections, return_exceptions=True)

    def set_outage(self, out: bool) -> None:
        """An outage cuts every connection, with what is on its way, and each new one."""
        self._out = out
        for connection in self._connections if out else ():
            connection.cancel()

    def _accept(self, from_node: asyncio.StreamReader, to_node: asyncio.StreamWriter) -> None:
        if self._out:
            to_node.close()
            return
        connection = asyncio.create_task(self._connect(from_node, to_node))
        self._connections.add(connection)
        connection.add_done_callback(self._connections.discard)
        connection.add_done_callback(lambda _: to_node.close())

    async def _connect(
        self, from_node: asyncio.StreamReader, to_node: asyncio.StreamWriter
    ) -> None:
        try:
            from_host, to_host = await asyncio.open_connection(_LOOPBACK, self._host_port)
        except OSError:
            return
        try:
            async with asyncio.TaskGroup() as tasks:
                for upward, source, sink in (True, from_node, to_host), (False, from_host, to_node):
                    held: asyncio.Queue[_Held] = asyncio.Queue(_HELD_CHUNKS)
                    tasks.create_task(self._take(upward, source, held))
                    tasks.create_task(self._release(upward, held, sink))
        except* OSError:
            pass  # one end has gone, and closing tells the other
        finally:
            to_host.close()

    async def _take(
        self, upward: bool, source: asyncio.StreamReader, held: asyncio.Queue[_Held]
    ) -> None:
        while True:
            chunk = await source.read(_CHUNK_BYTES)
            delay_s = self.up_s if upward else self.down_s
            await held.put(_Held(chunk, time.time_ns() // 1000, time.monotonic() + delay_s))
            if not chunk:
                return

    async def _release(
        self, upward: bool, held: asyncio.Queue[_Held], sink: asyncio.StreamWriter
    ) -> None:
        while True:
            chunk, arrived_at, due = await held.get()
            await asyncio.sleep(due - time.monotonic())
            if not chunk:
                sink.write_eof()
                return
            if self._chance.random() < self.loss:
                raise ConnectionResetError
            left_at = time.time_ns() // 1000
            sink.write(chunk)
            if self._watch:
                self._watch(Passage(upward, arrived_at, left_at))
            await sink.drain()
