"""Each reading is stored once and no nonce repeats, whatever the network and the power do."""

import sqlite3
import tempfile
from contextlib import closing, suppress
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sealmote.home.folder import Home
from sealnode import Stop, counters
from sealnode.protocol import frames
from sealnode.protocol.frames import Rejected
from support.wired import SUITES, PoorBoard, WiredObserver, watch_nonces

STEPS = ["take"] * 4 + ["exchange"] * 4 + ["send", "up", "down"] * 3 + ["node", "observer"]


@settings(max_examples=80)
@given(
    st.sampled_from(frames.AGREEMENTS[1:]),
    st.sampled_from(SUITES),
    st.lists(st.tuples(st.sampled_from(STEPS), st.integers(0, 5)), min_size=20, max_size=80),
)
def test_loss_duplication_reordering_and_restarts(agreement, suite, steps):
    """A frame stays in the network for ever, and may be delivered at any time, or never."""
    with (
        tempfile.TemporaryDirectory() as folder,
        WiredObserver(Home.create(Path(folder))) as observer,
        pytest.MonkeyPatch.context() as patch,
    ):
        nonces = watch_nonces(patch)
        node = observer.enrol(
            "attic", agreement=agreement, curve=suite[0], cipher=suite[1], capacity=99
        )
        ups, downs, taken, excused = [], [], {}, set()
        for step, age in [("take", 0), *steps]:
            boot, backlog = node.counters.boot, node.backlog
            if step == "take":
                taken[boot, backlog.first + backlog.held] = len(taken)
                node.take(temperature=len(taken) - 1)
            if step in ("send", "exchange") and (frame := node.next_frame()):
                ups.insert(0, frame)
            age *= step != "exchange"
            if step in ("up", "exchange") and ups:
                downs[:0] = filter(None, [observer.answer("attic", ups[age % len(ups)])])
            if step in ("down", "exchange") and downs:
                with suppress(Rejected):
                    node.receive(downs[age % len(downs)])
            if step == "node":  # a power cut loses what is held, and nothing that was released
                excused |= {(boot, backlog.first + n) for n in range(backlog.held)}
                node.restart()
            if step == "observer":
                observer.restart()
        observer.settle(node)

        rows = observer.rows()
        stored = {(row["boot"], row["seq"]): round(row["temperature_c"] * 100) for row in rows}
        assert len(stored) == len(rows)
        assert stored.items() <= taken.items()
        assert taken.keys() - stored.keys() <= excused
        assert node.backlog.held == 0
        assert nonces or not stored


@pytest.mark.parametrize(("agreement", "handshakes"), [("static", 1), ("ephemeral", 5)])
def test_agreement_sets_how_often_keys_change_and_a_frame_stays_small(
    observer, agreement, handshakes
):
    node = observer.enrol("attic", agreement=agreement)
    for _ in range(5):
        node.take()
        observer.settle(node)
    rows = observer.rows()
    assert sum(row["node_key_us"] is not None for row in rows) == handshakes
    assert max(row["frame_bytes"] for row in rows) <= 64
    assert [row["round_trip_us"] is not None for row in rows] == [True] * 4 + [False]


def test_a_static_session_is_renewed_by_age_and_by_count(observer):
    node = observer.enrol("attic")

    def first_frame_of_a_reading():
        node.take()
        frame, _ = observer.exchange(node)
        observer.settle(node)
        return frame[0]

    assert first_frame_of_a_reading() == frames.HELLO
    node.now_ms += 3_599_000
    assert first_frame_of_a_reading() == frames.DATA
    node.now_ms += 1000
    assert first_frame_of_a_reading() == frames.HELLO
    node.sender._counter = 59_999
    assert first_frame_of_a_reading() == frames.DATA
    assert first_frame_of_a_reading() == frames.HELLO


def test_a_welcome_that_is_a_minute_late_still_counts(observer):
    node = observer.enrol("attic")
    node.take()
    hello = node.next_frame()
    welcome = observer.answer("attic", hello)
    while node.now_ms < 60_000:
        assert node.next_frame() == hello
    assert observer.answer("attic", hello) == welcome
    node.receive(welcome)
    assert observer.exchange(node)[0][0] == frames.DATA


def test_a_full_backlog_drops_the_oldest_and_the_store_shows_the_gap(observer):
    node = observer.enrol("attic", capacity=30)
    for seq in range(50):
        node.take(temperature=seq)
        node.now_ms += 1000
    observer.settle(node)
    rows = observer.rows()
    assert [(row["seq"], row["temperature_c"]) for row in rows] == [
        (seq, seq / 100) for seq in range(20, 50)
    ]
    assert (observer.status("attic").stored, observer.status("attic").lost) == (30, 20)
    with closing(sqlite3.connect(observer.home.store_file)) as db:
        ages = db.execute(
            "SELECT received_at - taken_at FROM readings JOIN messages ON id = message_id"
        ).fetchall()
    assert ages == [(seconds * 10**6,) for seconds in range(30, 0, -1)]


def test_missing_values_stay_missing_and_extremes_survive(observer):
    node = observer.enrol("attic")
    for values in [
        (None, None, None),
        (0, 0, 1),
        (-4000, 100_000, 1_100_000),
        (8500, None, 300_000),
    ]:
        node.take(*values)
    observer.settle(node)
    assert [
        (r["temperature_c"], r["humidity_pct"], r["pressure_hpa"]) for r in observer.rows()
    ] == [
        (None, None, None),
        (0, 0, 0.001),
        (-40, 100, 1100),
        (85, None, 300),
    ]


def test_values_beyond_the_wire_format_become_missing(observer):
    node = observer.enrol("attic")
    node.take(40_000, 200_000, 1 << 25)
    node.take(-40_000, -2, -1)
    observer.settle(node)
    for row in observer.rows():
        assert (row["temperature_c"], row["humidity_pct"], row["pressure_hpa"]) == (None,) * 3


def test_nothing_is_acknowledged_while_the_store_cannot_commit(observer, caplog):
    node = observer.enrol("attic")
    node.take()
    observer.exchange(node)
    observer.store._db.execute("PRAGMA query_only = ON")
    assert observer.answer("attic", node.next_frame()) is None
    assert "cannot store" in caplog.text
    observer.store._db.execute("PRAGMA query_only = OFF")
    observer.settle(node)
    assert len(observer.rows()) == 1


def test_session_numbers_never_repeat_and_flash_is_written_once_a_block():
    board, seen = PoorBoard(), []
    for sessions in (1, 0, 5000, 4096):
        numbers = counters.Counters(board, 1)
        seen += [numbers.next_session() for _ in range(sessions)]
    assert seen == sorted(set(seen))
    assert board.saves == 5


@pytest.mark.parametrize("content", [None, b"", b"{}", b"[]", counters.encode(1, 2**32 - 1)])
def test_a_node_stops_rather_than_count_from_zero_again(content):
    board = PoorBoard()
    board.files = {} if content is None else {counters.file_name(1): content}
    with pytest.raises(Stop, match="new key"):
        counters.Counters(board, 1)


def test_a_reading_pushed_out_while_in_flight_is_not_counted_as_dropped(observer):
    node = observer.enrol("attic", capacity=1)
    node.take()
    observer.exchange(node)
    ack = observer.answer("attic", node.next_frame())
    node.take()
    node.receive(ack)
    observer.settle(node)
    assert (len(observer.rows()), node.backlog.dropped) == (2, 0)
