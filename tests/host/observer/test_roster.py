"""The roster of a large home looks at few files at a time, and still misses no change."""

import os

import pytest

from sealmote.home.keys import KeyFile
from sealmote.lab.bench.load.fleet import enrol
from sealmote.observer.roster import Roster
from sealmote.support import checked_toml, watched
from sealnode.protocol.receiver import Receiver

NODES = 40
SWEEP_MS = 200, 400, 600  # enough for that many


@pytest.fixture
def roster(home, monkeypatch):
    monkeypatch.setattr(watched, "_COARSE_NS", -1)
    enrol(home, NODES, 1)
    for path in (home.keys_folder, home.settings_file):
        os.utime(path, (0, 0))
    made = Roster(home, lambda node, generation, key_id: -1)
    made.refresh(0)
    return made


def sweep(roster):
    for now_ms in SWEEP_MS:
        roster.refresh(now_ms)


def test_an_unchanged_home_costs_a_few_files_at_a_time(home, roster, monkeypatch):
    stamped = []
    stamp = watched._stamp

    def counting(path):
        if path.suffix == ".json":
            stamped.append(path)
        return stamp(path)

    monkeypatch.setattr(watched, "_stamp", counting)
    monkeypatch.setattr(checked_toml, "load", lambda *_: pytest.fail("the settings were read"))
    roster.refresh(100)
    assert not stamped
    roster.refresh(200)
    assert len(stamped) == 16
    sweep(roster)
    assert len(set(stamped)) == len(stamped) == NODES


def test_a_revocation_is_in_force_for_the_next_frame(home, roster):
    home.revoke_node("node-39")
    roster.refresh(1)
    assert not roster.peers["node-39"].receivers


def test_files_edited_in_place_are_noticed_within_a_sweep(home, roster, tmp_path):
    KeyFile(1).save(tmp_path / "revoked.json")
    for name in roster.peers:
        home.key_path(name).write_bytes((tmp_path / "revoked.json").read_bytes())
    sweep(roster)
    assert [peer.receivers for peer in roster.peers.values()] == [{}] * NODES


def test_a_lab_node_that_is_revoked_in_place_loses_its_plain_sessions(home, roster):
    with home.settings_file.open("a") as settings:
        settings.write("lab = true\n")
    roster.refresh(200)
    assert roster.peers["node-39"].plain
    home.key_path("node-39").write_text("{}")
    for now_ms in (400, 600, 800):
        roster.refresh(now_ms)
    assert not roster.peers["node-39"].plain


def test_a_sweep_reaches_every_session(roster, monkeypatch):
    expired = set()
    monkeypatch.setattr(Receiver, "expire", lambda receiver, now_ms: expired.add(receiver))
    sweep(roster)
    assert len(expired) == NODES
