"""A small, untimed sample of `make load`."""

import json

import pytest

from sealmote.cli.bench_observer import rows
from sealmote.lab.bench.load.fleet import Fleet
from sealmote.lab.bench.load.measure import measure
from sealmote.net.broker import find_mosquitto
from sealmote.support.errors import UserError
from support.commands import output, refusal

needs_mosquitto = pytest.mark.skipif(not find_mosquitto(), reason="Mosquitto is not installed")


@needs_mosquitto
@pytest.mark.slow
def test_every_reading_is_stored_through_a_restart_and_nothing_is_left(tmp_path):
    words = "--nodes", 20, "--interval", 0.2, "--seconds", 1, "--home", tmp_path, "--json"
    result = json.loads(output(None, "bench", "observer", *words))
    assert result["taken"] == result["stored"] > 20
    assert result["lost"] == 0
    assert result["back_s"] is not None
    assert 0 < result["hold_p50_us"] <= result["hold_p99_us"] <= result["ack_wait_p99_us"]
    assert None not in result.values()
    assert result["serve_peak_bytes"] > 20e6
    assert result["serve_cpu_pct"] > 0
    assert dict(rows(result))["readings lost"] == "0"
    assert not list(tmp_path.iterdir())


@needs_mosquitto
def test_a_reading_that_never_reaches_the_store_counts_as_lost(tmp_path, monkeypatch):
    def strand_a_reading(fleet):
        stop_sampling(fleet)
        fleet._nodes[0].sampler.taken += 1

    stop_sampling = Fleet.stop_sampling
    monkeypatch.setattr(Fleet, "stop_sampling", strand_a_reading)
    assert measure(tmp_path, 2, 0.05, 0.1, restart=False)["lost"] == 1


def test_a_folder_that_is_missing_is_named(tmp_path):
    assert "absent is not a folder" in refusal(
        None, "bench", "observer", "--home", tmp_path / "absent"
    )


@needs_mosquitto
def test_more_nodes_than_open_files_are_refused(tmp_path):
    with pytest.raises(UserError, match="ulimit -n"):
        measure(tmp_path, 10**10, 1, 1)


def test_the_slower_broker_is_never_measured_in_mosquittos_place(tmp_path, monkeypatch):
    monkeypatch.setenv("SEALMOTE_MOSQUITTO", "")
    with pytest.raises(UserError, match="Mosquitto; install it"):
        measure(tmp_path, 1, 1, 1)
