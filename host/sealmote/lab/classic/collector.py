"""The observer's network side: answers each lab node's keys, and gathers its messages."""

import asyncio
import json
import logging
import time
from collections.abc import Awaitable, Callable, Mapping
from contextlib import AsyncExitStack

import aiohttp

from sealnode.classic import wire

from ...home.settings import Settings
from ...net.http_limits import read_up_to
from ...net.mqtt import Broker, Connection
from ...observer.envelopes import mqtt_bytes
from ...support.errors import UserError
from ...support.watched import Watched
from .messages import LONGEST_BYTES
from .recorder import Recorder, Session
from .server import ANSWERS, REQUEST_BYTES

_log = logging.getLogger(__name__)
_CURVES = {length: curve for curve, length in wire.PUBLIC_BYTES.items()}
_RESCAN_S = 0.25
_POLL_S = 0.05  # of the testbed's server; ours holds a request until it has an answer
_RETRY_S = 0.5
_TIMEOUT_S = 10
_MOST_STALE_KEYS = 64
_BODY_FRAMING_BYTES = len('{"pubkey":""}') + len('{"key":""}')


class _Collector:
    def __init__(
        self,
        settings: Watched[Settings],
        recorder: Recorder,
        http: aiohttp.ClientSession,
        gateway: Callable[[], str],
    ) -> None:
        self._settings = settings
        self._recorder = recorder
        self._http = http
        self._gateway = gateway
        self._reachable = True

    async def follow(self, node: str) -> None:
        async with asyncio.TaskGroup() as tasks:
            tasks.create_task(self._repeat(self._answer_key, node))
            tasks.create_task(self._repeat(self._take_message, node))

    def _server(self) -> str:
        named = self._settings.value.classic
        return (
            f"{named.key_server}:{named.key_server_port}" if named.key_server else self._gateway()
        )

    async def _repeat(self, step: Callable[[str], Awaitable[bool]], node: str) -> None:
        while True:
            try:
                found = await step(node)
            except (aiohttp.ClientError, TimeoutError, UserError) as error:
                if self._reachable:
                    _log.warning("cannot reach the key server: %s; retrying", error or "no answer")
                self._reachable = False
                await asyncio.sleep(_RETRY_S)
            else:
                self._reachable = True
                if not found:
                    await asyncio.sleep(_POLL_S)

    async def _get(self, path: str, wait: bool) -> tuple[bytes | None, Mapping[str, str]]:
        url, headers = f"http://{self._server()}{path}", {"Prefer": "wait=1"} if wait else {}
        while True:
            async with self._http.get(url, headers=headers, allow_redirects=False) as response:
                body = await read_up_to(response.content, LONGEST_BYTES)
            if response.status == 200 or "Preference-Applied" not in response.headers:
                return body if response.status == 200 else None, response.headers

    async def _drain(self, owner: str) -> bytes | None:
        """Empties a queue, and gives the newest of what it held."""
        newest = None
        for _ in range(_MOST_STALE_KEYS):
            if (body := (await self._get(f"/getkey/{owner}", wait=False))[0]) is None:
                break
            newest = body
        return newest

    async def _answer_key(self, node: str) -> bool:
        """The node speaks first, so that no key of ours lies waiting for a cell that has ended."""
        theirs, ours = wire.ids(node)
        if self._recorder.take_doubt(node) and self._settings.value.classic.key_server:
            await self._drain(ours)
        body, _ = await self._get(f"/getkey/{theirs}", wait=True)
        if body is None:
            return False
        body = await self._drain(theirs) or body
        try:
            text = json.loads(body)["key"]
            peer = bytes.fromhex(text)
            curve = _CURVES[len(peer)]
            began_ns = time.perf_counter_ns()
            private, public = wire.keypair(curve)
            secret = wire.agree(curve, private, peer)
            key_us = (time.perf_counter_ns() - began_ns) // 1000
            if not text.isalnum():  # fromhex skips line breaks, which no header may hold
                raise ValueError
        except (ValueError, KeyError, TypeError, RecursionError):
            self._recorder.refuse(node, "invalid_key")
            return False
        sent_bytes = _BODY_FRAMING_BYTES + 4 * len(peer)
        self._recorder.add_session(node, Session(curve, secret, key_us, sent_bytes))
        async with self._http.post(
            f"http://{self._server()}/putkey/{ours}",
            json={"pubkey": public.hex()},
            headers={ANSWERS: text},
            allow_redirects=False,
        ) as response:
            response.raise_for_status()
        return True

    async def _take_message(self, node: str) -> bool:
        body, headers = await self._get(f"/getdata/{wire.ids(node)[1]}", wait=True)
        if body is None:
            return False
        head = headers.get(REQUEST_BYTES, "")
        known = head.isdecimal() and len(head) < 9
        self._recorder.put(node, body, "http", int(head) if known else None)
        return True


async def collect(
    settings: Watched[Settings],
    recorder: Recorder,
    broker: Broker,
    prefix: str,
    gateway: Callable[[], str],
) -> None:
    """Runs until it is cancelled. `gateway` gives the host:port of the home's own key server."""

    def deliver(node: str, body: bytes) -> None:
        recorder.put(node, body, "mqtt", mqtt_bytes(wire.topic(prefix, node), len(body)))

    async with AsyncExitStack() as stack:
        while True:  # subscribed before any key is answered, so that no first message is missed
            try:
                connection = Connection(broker, prefix, "classic", deliver, wire.TESTBED_TOPIC)
                await stack.enter_async_context(connection)
                break
            except UserError:  # the observer's main connection reports on the broker
                await asyncio.sleep(_RETRY_S)
        http = await stack.enter_async_context(
            aiohttp.ClientSession(
                connector=aiohttp.TCPConnector(limit=0),
                timeout=aiohttp.ClientTimeout(total=_TIMEOUT_S),
                auto_decompress=False,
                skip_auto_headers=["Accept-Encoding"],
            )
        )
        collector = _Collector(settings, recorder, http, gateway)
        followers: dict[str, asyncio.Task[None]] = {}
        async with asyncio.TaskGroup() as tasks:
            while True:
                nodes = settings.current().lab_nodes()
                for node in nodes - followers.keys():
                    followers[node] = tasks.create_task(collector.follow(node))
                for node in followers.keys() - nodes:
                    followers.pop(node).cancel()
                await asyncio.sleep(_RESCAN_S)
