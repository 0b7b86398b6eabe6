"""Energy for one operation, against meters that are told what to show."""

import itertools
import json

import numpy as np
import pytest

from sealmote.cli import bench
from sealmote.lab.power import operation
from sealmote.lab.power.meter import MeterError, Model
from sealmote.lab.power.meters import choice
from sealmote.lab.power.samples import Break, Samples
from sealmote.support.errors import UserError
from support.plugged import Plugged, Watching


class Bench:
    """A device and a meter that is 0.45 s behind it, on a clock of their own."""

    def __init__(self, monkeypatch, extra_amps, step_a=1e-4, sign=1):
        self.model = Model("known", "Known", 0.01, step_a)
        self._extra, self._sign = itertools.cycle(extra_amps), sign
        self._now, self._unread, self._amps = 0, [], 0.07
        monkeypatch.setattr(operation, "wall_clock_us", lambda: self._now)

    def idle(self, seconds):
        return self._spend(seconds, 0.07, 0)

    def busy(self, seconds):
        return self._spend(seconds, 0.07 + next(self._extra), round(seconds * 100))

    def _spend(self, seconds, amps, count):
        # The link takes 0.2 s each way, and the device draws 0.3 A meanwhile.
        shown = [0.3] * 65 + [amps] * (round(seconds * 100) - 45) + [0.3] * 20
        at = self._now + 10_000 * np.arange(len(shown)) + 5000
        self._unread.append(Samples(at, np.full(len(at), 5.0), self._sign * np.array(shown)))
        self._now += 10_000 * len(shown)
        return operation.Phase(seconds, count)

    def read(self):
        return [self._unread.pop(0)] if self._unread else []

    def measure(self):
        return operation.measure(self, self.idle, self.busy)


@pytest.mark.parametrize("sign", [1, -1])
def test_the_interval_is_students_and_leaves_out_settling_and_the_link(monkeypatch, sign):
    found = Bench(monkeypatch, [0.018, 0.019, 0.020, 0.021, 0.022], sign=sign).measure()
    # 5 V x 20 mA x 10 ms, and 2.776 x 79.06 uJ / sqrt(5)
    assert found[:3] == pytest.approx((1000e-6, 901.85e-6, 1098.15e-6), rel=1e-4)
    assert (found.idle_watts, found.busy_watts) == pytest.approx((0.35, 0.45))
    assert not found.too_small


@pytest.mark.parametrize(
    ("extra_amps", "step_a"),
    [([0.0005], 0.001), ([0.004, -0.003, 0.002], None), ([-0.01], 1e-4), ([0], 0.001)],
    ids=["under a step", "in the noise", "below idle", "no change"],
)
def test_what_the_meter_cannot_see_gets_only_a_bound(monkeypatch, extra_amps, step_a):
    found = Bench(monkeypatch, extra_amps, step_a).measure()
    assert (found.too_small, found.joules, found.joules_low) == (True, None, None)
    assert found.joules_high > max(np.mean(extra_amps) * 5 * 0.01, 0)


def test_a_meter_that_fails_gives_no_figure(monkeypatch):
    def chopped():
        rows = [row for part in whole() for row in zip(*part, strict=True)]
        return [part for row in rows for part in (Samples.of([row]), Break("noise"))]

    def gone():
        raise MeterError("the meter is gone")

    with pytest.raises(UserError, match="reads no current"):
        Bench(monkeypatch, [0.02], sign=0).measure()
    rig = Bench(monkeypatch, [0.02])
    whole = rig.read
    for rig.read, cause in ((chopped, "missed most"), (gone, "is gone")):
        with pytest.raises(UserError, match=cause):
            rig.measure()


def test_the_table_keeps_three_figures():
    seen = {"joules": 0.04192, "joules_low": 0.0401, "joules_high": 0.04374, "too_small": False}
    unseen = {"joules": None, "joules_low": None, "joules_high": 4.123e-9, "too_small": True}
    assert bench._energy(seen) == ("41,920", "40,100 to 43,740")
    assert bench._energy(unseen) == ("too small", "under 0.00412")


def test_the_command_measures_a_board(tmp_path, stack, monkeypatch, capsys):
    board = stack.enter_context(Plugged(tmp_path, boot_s=0))
    monkeypatch.setattr(choice, "opener", lambda *_: lambda: Watching(board))
    monkeypatch.setattr(operation, "_SETTLE_S", 0.05)
    monkeypatch.setattr(operation, "_WINDOW_S", 0.4)
    spells, whole = [], operation.measure

    def noting(meter, idle, busy):
        return whole(meter, idle, lambda seconds: spells.append(busy(seconds)) or spells[-1])

    monkeypatch.setattr(operation, "measure", noting)
    bench.primitives(job=["aes128-gcm"], port=board.port, meter="ct3", as_json=True)
    (row,) = json.loads(capsys.readouterr().out)
    assert (row["idle_watts"], row["busy_watts"]) == pytest.approx((0.35, 0.45))
    each_s = [spell.seconds / spell.operations for spell in spells]
    assert 0.1 * min(each_s) <= row["joules"] <= 0.1 * max(each_s)
    assert (row["meter"], row["timing"]) == ("Known", "emulated")


def test_a_bad_meter_is_refused_before_the_board_is_stopped(tmp_path, stack):
    board = stack.enter_context(Plugged(tmp_path))
    for port, meter_port, cause in (
        (None, None, "name the board with --port"),
        (board.port, board.port, "the board's port"),
        (board.port, str(tmp_path / "absent"), "absent"),
    ):
        with pytest.raises(UserError, match=cause):
            bench.primitives(port=port, meter="tc66", meter_port=meter_port)
    assert board.received == b""
