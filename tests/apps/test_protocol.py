"""An app's records, with the test as a broker that forges, replays and holds back."""

import json
import re
from contextlib import suppress
from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from docs.manual import examples
from sealmote.home import ordering
from sealmote.home.derived import derive
from sealmote.home.settings import NodeSettings
from sealmote.observer.dispatch import PROMPT
from sealmote.outputs.table import Table
from sealmote.store import database, orders, summaries
from sealmote.store.history import history
from sealmote.store.rows import Selection
from sealmote.support.clocks import wall_clock_us
from sealmote.support.errors import UserError
from sealnode import humidity
from sealnode.app.faults import Faults
from sealnode.protocol import receiver, records, values
from sealnode.protocol.frames import Rejected
from support.wired_app import WiredApp

SECOND = 10**6


@pytest.fixture
def porch(home, clocks, observer):
    observer.settle(node := WiredApp(home))
    return node


def stored(home, *names):
    table = Table(home, Selection())
    return [[row[table.names.index(name)] for name in names] for row in table]


def state_of(home, order):
    with database.reading(home.store_file) as db:
        return orders.one(db, order.id).state


def ack_with_order(observer, porch, name, value):
    order = ordering.give(observer.home, "porch", name, value)
    porch.receive(PROMPT)
    ack = observer.answer("porch", porch.next_frame())
    observer.replies.clear()
    return order, ack


@given(st.floats(-1e30, 1e30) | st.integers(-(10**30), 10**30))
def test_any_number_keeps_eleven_digits(number):
    decoded = values.decode("sensor", values.encode("sensor", number))
    assert decoded == pytest.approx(number, rel=1e-10, abs=1e-30)


@given(st.floats(-1e5, 1e5), st.integers(0, 6))
def test_decimals_round_once(number, decimals):
    decoded = values.decode("sensor", values.encode("sensor", number, decimals))
    assert abs(Decimal(str(decoded)) - Decimal(number)) <= Decimal(5).scaleb(-decimals - 1)


@pytest.mark.parametrize("value", [float("nan"), float("inf"), 1e300, "1", b"1", [1]])
def test_what_is_no_number_is_refused(value):
    with pytest.raises(ValueError, match="number"):
        values.encode("sensor", value)


def test_no_value_takes_a_column_of_export(home):
    for name in *Table(home, Selection()).names, "a_unit", "", "a" * 25, "é", "a b", "1a", None:
        assert values.objection(("sensor", name, *[None] * 6), [])
    sixteen = [("sensor", f"v{n}") for n in range(16)]
    assert not values.objection(("sensor", "a" * 24, *[None] * 6), sixteen[1:])
    assert "at most 16" in values.objection(("sensor", "a", *[None] * 6), sixteen)


def test_sixteen_long_declarations_and_a_backlog_arrive(home, observer):
    class Wide(WiredApp):
        def setup(self, node):
            for n in range(16):
                node.sensor(f"{'v' * 22}{n:02}", lambda n=n: self.board.now + n, "µ" * 12)

    node = Wide(home, interval_s=1)
    for _ in range(30):
        node.look(1000)
    observer.settle(node)
    assert stored(home, "v" * 22 + "15") == [[1000 * n + 15] for n in range(1, 31)]


def test_a_pulse_between_readings_keeps_both_edges_through_an_outage(home, observer, porch):
    for porch.door in 1, 1, 0:
        porch.look(20)
    porch.door = 1  # and one that only an interrupt's handler sees
    porch.app.report()
    porch.door = 0
    observer.answer("porch", porch.next_frame())  # its ACK is lost
    observer.settle(porch)
    assert stored(home, "door") == [[0], [1], [0], [1], [0]]
    assert observer.status("porch").gaps_s == [600] * 3


def test_a_chart_has_each_unit_apart_with_its_peak(home, observer, porch, clocks):
    for porch.volts in 9.5, 3.6:
        porch.app.report()
    observer.settle(porch)
    porch.setup = lambda node: node.sensor("battery", lambda: 3600, "mV")
    porch.restart()
    observer.settle(porch)
    clocks.now += 7200 * SECOND
    with database.for_upkeep(home.store_file) as db:
        summaries.catch_up(db)
        most = history(db, "porch", "day", wall_clock_us())["series"]["sealed"]["most"]
        view = db.execute("SELECT value, unit FROM declared_in_units WHERE name = 'battery'")
        assert sorted(view) == [(3.6, "V"), (3.7, "V"), (9.5, "V"), (3600, "mV")]
    assert (most["battery V"], most["battery mV"]) == ([9.5], [3600])


