"""The CT-3's clock against this computer's, in simulated time."""

import random

import numpy as np
import pytest

from sealmote.lab.power.meters.shizuku_frames import Report
from sealmote.lab.power.meters.shizuku_timeline import MeterClock, Timeline
from sealmote.lab.power.samples import Break

EPOCH = 1_800_000_000_000_000
SECOND = 1_000_000
PARTED = "the meter's clock and this computer's parted"


@pytest.mark.parametrize("ppm", [-100, 100])
def test_72_hours_do_not_drift(ppm):
    draw = random.Random(ppm)
    clock = MeterClock(0, EPOCH + 30_000)
    worst_us = 0
    for meter_us in range(SECOND, 72 * 3600 * SECOND, SECOND):
        true_at = EPOCH + meter_us + meter_us * ppm // SECOND
        before = clock.at(meter_us)
        late_us = 300_000 if meter_us % (97 * SECOND) == 0 else int(draw.random() * 2000)
        assert clock.follow(meter_us, true_at + late_us)
        assert clock.at(meter_us) == before
        if meter_us > 60 * SECOND:
            worst_us = max(worst_us, abs(before - true_at))
    assert worst_us < 3000  # left alone, it would be 26 s


def play(*batches, period_us=1000):
    """Batches are (timestamps, arrival). Returns the causes, and the times between them."""
    timeline, causes, runs = Timeline(period_us), [], [[]]
    for stamps, arrived_us in batches:
        for part in timeline.add([Report(us, 5.0, 0.1) for us in stamps], EPOCH + arrived_us):
            if isinstance(part, Break):
                causes.append(part.cause)
                runs.append([])
            else:
                runs[-1] += (part.at - EPOCH).tolist()
    assert (np.diff(np.concatenate(runs)) > 0).all()
    return causes, runs


def steady(first_s, last_s, lag_s=0):
    """A batch a second, of a meter that reports ten times a second."""
    return [
        (range(s * SECOND + 100_000, (s + 1) * SECOND + 1, 100_000), int((s + 1 + lag_s) * SECOND))
        for s in range(first_s, last_s)
    ]


def test_reports_that_come_one_at_a_time_are_all_kept():
    assert play(*(([us], us) for us in (0, 1000, 2000))) == ([], [[0, 1000, 2000]])


def test_one_lost_frame_is_a_break():
    causes, runs = play(([0, 1000], 1000), ([3000, 4000], 4000))
    assert (causes, runs) == (["frames were lost"], [[0, 1000], [3000, 4000]])


@pytest.mark.parametrize("false_us", [7, 2**50])
def test_a_false_timestamp_is_left_out(false_us):
    causes, runs = play(([1000, 2000], 2000), ([false_us, 4000, 5000], 5000))
    assert (causes, runs) == (["frames were lost"], [[1000, 2000], [4000, 5000]])


def test_a_restart_is_a_break_and_time_goes_on():
    causes, runs = play(([50_000, 51_000], 1000), ([0, 1000], 9000))
    assert (causes, runs) == (["the meter restarted"], [[0, 1000], [8000, 9000]])


def test_a_backlog_keeps_the_times_at_which_it_was_measured():
    backlog = [(stamps, 20 * SECOND) for stamps, _ in steady(5, 20)]
    causes, [times] = play(*steady(0, 5), *backlog, *steady(20, 30), period_us=100_000)
    assert not causes
    assert times == pytest.approx(list(range(100_000, 30 * SECOND + 1, 100_000)), abs=1000)


@pytest.mark.parametrize("step_s", [-10, 3600])
def test_setting_this_computers_clock_is_a_break(step_s):
    causes, runs = play(*steady(0, 5), *steady(5, 30, step_s), period_us=100_000)
    assert causes == [PARTED]
    assert runs[-1][-1] == (30 + step_s) * SECOND


def test_a_small_step_back_is_slewed_away():
    causes, [times] = play(*steady(0, 5), *steady(5, 120, -0.2), period_us=100_000)
    assert (causes, len(times)) == ([], 1200)
    assert times[-1] == pytest.approx(119.8 * SECOND, abs=1000)
