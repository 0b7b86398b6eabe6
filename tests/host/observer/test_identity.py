"""What is acknowledged is stored, whatever has happened to a node's counters or to the store."""

import shutil

import pytest

from sealmote.home.folder import Home
from sealmote.home.overview import overview
from sealmote.support.errors import UserError
from sealnode import counters
from sealnode.protocol import records
from support.commands import output, refusal
from support.wired import WiredNode, WiredObserver


def deliver(clocks, observer, node, *temperatures):
    """As `settle`, with the observer's clock moving as the node's does."""
    for temperature in temperatures:
        node.take(temperature)
    for _ in range(20):
        before_ms, frame = node.now_ms, node.next_frame()
        clocks.now += 1000 * (node.now_ms - before_ms)
        if not frame:
            return
        if reply := observer.answer(node.name, frame):
            node.receive(reply)
    raise AssertionError("the node never finished")


def stored(observer):
    rows = observer.rows()
    assert len({(row["generation"], row["boot"], row["seq"]) for row in rows}) == len(rows)
    return [round(100 * row["temperature_c"]) for row in rows]


def restore(node, files, announced):
    node.board.files = dict(files)
    node.restart()
    if announced:
        node.sender.notify(records.pack(records.STARTED, b"power on"))


@pytest.mark.parametrize("restarted", [False, True])
@pytest.mark.parametrize("later_boots", [0, 3])
@pytest.mark.parametrize(("announced", "again"), [(True, [1, 2, 3, 4]), (False, [7, 8, 9, 10])])
def test_a_restored_board_recovers_and_is_named(
    home, clocks, observer, caplog, restarted, later_boots, announced, again
):
    node = observer.enrol("attic")
    files = dict(node.board.files)
    node.restart()
    for temperature in 1, 2, 3:
        deliver(clocks, observer, node, temperature)
    for _ in range(later_boots):
        node.restart()
        deliver(clocks, observer, node, 50)
    if restarted:
        observer.restart()
    restore(node, files, announced)
    for temperature in again:
        deliver(clocks, observer, node, temperature)
    assert stored(observer) == [1, 2, 3] + [50] * later_boots + again
    (listed,) = overview(home)["nodes"]
    assert (listed["stored"], listed["lost"]) == (7 + later_boots, 0)
    assert listed["counters"] == "went_back"
    assert "attic: its counters went back" in caplog.text


def test_a_reading_sent_again_is_stored_once_in_a_boot_that_was_reused(clocks, observer):
    node = observer.enrol("attic")
    deliver(clocks, observer, node, 1, 2)
    node.counters.boot, reserved = 0, node.counters.state()[2]
    node.board.files["counters-1.json"] = f'{{"boot": 0, "reserved": {reserved}}}'.encode()
    node.restart()
    node.take(7)
    observer.exchange(node)
    assert observer.answer("attic", node.next_frame())  # this ACK is lost
    observer.restart()
    deliver(clocks, observer, node, 8)
    assert stored(observer) == [1, 2, 7, 8]
    assert {row["boot"] for row in observer.rows()} == {1, 1 + 2**32}


def test_an_old_hello_is_refused_while_its_node_delivers_and_the_node_is_named(
    home, clocks, observer
):
    node = observer.enrol("attic")
    node.take(0)
    hello, _ = observer.exchange(node)
    for temperature in range(1, 5):
        deliver(clocks, observer, node, temperature)
        clocks.now += 2_000_000
        assert observer.answer("attic", hello) is None
    assert "attic: a second board has its key" in output(home, "node", "list")


def test_a_replay_that_is_answered_gains_nothing(home, clocks, observer):
    node = observer.enrol("attic")
    node.take(1)
    (hello, _), (data, _) = observer.exchange(node), observer.exchange(node)
    answers = []
    for _ in range(3):
        clocks.now += 2_000_000
        answers.append(bool(observer.answer("attic", hello)))
    assert answers == [False, False, True]
    assert observer.answer("attic", data) is None
    node.take(2)
    observer.exchange(node)  # in the session that it had
    assert stored(observer) == [1, 2]
    assert overview(home)["nodes"][0]["counters"] is None


