from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sealmote.lab.power.integration import BIN_US, Bin, Gap, Integrator
from sealmote.lab.power.samples import Samples

LONGEST_US = 1_000_000
START = 1_700_000_000_000_000
FORWARD = st.integers(1, 200_000) | st.sampled_from([BIN_US, LONGEST_US, LONGEST_US + 1, 10**8])
ANY_STEP = FORWARD | st.sampled_from([0, -1, -100_000, -LONGEST_US - 1, -(10**8), -(10**8) + 5])


def logs(steps):
    def timed(rows):
        times = START + np.cumsum([step for step, _, _ in rows])
        return [(at, mv / 1000, ma / 1000) for at, (_, mv, ma) in zip(times, rows, strict=True)]

    row = st.tuples(steps, st.integers(0, 20_000), st.integers(-3000, 3000))
    return st.lists(row, min_size=2, max_size=25).map(timed)


def integrate(*pieces):
    """A piece is a list of rows, or the cause of a cut."""
    integrator, parts = Integrator(LONGEST_US), []
    for piece in pieces:
        if isinstance(piece, str):
            integrator.cut(piece)
        else:
            parts += integrator.add(Samples.of(piece))
    return parts + integrator.flush(), integrator.dropped


def steady(*times_ms):
    return [(START + 1000 * ms, 5.0, 0.2) for ms in times_ms]


def total(parts, field):
    return sum(getattr(part, field) for part in parts if isinstance(part, Bin))


def gaps(parts):
    return [part for part in parts if isinstance(part, Gap)]


@given(logs(ANY_STEP), st.lists(st.integers(0, 25), max_size=6))
def test_any_chunking_gives_the_same_bins(rows, splits):
    whole, dropped = integrate(rows)
    chunks = [rows[a:b] for a, b in pairwise([0, *sorted(splits), len(rows)])]
    for parts, count in (integrate(*chunks), integrate(*([row] for row in rows))):
        assert count == dropped
        assert [part[:3] for part in parts] == [part[:3] for part in whole]
        assert [part[3:] for part in parts] == [pytest.approx(part[3:]) for part in whole]
    assert all(a.ended_at == b.started_at for a, b in pairwise(whole))
    assert all(part.started_at < part.ended_at for part in whole)
    assert total(whole, "steps") + len(gaps(whole)) + dropped == len(rows) - 1


@given(logs(FORWARD))
def test_it_agrees_with_a_plain_trapezoid_and_leaves_out_the_gaps(rows):
    joules = coulombs = 0
    long_steps, peaks = [], []
    for (t0, v0, a0), (t1, v1, a1) in pairwise(rows):
        if t1 - t0 > LONGEST_US:
            long_steps.append(Gap(t0, t1, "no samples"))
        else:
            joules += (v0 * a0 + v1 * a1) / 2 * (t1 - t0) / 1e6
            coulombs += (a0 + a1) / 2 * (t1 - t0) / 1e6
            peaks += [abs(v0 * a0), abs(v1 * a1)]
    parts, dropped = integrate(rows)
    assert (gaps(parts), dropped) == (long_steps, 0)
    assert total(parts, "joules") == pytest.approx(joules, abs=1e-9)
    assert total(parts, "coulombs") == pytest.approx(coulombs, abs=1e-9)
    assert max((p.peak_w for p in parts if isinstance(p, Bin)), default=0) == max(peaks, default=0)


@pytest.mark.parametrize("spike_ms", [1, 100, 249, 250, 251])
def test_a_spike_of_one_sample_counts_wherever_it_falls(spike_ms):
    parts, _ = integrate([(START + 1000 * ms, 5, 2 * (ms == spike_ms)) for ms in range(1001)])
    assert len(parts) == 4
    assert total(parts, "joules") == pytest.approx(0.01)
    assert max(part.peak_w for part in parts) == 10


@pytest.mark.parametrize("error_us", [10**15, 3 * LONGEST_US, -3 * LONGEST_US, -START])
@pytest.mark.parametrize("place", [1, 2, 5, 8])
def test_one_wild_time_costs_one_sample(place, error_us):
    rows = steady(*range(0, 1000, 100))
    rows[place] = (rows[place][0] + error_us, 188.0, 9.0)
    parts, dropped = integrate(rows)
    assert (gaps(parts), dropped) == ([], 1)
    assert total(parts, "joules") == pytest.approx(0.9)


def test_a_wild_first_time_is_outvoted():
    parts, dropped = integrate(steady(10**9, 100, 200, 300, 400))
    assert (parts[0].started_at, gaps(parts), dropped) == (START + 200_000, [], 2)
    assert total(parts, "joules") == pytest.approx(0.2)


def test_repeated_and_earlier_times_are_dropped_and_counted():
    parts, dropped = integrate(steady(0, 100, 100, 50, 200))
    assert (parts, dropped) == ([pytest.approx((START, START + 200_000, 2, 0.2, 0.04, 1))], 2)


def test_a_cut_makes_even_a_short_step_a_gap_and_its_first_cause_stands():
    parts, _ = integrate("early", steady(0, 10), "first", steady(10), "second", steady(20, 30))
    assert gaps(parts) == [Gap(START + 10_000, START + 20_000, "first")]
    assert total(parts, "joules") == pytest.approx(0.02)


def test_a_wild_time_just_before_a_cut_does_not_hide_what_follows():
    parts, _ = integrate(steady(0, 10, 10**9), "gone", steady(20, 30))
    assert gaps(parts) == [Gap(START + 10_000, START + 20_000, "gone")]
    assert total(parts, "joules") == pytest.approx(0.02)