def test_an_observer_that_stores_no_values_gets_only_the_bme280s(home, observer, monkeypatch):
    monkeypatch.setattr(receiver.values, "APP", 0xE0, raising=True)
    with_bme280, without = WiredApp(home), WiredApp(home, "gate", bme280=False)
    monkeypatch.undo()  # so the observer skips the record that they were made with
    observer.settle(with_bme280)
    assert [row["node"] for row in observer.rows()] == ["porch"]
    for _ in range(3):
        observer.exchange(without)
    assert (without.backlog.held, len(observer.rows())) == (1, 1)


def test_an_order_is_obeyed_once_whatever_is_forged_or_replayed(home, observer, porch):
    order, ack = ack_with_order(observer, porch, "chime", "press")
    for at in range(len(ack)):
        with suppress(Rejected):
            porch.receive(ack[:at] + bytes([ack[at] ^ 0x40]) + ack[at + 1 :])
    assert porch.did == []
    porch.receive(ack)
    with pytest.raises(Rejected):
        porch.receive(ack)
    observer.settle(porch)
    assert (porch.did, state_of(home, order)) == (["chime"], "done")


def test_an_order_that_is_held_back_is_not_obeyed(home, observer, porch, clocks):
    order, ack = ack_with_order(observer, porch, "fan", "on")
    porch.board.now += 2001
    porch.receive(ack)
    clocks.now += 31 * SECOND
    porch.app.report()
    observer.settle(porch)
    assert (porch.did, state_of(home, order)) == ([], "unconfirmed")


def test_an_order_is_not_obeyed_a_moment_after_it_expires(home, observer, porch, clocks):
    ordering.give(home, "porch", "fan", "on")
    clocks.now += 29_900_000
    porch.receive(PROMPT)
    ack = observer.answer("porch", porch.next_frame())
    porch.board.now += 101
    porch.receive(ack)
    assert porch.did == []


def test_an_earlier_order_cannot_overtake_a_later(observer, porch):
    first, on = ack_with_order(observer, porch, "fan", "on")
    _, off = ack_with_order(observer, porch, "fan", "off")
    porch.receive(off)
    with pytest.raises(Rejected):
        porch.receive(on)
    assert (porch.did, state_of(observer.home, first)) == ([("fan", False)], "replaced")


@pytest.mark.parametrize(
    ("name", "value", "times", "state"),
    [("chime", "press", 1, "unconfirmed"), ("fan", "on", 2, "done")],
)
def test_after_a_power_cut_only_a_switch_is_set_again(observer, porch, name, value, times, state):
    order, ack = ack_with_order(observer, porch, name, value)
    porch.receive(ack)
    porch.restart()
    observer.settle(porch)
    assert (len(porch.did), state_of(observer.home, order)) == (times, state)


def test_an_order_waits_and_expires_and_outlives_only_a_plain_restart(
    home, observer, porch, clocks
):
    fan, chime = (ordering.give(home, "porch", *o) for o in (("fan", "on"), ("chime", "press")))
    observer.restart()
    assert (state_of(home, fan), state_of(home, chime)) == ("waiting", "cancelled")
    clocks.now += 30 * SECOND
    assert state_of(home, fan) == "expired"
    fan = ordering.give(home, "porch", "fan", "on")
    clocks.booted_at = clocks.now
    observer.restart()
    assert state_of(home, fan) == "cancelled"


@pytest.mark.parametrize("suspended", [False, True])
def test_an_order_expires_while_no_observer_runs(home, observer, porch, clocks, suspended):
    clocks.error = -3600 * SECOND
    order = ordering.give(home, "porch", "fan", "on")
    clocks.now += 30 * SECOND
    clocks.booted_at += 30 * SECOND * suspended
    assert state_of(home, order) == "expired"


def test_an_order_for_a_value_that_has_changed_is_cancelled(home, observer, porch):
    order = ordering.give(home, "porch", "speed", "80")
    porch.setup = lambda node: node.number("speed", porch.did.append, 0, 10)
    porch.restart()
    observer.settle(porch)
    assert (porch.did, state_of(home, order)) == ([], "cancelled")


def test_only_so_many_orders_wait(home, porch):
    for _ in range(16):
        ordering.give(home, "porch", "chime", "press")
    with pytest.raises(UserError, match="16 orders are waiting"):
        ordering.give(home, "porch", "chime", "press")