def test_a_store_from_another_home_takes_the_new_key_at_once(home, tmp_path):
    with WiredObserver(old := Home.create(tmp_path / "old")) as observer:
        node = observer.enrol("attic")
        for _ in range(3):
            node.take(1)
        observer.settle(node)
    home.add_node("attic", {})
    shutil.copy(old.store_file, home.store_file)
    with WiredObserver(home) as observer:
        node = WiredNode("attic", home.key_file("attic").keys[0])
        node.take(1)
        for _ in "handshake", "reading":
            observer.exchange(node)
        assert stored(observer) == [1] * 4
        assert observer.status("attic").counters is None


@pytest.mark.parametrize("gone", ["store.sqlite*", "store.sqlite", "store.sqlite-wal"])
def test_nothing_is_acknowledged_into_a_store_that_has_gone(home, observer, gone):
    node = observer.enrol("attic")
    node.take(1)
    observer.settle(node)
    for path in home.folder.glob(gone):
        path.unlink()
    node.take(2)
    with pytest.raises(UserError, match="was deleted, moved or replaced"):
        observer.answer("attic", node.next_frame())
    assert observer.replies == []
    observer.restart()
    observer.settle(node)
    assert stored(observer) == ([1, 2] if gone.endswith("wal") else [2])


def test_a_node_that_is_deleted_from_the_settings_is_a_stranger_until_it_is_added(home, observer):
    node = observer.enrol("attic")
    node.take(1)
    observer.settle(node)
    home.settings_file.write_text("")
    node.take(2)
    assert observer.answer("attic", node.next_frame()) is None
    assert overview(home) == {"nodes": [], "rejected": {"unknown_node": 1}}
    home.add_node("attic", {})
    observer.settle(node)
    assert stored(observer) == [1, 2]


@pytest.mark.parametrize(
    ("kind", "value"),
    [(records.ABOUT, b'{"machine": "a\\tb"}'), (records.ABOUT, b"["), (records.HEALTH, b"x")],
)
def test_a_record_that_makes_no_sense_holds_up_no_reading(observer, kind, value):
    node = observer.enrol("attic")
    node.sender.notify(records.pack(kind, value))
    node.take(1)
    observer.settle(node)
    assert stored(observer) == [1]
    assert observer.status("attic").rejected == {"skipped_record": 1}


def test_an_impossible_reading_is_kept_and_shown_as_a_fault(home, observer):
    node = observer.enrol("attic")
    node.take(-14242)
    observer.settle(node)
    assert [(row["temperature_c"], row["sensor_fault"]) for row in observer.rows()] == [
        (-142.42, 1)
    ]
    listed = output(home, "node", "list")
    assert "sensor fault" in listed
    assert "142" not in listed


@pytest.mark.parametrize(
    ("boot", "ticks_us", "is_the_same"), [(0, 0, True), (1, 0, False), (0, 1, False)]
)
def test_a_restored_board_with_no_randomness_repeats_a_key_only_in_the_very_same_hello(
    observer, boot, ticks_us, is_the_same
):
    node = observer.enrol("attic")

    def hello(boot, ticks_us):
        node.board.ticks_us = lambda: ticks_us
        restore(node, {"counters-1.json": counters.encode(boot, reserved=0)}, announced=True)
        return node.next_frame()

    first, second = hello(0, 0), hello(boot, ticks_us)
    assert first[:7] == second[:7]
    assert (first[7:39] == second[7:39]) == (first == second) == is_the_same


def test_a_key_that_another_program_has_used_is_not_replaced(home, observer):
    node = observer.enrol("attic")
    node.take(1)
    observer.settle(node)
    before = home.key_path("attic").read_bytes()
    assert "another program has used attic's key" in refusal(home, "node", "run", "attic")
    assert home.key_path("attic").read_bytes() == before
