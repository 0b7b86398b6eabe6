"""`bench ciphers --port`. The emulated board has sealcrypto, and the unix port lwcrypto too."""

import dataclasses
import json
import subprocess

import pytest

from sealmote.cli import bench_ciphers
from sealmote.lab.bench.board import Board
from sealmote.lab.bench.ciphers import board, tables
from sealmote.lab.bench.ciphers.catalogue import algorithms
from sealmote.lab.bench.ciphers.known_answers import known_answer
from sealmote.lab.bench.ciphers.plan import Plan
from sealmote.lab.power import operation
from sealmote.lab.power.meters import choice
from sealmote.nodes.flash.remote import Remote
from sealmote.support.errors import UserError
from support import MICROPYTHON
from support.plugged import Plugged, Watching


class Unix(Remote):
    """The unix port has no raw prompt for mpremote, so it is given each script directly."""

    def run(self, script, patience_s=30):
        return subprocess.check_output([MICROPYTHON, "-c", script], text=True)


def on_unix(workload, chosen):
    unix = Board(Unix("unix"), {each.library for each in chosen})
    return board.timed_rows(unix, Plan([workload], chosen, [20], 1), lambda *_: None)


def test_every_algorithm_gives_its_known_answer_and_is_timed():
    rows = on_unix("pereira", list(algorithms().values()))
    assert {row["algorithm"] for row in rows} == set(algorithms())
    assert all(row["nanoseconds"] > 0 and "emulated" in row["source"] for row in rows)
    assert all(line.values[0] for table in tables.ranked(rows) for line in table.rows)


@pytest.mark.parametrize("name", ["xtea", "trivium", "blake2s", "aes-gcm-128"])
def test_a_wrong_answer_gives_no_figure(monkeypatch, name):
    known = known_answer(name)
    other = dataclasses.replace(known, plaintext=bytes(byte ^ 1 for byte in known.plaintext))
    monkeypatch.setattr(board, "known_answer", lambda _: other)
    with pytest.raises(UserError, match=f"got {name} wrong"):
        on_unix("pereira", [algorithms()[name]])


def test_the_command_measures_time_and_energy(tmp_path, stack, monkeypatch, capsys):
    plugged = stack.enter_context(Plugged(tmp_path, boot_s=0))
    monkeypatch.setattr(choice, "opener", lambda *_: lambda: Watching(plugged))
    monkeypatch.setattr(operation, "_SETTLE_S", 0.05)
    monkeypatch.setattr(operation, "_WINDOW_S", 0.4)
    options = {"port": plugged.port, "meter": "ct3", "payload": [128, 2**20], "as_json": True}
    bench_ciphers.ciphers(algorithm=["sealcrypto-aes-gcm-128"], **options)
    rows = json.loads(capsys.readouterr().out)
    init, encrypt, decrypt, too_big = rows
    assert (encrypt["idle_watts"], encrypt["busy_watts"]) == pytest.approx((0.35, 0.45))
    assert encrypt["joules_high"] > 0
    assert (encrypt["runs"], encrypt["node_suite_for"]) == (5, "basic")
    assert (init["joules_high"], decrypt["joules_high"]) == (None, None)
    assert too_big["absent"] == "does not fit in the board's heap"
    *_, energy = tables.ranked(rows)
    assert energy.shown(energy.rows[0])[:3] == ["sealcrypto-aes-gcm-128", "sound", "128"]
    assert "emulated" in energy.caveat


def test_refusals_name_their_cause(tmp_path, stack):
    plugged = stack.enter_context(Plugged(tmp_path, boot_s=0))
    with pytest.raises(UserError, match="a board cannot run triathlon"):
        bench_ciphers.ciphers(port=plugged.port, workload=["triathlon"])
    assert plugged.received == b""
    with pytest.raises(UserError, match=r"firmware lacks lwcrypto; .*LWCRYPTO=1"):
        bench_ciphers.ciphers(port=plugged.port)
