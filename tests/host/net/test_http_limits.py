"""What a stranger's HTTP connections can hold at the gateway."""

import asyncio
import socket
from contextlib import asynccontextmanager, suppress

import pytest
from aiohttp import web

from sealmote.net import gateway, http_limits
from sealmote.net.broker import own_broker
from sealnode.links.http import request_head

PLACES = 16
PING = b"GET /ping/1 HTTP/1.1\r\nHost: gateway\r\n\r\n"
UNANSWERED = request_head("attic", "gateway", 30) + b"\x13" * 30


@pytest.fixture(autouse=True)
def _only_the_limit_under_test_ends_a_connection(monkeypatch):
    monkeypatch.setattr(gateway, "_MOST_CONNECTIONS", PLACES)
    monkeypatch.setattr(gateway, "_BODY_WAIT_S", 3600)
    monkeypatch.setattr(http_limits, "HEAD_WAIT_S", 3600)


class Caller:
    def __init__(self, reader, writer):
        self.reader, self.writer = reader, writer

    async def ping(self):
        self.writer.write(PING)
        return (await self.reader.readuntil(b"\r\n\r\n")).startswith(b"HTTP/1.1 200")

    async def heard_until_cut_off(self):
        heard = b""
        with suppress(ConnectionError):
            while part := await asyncio.wait_for(self.reader.read(4096), 20):
                heard += part
        return heard


@asynccontextmanager
async def serving():
    async def pong(_request):
        return web.Response()

    async def call(sent=b""):
        callers.append(Caller(*await asyncio.open_connection(*sock.getsockname())))
        callers[-1].writer.write(sent)
        return callers[-1]

    callers, sock = [], socket.create_server(("127.0.0.1", 0))
    async with (
        own_broker("127.0.0.1", 0) as broker,
        gateway.Gateway(broker, "home").serving(sock, pong),
    ):
        try:
            yield call
        finally:
            for caller in callers:
                caller.writer.close()


def heard_after(sent, *, served_first=False):
    async def scenario():
        async with serving() as call:
            caller = await call()
            assert not served_first or await caller.ping()
            caller.writer.write(sent)
            heard = await caller.heard_until_cut_off()
            assert await (await call()).ping()
            return heard

    return asyncio.run(scenario())


@pytest.mark.parametrize(("sent", "again"), [(b"", False), (PING[:-2], False), (PING[:-2], True)])
def test_a_stalled_head_is_cut_off(monkeypatch, sent, again):
    monkeypatch.setattr(http_limits, "HEAD_WAIT_S", 0.5)
    assert heard_after(sent, served_first=again) == b""


def test_a_stalled_body_gets_408(monkeypatch):
    monkeypatch.setattr(gateway, "_BODY_WAIT_S", 0.01)
    assert heard_after(UNANSWERED[:-1]).startswith(b"HTTP/1.1 408")


def test_a_head_of_many_lawful_lines_is_cut_off():
    lines = b"".join(b"X-%d: %s\r\n" % (n, b"x" * 1000) for n in range(9))
    assert heard_after(PING[:-2] + lines + b"\r\n") == b""


def test_bytes_that_follow_a_waiting_request_are_not_gathered():
    assert heard_after(UNANSWERED * 1000) == b""


def test_only_the_first_of_pipelined_requests_is_served():
    assert heard_after(PING * 20).count(b"200 OK") == 1


def test_a_kept_connection_outlasts_the_limits_of_one_request(monkeypatch):
    monkeypatch.setattr(http_limits, "HEAD_WAIT_S", 0.5)

    async def scenario():
        async with serving() as call:
            node = await call()
            for _ in range(2 * http_limits.REQUEST_BYTES // len(PING)):
                assert await node.ping()
            await (await call()).heard_until_cut_off()
            assert await node.ping()

    asyncio.run(scenario())


@pytest.mark.parametrize("sent", [b"", PING[:-2], UNANSWERED[:-1], UNANSWERED])
def test_strangers_displace_each_other_and_not_a_node(sent):
    async def scenario():
        async with serving() as call:
            node = await call()
            assert await node.ping()
            strangers = [await call(sent) for _ in range(3 * PLACES)]
            for stranger in strangers[: 2 * PLACES]:
                assert await stranger.heard_until_cut_off() == b""
            assert await node.ping()
            assert await (await call()).ping()

    asyncio.run(scenario())


def test_those_who_were_served_cannot_lock_newcomers_out():
    async def scenario():
        async with serving() as call:
            for _ in range(PLACES):
                assert await (await call()).ping()
            for newcomer in [await call() for _ in range(PLACES // 4)]:
                assert await newcomer.ping()

    asyncio.run(scenario())
