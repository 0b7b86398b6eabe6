import threading
from contextlib import closing

import pytest

from sealmote.observer import upkeep
from sealmote.store import database, retention, rows
from sealmote.store.boots import BootName
from sealmote.store.status import node_statuses
from sealmote.store.writer import Message, Setup, Writer
from support.commands import Serve, eventually
from support.past import DAY, HOUR, NOW

SETUP = Setup("sealed", "mqtt", "static", "x25519", "chacha20", None)


class History:
    """A home's past, written as its observer would have."""

    def __init__(self, home, clocks):
        self.path, self.clocks = home.store_file, clocks
        # Fixed, since the date and the hour decide how summaries fall into the file's pages.
        clocks.now = NOW - 400 * DAY
        self.writer = Writer(self.path, self.now, "0", "test", "none")
        self.db = database.open_for_writing(self.path)
        self.db.execute("PRAGMA synchronous = OFF")

    @property
    def now(self):
        return self.clocks.now

    def close(self):
        self.db.close()
        self.writer.close(self.now)

    def send(self, number, first, count=1, *, node="attic", error=0, held=0, trial=None):
        at = self.now + error
        with self.writer.transaction():
            boot = self.writer.boot(BootName(node, 1, "sealed", number), trial)
            self.writer.keys.note_session(node, 1, "key", number * 4096)
            message = Message(at, first, count, False, 10, 30, None, None, None, None)
            self.writer.add_message(
                boot, SETUP, message, [(at, 2000, 40_000, 1_000_000, None)] * count
            )
            self.writer.add_health(boot, at, (first + count + held, 0, held, 1000, -60))

    def live(self, number, hours, *, errors=None, every=1, **options):
        """A frame an hour. `every` above 1 leaves gaps, as a full backlog does."""
        for hour in range(hours):
            self.clocks.now += HOUR
            self.send(number, hour * every, error=(errors or {}).get(hour, 0), **options)

    def prune(self, days, error=0):
        return list(retention.prune(self.db, days, self.now + error))

    def one(self, query):
        return self.db.execute(query).fetchone()[0]

    def kept(self):
        return [row[3] for row in rows.select(self.db)]


@pytest.fixture
def history(home, stack, clocks):
    made = stack.enter_context(closing(History(home, clocks)))
    made.writer._db.execute("PRAGMA synchronous = OFF")
    return made


def test_only_what_is_old_enough_goes(history):
    history.live(1, 240)
    assert sum(history.prune(10)) == 0
    assert sum(history.prune(3)) == 167
    assert history.kept() == list(range(167, 240))


def test_counts_and_replay_protection_outlive_the_readings(history):
    history.live(1, 30, node="cellar", held=4)
    for boot in range(1, 9):
        history.live(boot, 40, every=boot % 3 + 1, held=boot % 4)

    def shown():
        return {name: status.shown() for name, status in node_statuses(history.db).items()}

    before = shown()
    assert before["attic"]["lost"] > 300
    for days in (9, 5, 1):
        for _ in retention.prune(history.db, days, history.now):  # it may be stopped at any step
            assert shown() == before
    assert history.one("SELECT count(*) FROM boots") == 3
    assert history.writer.keys.newest_session("attic", 1, "key") == 8 * 4096
    assert history.db.execute("PRAGMA foreign_key_check").fetchall() == []


def test_a_reading_sent_again_after_a_long_outage_is_still_a_duplicate(history):
    history.send(1, 0, 5, node="cellar")
    history.send(1, 5, 2, node="cellar")  # the ACKs of these two are lost
    history.send(1, 5, 3, node="cellar")
    history.live(1, 100)
    history.prune(1)
    assert history.one("SELECT min(seq) FROM readings WHERE boot_id = 1") == 5
    history.send(1, 5, 4, node="cellar")
    status = node_statuses(history.db)["cellar"]
    assert (status.stored, status.lost) == (9, 0)


def test_experiments_stay(history):
    history.live(1, 20, trial=7)
    history.live(2, 100)
    assert sum(history.prune(1)) == 75
    assert history.kept()[:20] == list(range(20))
    assert history.one("SELECT count(*) FROM health WHERE boot_id = 1") == 20


@pytest.mark.parametrize("error", [3650 * DAY, 36 * HOUR, -36 * HOUR])
@pytest.mark.parametrize("hour", [None, 180, 239])
def test_one_wrong_clock_reading_deletes_nothing_early(history, hour, error):
    history.live(1, 240, errors={hour: error})
    history.prune(3, error if hour is None else 0)
    assert set(history.kept()) >= set(range(168, 240))
    history.send(1, 240)  # the clock is right again
    history.prune(3)
    assert min(history.kept()) >= 164


def test_a_clock_that_stays_years_ahead_deletes_nothing_early(history):
    history.live(1, 48)
    history.clocks.now += 3650 * DAY
    history.live(2, 12)
    assert sum(history.prune(3)) == 0


def test_a_backlog_goes_in_small_transactions(history):
    for frame in range(100):
        history.send(1, frame * 50, 50)
    history.live(2, 60)
    deleted = history.prune(1)
    assert sum(deleted) > 5000
    assert max(deleted) < 250


def test_the_file_stays_level_through_daily_restarts(history):
    tables = history.db.execute("SELECT name FROM sqlite_schema WHERE type = 'table'").fetchall()
    counts, pages = [], []
    for day in range(1, 61):
        history.writer.close(history.now)
        history.writer = Writer(history.path, history.now, "0", "test", "none")
        history.live(day, 24)
        history.prune(10)
        counts.append({name: history.one(f"SELECT count(*) FROM {name}") for (name,) in tables})
        pages.append(history.one("PRAGMA page_count"))
    assert counts[-1] == counts[20]
    assert pages[-1] <= pages[20] + 2
    assert node_statuses(history.db)["attic"].stored == 60 * 24


def test_nothing_is_deleted_by_default(home, history):
    history.live(1, 100)
    upkeep._prune(home, threading.Event())
    assert len(history.kept()) == 100


def test_serve_applies_the_setting(home, history):
    history.live(1, 100)
    with home.settings_file.open("a") as settings:
        settings.write("[store]\nretention_days = 2\n")
    with Serve(home) as serve:
        eventually(lambda: len(history.kept()) == 49, 20)
        assert "deleted 51 readings" in serve.stop()
