"""Removing a node, and telling what it runs with from what its settings wish."""

import logging

import pytest

from sealmote.home.keys import Key
from sealnode import node as loop
from support.chip import enrolled_chip
from support.commands import exported, output, refusal, report
from support.wired import WiredNode


@pytest.mark.parametrize(
    "layout",
    ["[nodes.attic]\ninterval_s = 5\n[nodes.attic.pins]\nsda = 4\n", "nodes.attic.backlog = 9\n"],
)
def test_a_removed_node_is_refused_and_its_readings_stay(home, observer, layout):
    attic = observer.enrol("attic")
    attic.take()
    observer.settle(attic)
    home.settings_file.write_text(f"# mine\n{layout}")
    output(home, "node", "remove", "attic")
    assert (home.settings().nodes, home.key_file("attic").keys) == ({}, ())
    assert "# mine" in home.settings_file.read_text()
    attic.take()
    assert observer.answer("attic", attic.next_frame()) is None
    assert len(exported(home, "--node", "attic")) == 1
    assert "no node is called" in refusal(home, "node", "remove", "attic")


def test_the_list_shows_what_a_node_runs_with(home, observer):
    attic = observer.enrol("attic")
    for _ in range(4):
        attic.now_ms += 10_000
        attic.take()
    observer.settle(attic)
    assert report(home, "node", "list")["nodes"][0]["wanted"] == {}
    edited = '[nodes.attic]\ncipher = "aes256"\ninterval_s = 300\nlabel = "Küche"\n'
    home.settings_file.write_text(edited, encoding="utf-8")
    (node,) = report(home, "node", "list")["nodes"]
    assert (node["cipher"], node["interval_s"]) == ("chacha20", 10)
    assert node["wanted"] == {"cipher": "aes256", "interval_s": 300}
    printed = output(home, "node", "list")
    assert "attic (Küche)" in printed
    assert "attic runs with cipher chacha20, and sealmote.toml says aes256" in printed


def test_a_namesake_from_another_home_gets_one_line(observer, clocks, caplog):
    observer.enrol("attic")
    stranger = WiredNode("attic", Key(1, bytes(32)))
    stranger.take()
    for _ in range(9):
        clocks.now += 2_000_000
        observer.answer("attic", stranger.next_frame())
    (line,) = (
        record.getMessage() for record in caplog.records if record.levelno >= logging.WARNING
    )
    assert "give each its own prefix" in line


def test_a_node_that_keeps_being_evicted_says_so(observer, monkeypatch, capsys):
    chip = enrolled_chip(observer, monkeypatch, interval_s=1)
    node, receive = loop.Node(chip.settings, chip), chip.receive

    def evict(_):
        raise OSError("the server closed the connection")

    for _ in range(3):
        assert "another home" not in capsys.readouterr().out
        for chip.receive in *[receive] * 20, evict:
            node.step()
    assert "give each home its own prefix" in capsys.readouterr().out


def test_a_node_carries_humidity_with_its_offset(observer, monkeypatch):
    chip = enrolled_chip(
        observer, monkeypatch, temperature_offset_c=-3, humidity_follows_offset=True
    )
    sampler = loop.Node(chip.settings, chip).sampler
    sampler.identify()
    monkeypatch.setattr(sampler._driver, "read", lambda: (2500, 42_000, 1_000_000))
    assert sampler._measure() == (2200, pytest.approx(50_300, abs=50), 1_000_000)
