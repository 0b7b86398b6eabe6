import re
from contextlib import closing
from functools import partial

import pytest

from sealmote.outputs.dashboard import snapshot
from sealmote.outputs.dashboard.causes import CAUSES
from sealmote.outputs.dashboard.pairing import paired
from sealmote.outputs.dashboard.tap import Heard
from sealmote.store import database, retention
from sealmote.store.history import MOST_POINTS, SPANS_S, history
from sealmote.store.status import Statuses, node_statuses
from sealmote.store.writer import Message, Setup
from support import ROOT

HOUR = 3600 * 10**6
NOW = 500_000 * HOUR


def store(observer, boot, seq, at, temperature, profile="sealed", node="attic"):
    writer = observer.store
    setup = Setup(profile, "mqtt", None, None, None, '{"runtime": "emulated"}')
    message = Message(at, seq, 1, False, 30, 53, None, None, None, None)
    writer.add_message(
        writer.boot(node, 1, boot, profile), setup, message, [(at, temperature, None, None)]
    )


def read(home, function, *arguments):
    with database.reading(home.store_file) as db:
        return function(db, *arguments)


@pytest.mark.parametrize("a_boot", [1, 7, 10_000])
def test_history_is_the_mean_of_each_step(home, observer, a_boot):
    taken = {n: NOW - 5 * HOUR * (2000 - n) for n in range(2001) if n % 11 and not 900 < n < 990}
    with observer.store.transaction():
        for n, at in taken.items():
            store(observer, *divmod(n, a_boot), at, n)
    for span in ("day", "week", "year"):
        found, steps = read(home, history, "attic", span, NOW), {}
        step = found["step_s"] * 10**6
        for n, at in taken.items():
            if at // step >= (NOW - SPANS_S[span] * 10**6) // step:
                steps.setdefault(at // step, []).append(n / 100)
        means = [sum(values) / len(values) for values in steps.values()]
        series = found["series"]["sealed"]
        assert series["temperature_c"] == pytest.approx(means, abs=0.001)
        assert len(means) <= MOST_POINTS
        assert set(series["humidity_pct"]) == {None}
        assert found["sources"] == [{"runtime": "emulated", "sensor": None}]


def test_a_day_is_sampled_round_the_clock(home, observer):
    midnight = NOW - NOW % (24 * HOUR) - 300 * 24 * HOUR
    with observer.store.transaction():
        for minute in range(1440):
            store(observer, 1, minute, midnight + minute * HOUR // 60, minute // 360 * 1000)
    assert read(home, history, "attic", "year", NOW)["series"]["sealed"]["temperature_c"] == (15,)


def test_unauthenticated_readings_are_a_series_apart(home, observer):
    store(observer, 1, 0, NOW, 2100)
    store(observer, 1, 0, NOW, 9900, "plain")
    series = read(home, history, "attic", "hour", NOW)["series"]
    values = {profile: each["temperature_c"] for profile, each in series.items()}
    assert values == {"sealed": (21,), "plain": (99,)}


def test_following_the_store_agrees_with_reading_it_afresh(home, observer):
    follower = Statuses()
    for n in range(60):
        store(observer, n // 4, 2 * (n % 4), NOW + 6 * n * HOUR, n)
        if n % 7 == 0:
            store(observer, n, 0, NOW + 6 * n * HOUR, n, "plain")
        if n % 20 == 19:
            with closing(database.open_for_writing(home.store_file)) as db:
                assert sum(retention.prune(db, 1, NOW + 6 * n * HOUR))
        if n % 9 < 3 or n == 59:
            assert read(home, follower.read) == read(home, node_statuses)
    status = read(home, follower.read)["attic"]
    assert (status.stored, status.lost) == (69, 45)


def test_a_large_home_is_paged_and_searched(home, observer):
    home.settings_file.write_text("".join(f"[nodes.n{n:02}]\n" for n in range(50)))
    for name, at in {"n07": NOW, "n48": NOW - HOUR}.items():
        home.add_node(name, {})
        store(observer, 1, 0, at, 2100, node=name)
    page = partial(read, home, snapshot.Snapshot(home).page)

    def names(find, number):
        return [node["node"] for node in page(find, number, "", NOW)["nodes"]]

    assert page("", 0, "", NOW)["states"] == {"reporting": 1, "silent": 1, "no key": 48}
    assert names("", 2) == names("", 99) == ["n48", "n49"]
    assert names("silent", 0) == names("48", 0) == ["n48"]


def test_a_replayed_frame_is_not_shown_with_the_reading(home, observer):
    store(observer, 1, 0, NOW, 2100)
    data = b"\x13" + bytes(52)
    frames = [(NOW + 90_000, data), (NOW + 2000, data), (NOW, data + b"?"), (NOW, b"")]
    heard = [Heard(at, "sealmote/attic/up", frame, len(frame)) for at, frame in frames]
    shown = read(home, paired, "attic", heard)
    assert [f["read"] and f["read"]["temperature_c"] for f in shown] == [None, 21, None, None]


def test_every_cause_has_words():
    sources = [*(ROOT / "host").rglob("*.py"), *(ROOT / "firmware").rglob("*.py")]
    raised = {c for path in sources for c in re.findall(r'Rejected\("(\w+)"', path.read_text())}
    assert "bad_tag" in raised
    assert raised <= set(CAUSES)
