"""`sealmote power record`, `list` and `remove`, with a stand-in for a CT-3 on a pty."""

import json
import signal
import time

import pytest

from sealmote.cli import commands
from sealmote.lab.power import store
from sealmote.lab.power.integration import Bin
from sealmote.support.errors import UserError
from support.commands import Background, eventually
from support.serial_meters import stand_in


@pytest.fixture
def ct3(stack, tmp_path):
    return stack.enter_context(stand_in("ct3", tmp_path / "meter", volts=5.0, amps=0.1))


@pytest.fixture
def sealmote(home, capsys):
    """Runs a command in this process, which is quicker, and returns its output."""

    def run(*words):
        commands.load()([*map(str, words), "--home", str(home.folder)], standalone_mode=False)
        return capsys.readouterr().out

    return run


def record(ct3, *words):
    return "power", "record", "--meter", "ct3", "--port", ct3.port, *words


def stored_until(home):
    with store.reading(home.power_file) as db:
        return db.execute("SELECT max(started_at + length_us) FROM bins").fetchone()[0] or 0


def stored_again(home):
    now = time.time_ns() // 1000
    eventually(lambda: stored_until(home) > now)


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_a_signal_stores_everything_and_leaves_the_meter_idle(home, ct3, stop):
    with Background(home, *record(ct3)) as running:
        stored_again(home)
        running.process.send_signal(stop)
        result = running.result()
    assert not ct3.streaming
    assert result["mean_w"] == pytest.approx(0.5)
    with store.reading(home.power_file) as db:
        (row,) = store.summaries(db)
    assert [row["id"]] == result["recordings"]
    assert (row["wh"], row["measured_s"]) == pytest.approx((result["wh"], result["measured_s"]))


def test_it_outlives_an_unplugging_and_a_kill_leaves_a_store_to_go_on_with(home, ct3, sealmote):
    home.add_node("attic", {})
    with Background(home, *record(ct3, "--node", "attic")):
        stored_again(home)
        with pytest.raises(UserError, match="being recorded already"):
            sealmote(*record(ct3, "--node", "attic"))
        ct3.vanish()
        ct3.appear()
        eventually(lambda: ct3.streaming)  # the last bin from before may be dated a moment ahead
        stored_again(home)
    said = sealmote(*record(ct3, "--node", "attic", "--seconds", 1.5))
    assert said.startswith("Stored as recording 2: ")
    killed, _ = json.loads(sealmote("power", "list", "--json"))["recordings"]
    assert killed["node"] == "attic"
    assert killed["gaps"] >= 1
    assert killed["wh"] * 3600 / killed["measured_s"] == pytest.approx(0.5)


def test_a_removed_log_can_be_added_again_under_a_new_id(home, sealmote):
    def add_log():
        log = store.Recording(None, "import", "log.csv", None, "digest", aligned=False)
        with store.writing(home.power_file) as db, store.transaction(db):
            store.add(db, store.begin(db, log), [Bin(0, 2_000_000, 1, -36.0, -7.2, 18.0)])

    add_log()
    assert json.loads(sealmote("power", "remove", 1, "--json")) == {"removed": 1}
    add_log()
    with pytest.raises(UserError, match="no recording has the id 1"):
        sealmote("power", "remove", 1)
    last = " ".join(sealmote("power", "list").splitlines()[-1].split())
    assert last == "2 - log.csv not aligned 2.0 10.000 2.000 0"
    with pytest.raises(UserError, match="no node is called 'attic'"):
        sealmote("power", "assign", 2, "attic")
    home.add_node("attic", {})
    sealmote("power", "assign", 2, "attic")
    assert json.loads(sealmote("power", "list", "--json"))["recordings"][0]["node"] == "attic"


def test_raw_bytes_never_replace_a_store(home, ct3, sealmote):
    with pytest.raises(UserError, match="own files"):
        sealmote(*record(ct3, "--raw", home.power_file))
