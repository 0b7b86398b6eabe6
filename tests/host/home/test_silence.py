"""The log, `node list`, the dashboard and Home Assistant agree on who is silent."""

import pytest

from sealmote.home import overview, silence
from sealmote.home.liveness import Liveness
from sealmote.home.runtimes import Runtime
from sealmote.nodes import launch
from sealmote.outputs.dashboard.snapshot import Snapshot
from sealmote.outputs.home_assistant.devices import Devices
from sealmote.store import database
from sealmote.store.boots import BootName
from sealmote.support.clocks import stopwatch_us, wall_clock_us
from sealnode import node
from support.commands import output, report
from support.past import DAY, NOW, add_reading
from support.wired import WiredObserver


def store(home, clocks, ages_s):
    """The date is set back by a month before the last."""
    clocks.now, clocks.error = NOW - round(ages_s[0] * 1e6), 30 * DAY
    with WiredObserver(home) as observer:
        for seq, age_s in enumerate(ages_s):
            clocks.now = NOW - round(age_s * 1e6)
            clocks.error = 30 * DAY if age_s else 0
            with observer.store.transaction():
                add_reading(observer.store, wall_clock_us(), seq)


@pytest.mark.parametrize(
    ("settings", "launched_s", "ages_s", "limit_s"),
    [
        ({}, None, [30.4, 20.1, 10.3, 0], 45),
        ({}, None, [270, 180, 90.01, 0], 285),
        ({}, None, [90, 0], 285),
        ({}, 90, [0], 285),
        ({"interval_s": 3600}, None, [30, 20, 10, 0], 45),
        ({"interval_s": 60, "deep_sleep": True}, None, [0], 210),
        ({}, None, [1e7 + 20, 1e7 + 10, 1e7, 0], 45),
    ],
    ids=["usual", "slower", "two readings", "one reading", "faster", "asleep", "paused"],
)
def test_silence_follows_the_real_interval_everywhere(
    home, caplog, clocks, settings, launched_s, ages_s, limit_s
):
    home.add_node("attic", settings)
    if launched_s:
        launch.prepare(home, "attic", Runtime.CPYTHON, launch.Limits(launched_s))
    store(home, clocks, ages_s)
    log, devices = Liveness(home), Devices(home)
    log.check()
    devices.refresh()
    for later_s, is_silent in (limit_s - 1, False), (limit_s + 1, True):
        now = clocks.now = NOW + later_s * 10**6
        log.check()
        with database.reading(home.store_file) as db:
            state = Snapshot(home).page(db, "", 0, "", now)["chosen"]["state"]
        assert ("fell silent" in caplog.text) == is_silent
        assert (state == "silent") == is_silent
        assert overview.overview(home)["nodes"][0]["silent"] == is_silent
        assert devices.shown["attic"].is_available(stopwatch_us()) != is_silent


def test_node_list_says_silent_unless_the_node_is_revoked(home, clocks, monkeypatch):
    home.add_node("attic", {})
    store(home, clocks, [0])
    monkeypatch.undo()
    with database.for_upkeep(home.store_file) as db:  # as if it had stopped in 1970
        db.execute("UPDATE clock SET wall_at = 0, steady_ms = steady_ms + 1")
    (listed,) = report(home, "node", "list")["nodes"]
    assert (listed["state"], listed["silent"], listed["silent_after_s"]) == ("enrolled", True, 45)
    assert "silent" in output(home, "node", "list")
    home.revoke_node("attic")
    assert not overview.overview(home)["nodes"][0]["silent"]


def test_a_node_with_no_sensor_is_awaited_by_its_reports_of_health(home):
    home.add_node("attic", {})
    with WiredObserver(home) as observer:
        observer.store.describe(
            observer.store.boot(BootName("attic", 1, "sealed", 1)), '{"sensor":"missing"}'
        )
    assert silence.HEALTH_INTERVAL_S * 1000 == node._HEALTH_MS
    assert overview.overview(home)["nodes"][0]["silent_after_s"] == 195
