import random
import statistics

import pytest

from sealmote.observer.clock import NodeClock

WRAP = 1 << 30


def exchanges(skew, interval_us, up_us, down_us, count, rng):
    """Yields the true one-way delay, and the four timestamps as the observer gets them."""
    for index in range(count):
        sent = index * interval_us
        up, down = (least + int(rng.expovariate(1 / 4000)) for least in (up_us, down_us))
        hold = rng.randrange(500, 5000)
        ticks = [int(WRAP - 3e6 + t * (1 + skew)) for t in (sent, sent + up + hold + down)]
        yield up, (ticks[0] % WRAP, 7 * 10**12 + sent + up, hold, ticks[1] - ticks[0])


@pytest.mark.parametrize("skew", [0, 0.03, -0.03, 40e-6])
@pytest.mark.parametrize("interval_us", [100_000, 10**6, 60 * 10**6, 1500 * 10**6])
@pytest.mark.parametrize(("up_us", "down_us"), [(2000, 2000), (30_000, 500), (500, 30_000)])
def test_the_true_delay_is_always_within_the_bound(skew, interval_us, up_us, down_us):
    clock = NodeClock()
    for truth, stamps in exchanges(skew, interval_us, up_us, down_us, 1500, random.Random(1)):
        delay = clock.transport(*stamps)
        assert abs(delay.us - truth) <= delay.bound_us


def test_it_follows_jitter_far_better_than_half_the_round_trip():
    clock, ours, halves = NodeClock(), [], []
    for truth, stamps in exchanges(0.03, 10**6, 2000, 2000, 2000, random.Random(2)):
        ours.append(abs(clock.transport(*stamps).us - truth))
        halves.append(abs((stamps[3] / 1.03 - stamps[2]) / 2 - truth))
    assert statistics.mean(ours) < statistics.mean(halves) / 4


def test_it_starts_again_when_a_clock_jumps():
    clock = NodeClock()
    for index, (truth, stamps) in enumerate(exchanges(0, 10**6, 2000, 2000, 60, random.Random(3))):
        delay = clock.transport((stamps[0] + 777_777 * (index > 30)) % WRAP, *stamps[1:])
        assert abs(delay.us - truth) <= delay.bound_us


def test_a_round_trip_shorter_than_the_hold_gives_no_figure():
    assert NodeClock().transport(0, 1000, hold=5000, round_us=100) is None
