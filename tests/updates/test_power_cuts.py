"""A few of the cuts. `make power-cuts` makes the rest."""

import itertools

import pytest

from sealmote.home.runtimes import Runtime
from updates import power_cuts


@pytest.mark.parametrize(
    ("runtime", "ending"), [(Runtime.ESP8266, "kept"), (Runtime.ESP8266, "crashes")]
)
def test_a_board_comes_back_whole(tmp_path, runtime, ending):
    cuts = power_cuts.cut_throughout(tmp_path, runtime, ending, lambda _: itertools.count(1, 29))
    assert all(cuts[start] for start in power_cuts.STARTS[ending])


@pytest.mark.slow
def test_new_code_and_its_native_module_come_together_or_not_at_all(tmp_path):
    cuts = power_cuts.cut_throughout(
        tmp_path, Runtime.ESP32, "kept", lambda _: itertools.count(1, 499), with_code=True
    )
    assert cuts[0] > 1, "the transfer was cut beyond its first write"
    assert cuts[1]
