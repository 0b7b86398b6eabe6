"""Bounds what one HTTP connection, and all of them together, can cost a server.

aiohttp waits for ever for a request's head, takes 256 KB of headers, and queues pipelined requests.
"""

import asyncio
import logging
import socket
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from functools import partial
from typing import cast

from aiohttp import StreamReader, web
from aiohttp.http import HttpProcessingError
from aiohttp.typedefs import Handler

REQUEST_BYTES = 8192  # head and body; the longest body, a classic message, has 4,096
HEAD_WAIT_S = 10
_REFUSAL_S = 0.5  # in which an oversized request may be told so
_IDLE_CONNECTION_S = 300


class Admission:
    """When all places are taken, the oldest connection that was never served makes room."""

    def __init__(self, places: int) -> None:
        self._places = places
        # Ordered sets: by arrival, and by the latest answer.
        self._strangers: dict[Client, None] = {}
        self._served: dict[Client, None] = {}

    def enter(self, client: "Client") -> None:
        if len(self._strangers) + len(self._served) >= self._places:
            # A quarter is left to newcomers, so that those who were served cannot lock them out.
            crowd = self._strangers if 4 * len(self._strangers) >= self._places else self._served
            next(iter(crowd)).drop()
        self._strangers[client] = None

    def favour(self, client: "Client") -> None:
        self.leave(client)
        self._served[client] = None

    def leave(self, client: "Client") -> None:
        self._strangers.pop(client, None)
        self._served.pop(client, None)


class Client(asyncio.Protocol):
    """Stands between a socket and aiohttp, and lets through one bounded request at a time."""

    def __init__(self, admission: Admission, make_http: Callable[[], asyncio.Protocol]) -> None:
        self._admission = admission
        self._http = make_http()
        self._received = 0  # bytes since the last response
        self._deadline: asyncio.TimerHandle | None = None

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._transport = cast(asyncio.Transport, transport)
        self._admission.enter(self)
        self._drop_after(HEAD_WAIT_S)
        self._http.connection_made(transport)

    def connection_lost(self, exc: Exception | None) -> None:
        self._admission.leave(self)
        self._drop_after(None)
        self._http.connection_lost(exc)

    def data_received(self, data: bytes) -> None:
        if self._is_oversized():
            return
        if not self._received and not self._deadline:
            self._drop_after(HEAD_WAIT_S)
        room = REQUEST_BYTES - self._received
        self._received += len(data)
        if self._is_oversized():
            self._transport.pause_reading()
            self._drop_after(_REFUSAL_S)
        self._http.data_received(data[:room])

    def pause_writing(self) -> None:
        self.drop()  # it asks, and does not read the answers

    def begin_request(self) -> bool:
        """False for one that was sent before the last was answered, which no node does."""
        if not self._is_oversized():
            self._drop_after(None)  # the handlers limit the wait for a body
        return self._received > 0

    def end_request(self, *, served: bool) -> None:
        if not self._is_oversized():
            self._received = 0
        if served and not self._transport.is_closing():
            self._admission.favour(self)

    def drop(self) -> None:
        self._admission.leave(self)
        self._transport.abort()

    def _is_oversized(self) -> bool:
        return self._received > REQUEST_BYTES

    def _drop_after(self, wait_s: float | None) -> None:
        if self._deadline:
            self._deadline.cancel()
        loop = asyncio.get_running_loop()
        self._deadline = None if wait_s is None else loop.call_later(wait_s, self.drop)


class Browser(Client):
    """Its answers are too long for a socket's buffer, so writing them may wait."""

    def pause_writing(self) -> None:
        self._http.pause_writing()

    def resume_writing(self) -> None:
        self._http.resume_writing()

    def drop(self) -> None:
        """A file that is being sent must fail first, or asyncio goes on watching its socket."""
        self._admission.leave(self)
        with suppress(OSError):
            self._transport.get_extra_info("socket").shutdown(socket.SHUT_RDWR)
        asyncio.get_running_loop().call_later(_REFUSAL_S, self._transport.abort)


@asynccontextmanager
async def admitting(
    app: web.Application, sock: socket.socket, places: int, kind: type[Client], header_bytes: int
) -> AsyncIterator[None]:
    """Serves `app` to at most `places` connections."""
    logging.getLogger("aiohttp.server").addFilter(_is_our_fault)
    app.middlewares.insert(0, _one_request_at_a_time)
    runner = web.AppRunner(
        app,
        access_log=None,
        handler_cancellation=True,
        auto_decompress=False,
        lingering_time=0,
        shutdown_timeout=0.2,
        keepalive_timeout=_IDLE_CONNECTION_S,
        max_line_size=header_bytes,
        max_field_size=header_bytes,
    )
    await runner.setup()
    assert runner.server
    admit = partial(kind, Admission(places), runner.server)
    listener = await asyncio.get_running_loop().create_server(admit, sock=sock, backlog=places // 4)
    try:
        yield
    finally:
        listener.close()
        await runner.cleanup()


async def read_up_to(content: StreamReader, most_bytes: int) -> bytes:
    """The whole body. One that is too long is cut one byte past the limit."""
    try:
        return await content.readexactly(most_bytes + 1)
    except asyncio.IncompleteReadError as whole:
        return whole.partial


def _is_our_fault(record: logging.LogRecord) -> bool:
    """aiohttp logs each malformed request, which could fill a log, or put a password in it."""
    return not (record.exc_info and isinstance(record.exc_info[1], HttpProcessingError))


@web.middleware
async def _one_request_at_a_time(request: web.Request, handler: Handler) -> web.StreamResponse:
    client = request.transport.get_protocol() if request.transport else None
    if not isinstance(client, Client):  # it has hung up
        raise web.HTTPBadRequest
    if not client.begin_request():
        client.drop()
        raise web.HTTPBadRequest
    served = False
    try:
        response = await handler(request)
        served = response.status == 200
        return response
    finally:
        client.end_request(served=served)
