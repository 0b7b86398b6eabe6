"""What is posted, to a real server on loopback."""

import asyncio
import json
import re

import pytest
from aiohttp import web
from aiohttp.test_utils import RawTestServer

from sealmote.home.liveness import Event, HostState, Liveness
from sealmote.outputs import alerts
from support.commands import refusal
from support.home_assistant import deliver, describe
from support.workbench import edit


class Watch:
    def __init__(self, home, clocks):
        self.host, self._clocks, self._events = HostState(), clocks, []
        self._liveness = Liveness(home, lambda: self.host, self._events.append)

    def after(self, seconds):
        self._clocks.now += seconds * 10**6
        self._events.clear()
        self._liveness.check()
        return [(event.kind, len(event.nodes)) for event in self._events]


@pytest.fixture
def watch(home, clocks):
    return Watch(home, clocks)


@pytest.fixture
def nodes(watch, observer):
    made = [observer.enrol(f"n{number}") for number in range(30)]
    for node in made:
        deliver(observer, node)
    assert watch.after(0) == []
    return made


def test_silence_return_and_a_sensor(watch, observer, nodes):
    assert watch.after(50) == [("silent", 30)]
    assert watch.after(50) == []
    deliver(observer, nodes[0])
    assert watch.after(1) == [("returned", 1)]
    describe(nodes[0], sensor="missing")
    observer.settle(nodes[0])
    assert watch.after(1) == [("sensor_failed", 1)]
    describe(nodes[0], sensor="bme280")
    deliver(observer, nodes[0])
    assert watch.after(1) == [("sensor_back", 1)]


@pytest.mark.parametrize(
    ("fault", "events"),
    [
        (HostState(has_broker=False), ["broker_lost", "broker_back"]),
        (HostState(store_fault="disk is full"), ["store_failed", "store_back"]),
    ],
)
def test_a_fault_of_the_home_is_one_alert_and_blames_no_node(watch, observer, nodes, fault, events):
    watch.host = fault
    assert [event for _ in range(20) for event in watch.after(10)] == [(events[0], 0)]
    watch.host = HostState()
    assert watch.after(10) == [(events[1], 0)]
    for node in nodes[1:]:
        watch.after(1)
        deliver(observer, node)
    assert watch.after(17) == [("silent", 1)]


def test_they_are_retried_in_order_and_the_address_stays_out_of_the_log(home, monkeypatch, caplog):
    monkeypatch.setattr(alerts, "_FIRST_PAUSE_S", 0.01)
    statuses, posts = [500, 500, 302, 200, 200], []

    async def answer(request):
        posts.append((request.headers["Authorization"], await request.json()))
        return web.Response(status=statuses.pop(0), headers={"Location": "/elsewhere"})

    async def run():
        async with RawTestServer(answer, host="127.0.0.1") as server, asyncio.timeout(20):
            edit(home, "alerts", url=None)
            url = f"http://127.0.0.1:{server.port}/secret-topic"
            home.secrets_file.write_text(f'alerts_url = "{url}"\nalerts_token = "tk_1"')
            async with alerts.alerting(home) as tell:
                for kind in "broker_lost", "broker_back":
                    tell(Event(kind, 'a "text"', {}))
                while statuses:
                    await asyncio.sleep(0.01)

    asyncio.run(run())
    assert [body["event"] for _, body in posts] == ["broker_lost"] * 4 + ["broker_back"]
    assert len({json.dumps(body) for _, body in posts}) == 2
    assert (posts[0][0], posts[0][1]["message"]) == ("Bearer tk_1", 'a "text"')
    assert len(caplog.messages) == 2
    assert "secret-topic" not in caplog.text


@pytest.mark.parametrize("url", ["ntfy.example/secret", "https://me:secret@host/", None])
def test_a_bad_address_is_refused_and_not_shown(home, url):
    edit(home, "alerts", url=url)
    assert not re.search(r"secret\b", refusal(home, "serve"))
