"""How long a node has been silent, whatever happens to the date and the computer."""

import pytest

from sealmote.home.overview import overview
from sealmote.support.clocks import wall_clock_us
from support.past import DAY, HOUR
from support.wired import WiredObserver


def hear(observer, node):
    node.take()
    observer.settle(node)


def silence(home):
    (listed,) = overview(home)["nodes"]
    return listed["silent"], wall_clock_us() - listed["last_contact_at"]


@pytest.mark.parametrize("step", [-HOUR, HOUR, 365 * DAY])
def test_setting_the_date_silences_nobody(home, clocks, observer, step):
    hear(observer, observer.enrol("attic"))
    clocks.now, clocks.error = clocks.now + 5_000_000, step
    assert silence(home) == (False, 5_000_000)


@pytest.mark.parametrize("restart", [False, True])
def test_a_node_last_heard_under_a_wrong_date_is_as_dead_as_it_is(home, clocks, observer, restart):
    clocks.error = 365 * DAY
    hear(observer, observer.enrol("attic"))
    clocks.now, clocks.error = clocks.now + DAY, 0
    if restart:
        observer.restart()
    assert silence(home) == (True, DAY)


@pytest.mark.parametrize(("error", "known"), [(0, 3 * DAY), (-5000 * DAY, 0)])
def test_across_a_power_cut_the_date_counts_only_if_it_went_on(home, clocks, error, known):
    with WiredObserver(home) as observer:
        node = observer.enrol("attic")
        hear(observer, node)
    clocks.now, clocks.error = clocks.now + 3 * DAY, error
    clocks.booted_at = clocks.now - 20_000_000
    with WiredObserver(home) as observer:
        clocks.now, clocks.error = clocks.now + HOUR, 0
        assert silence(home) == (True, known + HOUR)
        hear(observer, node)
        assert silence(home) == (False, 0)