def test_forged_prompts_cost_a_few_frames(observer, porch):
    frames = 0
    for _ in range(600):  # a minute
        porch.board.now += 100
        with suppress(Rejected):
            porch.receive(PROMPT)
        while frame := porch.next_frame():
            porch.receive(observer.answer("porch", frame))
            frames += 1
    assert 3 <= frames <= 9


@pytest.mark.parametrize(
    "declared",
    [("sensor", "<b>", *[None] * 6), ("sensor", "a", "\ud800", *[None] * 5), ("sensor",)],
)
def test_values_that_break_the_rules_are_never_acknowledged(home, observer, declared):
    class Foreign(WiredApp):
        def setup(self, node):
            node._declarations = lambda: json.dumps([declared]).encode()

    observer.exchange(node := Foreign(home))
    assert observer.answer("porch", node.next_frame()) is None
    assert observer.status("porch").rejected == {"malformed": 1}


def test_a_chip_names_the_function_that_its_watchdog_ended(porch):
    board, left = porch.board, []
    Faults(porch.settings, board).call("battery", lambda: left.append(board.read_rtc_memory()))
    assert board.read_rtc_memory() == b""
    board.write_rtc_memory(left[0])
    board.reset_cause = lambda: "watchdog"
    faults = Faults(porch.settings, board)
    assert b"battery: it blocked until the watchdog" in faults.text()
    assert (faults.call("battery", lambda: 1), faults.call("door", lambda: 1)) == (None, 1)


def test_a_sleeper_keeps_its_rows_and_states_in_the_rtcs_memory(home, observer):
    node = WiredApp(home, deep_sleep=True, interval_s=1)
    node.look()
    node.app._set(node.app._declared[2], True)
    for node.volts in range(40):
        node.look(1000)
    first, held, saved = node.backlog.first, node.backlog.held, node.backlog.saved(node.board.now)
    assert 8 + 1 + 40 + len(saved) <= 492
    node.did.clear()
    node.restart()
    node.backlog.restore(first, 0, saved, node.board.now)
    node.sampler.finished = True
    observer.settle(node)
    assert stored(home, "battery", "fan") == [[volts, 1] for volts in range(40 - held, 40)]
    assert node.did == [("fan", True)]


def test_the_example_in_the_protocol_page(home, observer, monkeypatch):
    class Example(WiredApp):
        def setup(self, node):
            node.sensor("battery", lambda: 3.71, "V", 2)
            node.switch("fan", lambda on: None, initial=False)

    (text,) = (each.text for each in examples("text") if each.text.startswith("declarations"))
    shown = {name: re.sub(r"\s", "", body) for name, body in re.findall(r"(?m)^(\w+) +(.*)", text)}
    seen, split = {}, records.split
    monkeypatch.setattr(records, "split", lambda data: seen.update(split(data)) or split(data))
    monkeypatch.setattr(orders.os, "urandom", lambda length: bytes(range(1, length + 1)))
    observer.settle(node := Example(home))
    first = dict(seen)
    node.receive(ack_with_order(observer, node, "fan", "on")[1])
    observer.settle(node)
    seen[values.ORDER] = seen[values.ORDER][:8] + (30_000).to_bytes(4) + seen[values.ORDER][12:]
    found = {"declarations": node.app._declarations().decode()}
    for name, kind in {"app": 5, "known": 6, "rows": 0x17, "order": 0x22, "outcome": 0x1A}.items():
        found[name] = records.pack(kind, (seen | first)[kind]).hex()
    found["part"] = records.pack(0x18, seen[0x18])[:6].hex()
    assert shown == found | {"prompt": PROMPT.hex()}


def test_humidity_follows_the_offset_and_the_dew_point_stays():
    assert round(humidity.carried(42_000, 2500, 2200) / 1000, 1) == 50.3
    assert humidity.carried(95_000, 2500, 1500) == 100_000
    # 25 degC and 42% have a dew point of 11.2 degC, by any of the usual formulas.
    for follows, percent in (True, 50.32), (False, 42):
        node = NodeSettings(temperature_offset_c=-3, humidity_follows_offset=follows)
        assert derive(node, 22, percent, None)["dew_point_c"] == pytest.approx(11.2, abs=0.05)


def test_the_standard_atmosphere_comes_to_its_sea_level_pressure():
    """It has 898.75 hPa at 1,000 m."""
    derived = derive(NodeSettings(altitude_m=1000), None, 0, 898.75)
    assert derived == {
        "dew_point_c": None,
        "sea_level_pressure_hpa": pytest.approx(1013.25, abs=0.02),
    }
