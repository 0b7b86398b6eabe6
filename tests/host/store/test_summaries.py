"""Charts, counts and spans of time are the same before and after the summaries catch up."""

import random
from statistics import fmean

import pytest

from sealmote.store import database, retention, rows, summaries, tail
from sealmote.store.history import MOST_POINTS, SPANS_S, history
from sealmote.store.status import node_statuses
from sealmote.store.writer import Timings
from support.past import DAY, HOUR, NOW, add_reading

MINUTE = HOUR // 60


class Past:
    def __init__(self, home, clocks, observer):
        self.path, self.clocks, self.writer = home.store_file, clocks, observer.store
        self.writer._db.execute("PRAGMA synchronous = OFF")

    def store(self, at, seq, temperature, error=0, **boot):
        self.clocks.now = at
        with self.writer.transaction():
            return add_reading(self.writer, at + error, seq, (temperature, None, None), **boot)

    def catch_up(self):
        with database.for_upkeep(self.path) as db:
            summaries.catch_up(db)
            assert tail.cursor(db) == tail.end(db)

    def read(self, function, *arguments):
        with database.reading(self.path) as db:
            return function(db, *arguments)

    def chart(self, span):
        return self.read(history, "attic", span, self.clocks.now)


@pytest.fixture
def past(home, clocks, observer):
    return Past(home, clocks, observer)


@pytest.mark.parametrize("a_boot", [1, 7, 10_000])
@pytest.mark.parametrize("caught_up_at", [(), (700, 1995), (2000,)])
def test_a_chart_has_the_least_mean_and_most_of_each_step(past, a_boot, caught_up_at):
    taken = {n: NOW + 5 * HOUR * n for n in range(2001) if n % 11 and not 900 < n < 990}
    for n, at in taken.items():
        past.store(at, n % a_boot, n, boot=n // a_boot)
        if n in caught_up_at:
            past.catch_up()
    for span in ("day", "week", "year"):
        found, steps = past.chart(span), {}
        step = found["step_s"] * 10**6
        for n, at in taken.items():
            if at // step >= (taken[2000] - SPANS_S[span] * 10**6) // step:
                steps.setdefault(at // step, []).append(n / 100)
        series = found["series"]["sealed"]
        assert series["temperature_c"] == pytest.approx(list(map(fmean, steps.values())), abs=0.001)
        assert series["least"]["temperature_c"] == list(map(min, steps.values()))
        assert series["most"]["temperature_c"] == list(map(max, steps.values()))
        assert len(steps) <= MOST_POINTS
        assert set(series["humidity_pct"]) == {None}
        assert found["sources"] == [{"runtime": "emulated", "sensor": None}]


def test_one_peak_shows_in_every_span_and_a_sensor_fault_in_none(past):
    past.store(NOW - 300 * DAY, 0, 2000)
    for seq in range(1, 300):
        past.store(NOW + seq * 10**7, seq, {200: 6000, 250: -14242}.get(seq, 2000))
    for _ in range(2):
        for span in SPANS_S:
            series = past.chart(span)["series"]["sealed"]
            extremes = [series[end]["temperature_c"] for end in ("least", "most")]
            assert {value for end in extremes for value in end} - {None} == {20, 60}
        past.catch_up()


def test_a_young_node_fills_every_span(past):
    for seq in range(20):
        past.store(NOW + seq * 10**6, seq, seq)
    past.catch_up()
    for span in SPANS_S:
        found = past.chart(span)
        assert (found["start"], found["step_s"]) == (NOW, 1)
        assert found["series"]["sealed"]["temperature_c"] == [seq / 100 for seq in range(20)]


@pytest.mark.parametrize("error", [30 * DAY, -30 * DAY, -NOW])
@pytest.mark.parametrize("minute", [700, 1420])
def test_ten_minutes_of_a_wrong_clock_hide_no_good_reading(past, error, minute):
    for n in range(1441):
        past.store(NOW + n * MINUTE, n, 2000, error if minute <= n < minute + 10 else 0)
    past.catch_up()
    day, hour = (past.chart(span)["series"]["sealed"]["at"] for span in ("day", "hour"))
    assert len(day) == 361 - 2
    assert len(hour) == (51 if minute == 1420 else 61)


def test_unauthenticated_readings_are_a_series_apart(past):
    past.store(NOW, 0, 2100)
    past.store(NOW, 0, 9900, profile="plain")
    for _ in range(2):
        values = {
            name: each["temperature_c"] for name, each in past.chart("hour")["series"].items()
        }
        assert values == {"sealed": [21], "plain": [99]}
        past.catch_up()


def test_delays_that_come_after_the_summary_are_charted_with_the_signal(past):
    for n in range(4):
        boot = past.store(NOW + n * HOUR, n, 2000)
        past.catch_up()
        with past.writer.transaction():
            past.writer.add_timings(boot.last_message, Timings(1, 0, 9000, 1000, 4000, 500))
            past.writer.add_health(boot, past.clocks.now, (n + 1, 0, 0, 1000, -60 - n))
    series = past.chart("day")["series"]["sealed"]
    assert series["round_trip_ms"] == [None, 8, 8, 8]
    assert series["signal_dbm"] == [-60, -61, -62, -63]


def test_counts_are_the_same_whenever_the_summaries_catch_up(past):
    for n in range(60):
        at = NOW + 6 * n * HOUR
        past.store(at, 2 * (n % 4), n, boot=n // 4)
        if n % 7 == 0:
            past.store(at, 0, n, boot=n, profile="plain")
        before = past.read(node_statuses)
        if n % 20 == 19:
            with database.for_upkeep(past.path) as db:
                assert sum(retention.prune(db, 1, at))
        elif n % 9 < 3:
            past.catch_up()
        assert past.read(node_statuses) == before
    assert (before["attic"].stored, before["attic"].lost) == (69, 45)


def test_a_span_of_time_has_exactly_its_readings_wherever_they_lie(past):
    chance, times = random.Random(1), []
    for seq in range(300):
        error = chance.choice([0, 0, 0, -5 * HOUR, 400 * DAY])
        past.store(NOW + seq * 7 * MINUTE, seq, 0, error)
        times.append(past.clocks.now + error)
        if seq in (100, 250):
            past.catch_up()
    for _ in range(40):
        since, until = sorted(chance.sample(times, 2))
        found = [row[3] for row in rows.stream(past.path, rows.Selection((), since, until))]
        assert found == [seq for seq, at in enumerate(times) if since <= at < until]


@pytest.mark.parametrize(
    ("at", "written"),
    [
        (-279_250_000, "1969-12-31T23:55:20.750Z"),
        (-1, "1969-12-31T23:59:59.999Z"),
        (1_800_000_000_999_999, "2027-01-15T08:00:00.999Z"),
    ],
)
def test_the_view_in_units_agrees_with_the_export(past, at, written):
    past.store(NOW, 0, -14242, at - NOW)
    (exported,) = (
        dict(zip(rows.NAMES, row[:-2], strict=True))
        for row in rows.stream(past.path, rows.Selection())
    )
    assert (exported["time"], exported["temperature_c"]) == (written, -142.42)
    assert exported["sensor_fault"] == 1
    with database.reading(past.path) as db:
        (viewed,) = database.named_rows(db, "SELECT * FROM readings_in_units")
    assert viewed.items() <= exported.items()
