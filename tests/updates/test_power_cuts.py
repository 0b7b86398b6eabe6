"""A few of the cuts. `make power-cuts` makes every one."""

import itertools

import pytest

from sealmote.home.runtimes import Runtime
from updates import power_cuts


@pytest.mark.parametrize(
    ("runtime", "ending"), [(Runtime.ESP8266, "kept"), (Runtime.ESP8266, "crashes")]
)
def test_a_board_comes_back_whole(tmp_path, runtime, ending):
    cuts = power_cuts.cut_throughout(tmp_path, runtime, ending, lambda: itertools.count(1, 29))
    assert all(cuts[start] for start in power_cuts.STARTS[ending])
