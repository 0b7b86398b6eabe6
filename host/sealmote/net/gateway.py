"""Turns an HTTP POST into an MQTT publish, and answers with the reply. It holds no key."""

import asyncio
import socket
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

from aiohttp import web
from aiohttp.typedefs import Handler

from sealnode.protocol import frames

from ..home.settings import NODE_NAME
from ..support.listening import raise_file_limit
from .http_limits import Client, admitting, read_up_to
from .mqtt import Broker, Connection

_BODY_WAIT_S = 10
# A node keeps its request open for a WELCOME, and sends the same HELLO again after a 504. It hangs
# up by itself when an ACK is late.
_REPLY_WAIT_S = {frames.HELLO: 3, frames.DATA: 30}
_MOST_CONNECTIONS = 4096
_LONGEST_HEADER_BYTES = 1024


class Gateway:
    def __init__(self, broker: Broker, prefix: str) -> None:
        self._loop = asyncio.get_running_loop()
        self._connection = Connection(broker, prefix, "down", self._on_reply)
        self._waiting: dict[tuple[str, bytes], set[asyncio.Future[bytes]]] = {}

    @asynccontextmanager
    async def serving(
        self, sock: socket.socket, other_protocol: Handler | None = None
    ) -> AsyncIterator[None]:
        """`other_protocol` answers for every path of the form /ACTION/ID."""
        app = web.Application()
        app.router.add_post(f"/v1/nodes/{{node:{NODE_NAME.pattern}}}", self._post)
        if other_protocol:
            app.router.add_route("*", "/{action}/{id:[A-Za-z0-9_-]{1,64}}", other_protocol)
        app.on_response_prepare.append(_trim_headers)
        most = min(_MOST_CONNECTIONS, raise_file_limit() // 2)
        async with self._connection, admitting(app, sock, most, Client, _LONGEST_HEADER_BYTES):
            yield

    async def _post(self, request: web.Request) -> web.Response:
        node = request.match_info["node"]
        try:
            async with asyncio.timeout(_BODY_WAIT_S):
                frame = await read_up_to(request.content, frames.MAX_HYBRID_BYTES)
        except TimeoutError:
            return _refusal(408)
        if status := _fault(frame):
            # Junk goes on too, cut short, because the observer is where refusals are counted.
            self._connection.publish(node, frame)
            return _refusal(status)

        awaited, reply = (node, frames.reply_header(frame)), self._loop.create_future()
        self._waiting.setdefault(awaited, set()).add(reply)
        try:
            self._connection.publish(node, frame)
            return web.Response(body=await asyncio.wait_for(reply, _REPLY_WAIT_S[frame[0]]))
        except TimeoutError:
            return web.Response(status=504, body=b"")
        finally:
            self._waiting[awaited].remove(reply)
            if not self._waiting[awaited]:
                del self._waiting[awaited]

    def _on_reply(self, node: str, frame: bytes) -> None:
        # Anyone can send replies that nobody awaits, and those never reach the loop.
        awaited = (node, frame[: frames.HEADER_BYTES]) in self._waiting
        if awaited:
            with suppress(frames.Rejected):  # as too long
                frames.parse(frame)
                self._loop.call_soon_threadsafe(self._answer, node, frame)

    def _answer(self, node: str, frame: bytes) -> None:
        for reply in self._waiting.get((node, frame[: frames.HEADER_BYTES]), ()):
            if not reply.done():
                reply.set_result(frame)


def _fault(frame: bytes) -> int | None:
    """The status for what no node would send."""
    try:
        return None if frames.parse(frame)[0] in _REPLY_WAIT_S else 400
    except frames.Rejected as rejection:
        return 413 if rejection.args[0] == "oversized" else 400


def _refusal(status: int) -> web.Response:
    response = web.Response(status=status, body=b"")
    response.force_close()
    return response


async def _trim_headers(_request: web.Request, response: web.StreamResponse) -> None:
    """A node pays for every byte, and reads none of these."""
    for header in ("Date", "Server"):
        response.headers.pop(header, None)
    if response.content_type != "application/json":
        response.headers.pop("Content-Type", None)
