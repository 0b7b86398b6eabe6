"""Cuts the power in the middle of a flash write, and sees what the board comes back with.

python -m updates.power_cuts    makes all the cuts that docs/figures.md describes
"""

import itertools
import logging
import os
import tempfile
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

import pytest

from sealmote.home.runtimes import Runtime
from sealnode.protocol import frames
from sealnode.update.trial import RESTART_STATUS
from support.commands import reserved_port
from support.releases import offer_release
from support.workbench import POWER_CUT, Workbench, edit

# The starts of each: the one that fetches it, its trial, and the one after going back.
STARTS = {"kept": (0, 1), "crashes": (1, 2), "unreachable": (1, 2)}
_OLD, _NEW = (1, 1, 1, "chacha20"), (2, 2, 2, "aes128")
# Fetching Sealmote's code takes thousands of writes, and a cut there takes seconds. The step is
# odd, so that the cuts fall at every place in a sector.
_CODE_STEP = 7


def _app(version, ending=""):
    entry = f"""import part, sealcrypto
def setup(node):
    node.sensor("first", lambda: {version})
    node.sensor("second", lambda: part.VERSION)
    node.sensor("new_module", lambda: int("updates/" in str(sealcrypto)))
    {ending}
"""
    return {"__init__.py": entry, "part.py": f"VERSION = {version}\n"}


def cut_throughout(folder, runtime, ending, writes, with_code=False):
    """`writes(start)` counts those at which to cut. Returns how many cuts each start got."""
    cuts = []
    trial_s = 1 if ending == "unreachable" else 60
    with (
        Workbench(folder, runtime, _app(1), trial_s=trial_s) as bench,
        pytest.MonkeyPatch.context() as patch,
    ):
        bench.settle()
        if with_code:
            offer_release(patch, "next")
        bench.write_app(_app(2, "1 / 0" if ending == "crashes" else ""))
        edit(bench.home, "nodes", "porch", cipher="aes128")
        if ending == "unreachable":
            edit(bench.home, "serve", http_port=reserved_port())
        bench.queue(new_key=True)
        for start in range(STARTS[ending][-1] + 1):
            bench.save(before := folder / f"before-{start}")
            earlier = list(bench.frames)
            cuts.append(0)
            for write in writes(start) if start in STARTS[ending] else ():
                if bench.live(bench.settled(), "--cut-at-write", write) != POWER_CUT:
                    break
                _check(bench, ending, with_code)
                cuts[-1] += 1
                bench.restore(before)
                bench.frames[:] = earlier
            bench.restore(before)
            bench.frames[:] = earlier
            assert bench.live(bench.settled()) in (RESTART_STATUS, None)
        assert _check(bench, ending, with_code) == (_NEW if ending == "kept" else _OLD)
    return cuts


def _check(bench, ending, with_code):
    found = bench.settle()
    # A reading that a failed trial of another app took keeps only the BME280's values.
    rows = [row for row in bench.rows() if row["first"]]
    seen = [(r["first"], r["second"], r["generation"], r["cipher"]) for r in rows]
    assert set(seen) <= {_OLD, _NEW}, "the node ran a mixture"
    for row in rows:
        has_new_code = with_code and row["first"] == _NEW[0]
        assert (row["firmware"] == "next") == row["new_module"] == has_new_code, "code was mixed"
    assert found.state == ("current" if seen[-1] == _NEW else "gone back")
    assert ending == "kept" or seen[-1] == _OLD
    assert [key.generation for key in bench.home.key_file("porch").keys] == [seen[-1][2]]
    assert not bench.home.updates.names()
    # A session's number and suite are in the clear, and each key here has a suite of its own.
    hellos = {frame for frame, _ in bench.frames if frame[0] == frames.HELLO}
    assert len({frame[:7] for frame in hellos}) == len(hellos), "a session's number came twice"
    status = bench.observer.status("porch")
    assert not status.counters
    assert not status.rejected.keys() - {"unknown_session"}
    return seen[-1]


def _one_share(runtime, ending, with_code, share, shares):
    def writes(start):
        step = _CODE_STEP if with_code and start == 0 else 1
        return itertools.count(1 + share * step, shares * step)

    with tempfile.TemporaryDirectory() as folder:
        return cut_throughout(Path(folder), runtime, ending, writes, with_code)


if __name__ == "__main__":
    logging.disable()  # each going back would have a line
    # The ESP8266's code is frozen into its image.
    updates = (Runtime.ESP8266, False), (Runtime.ESP32, False), (Runtime.ESP32, True)
    shares = os.cpu_count()
    with ProcessPoolExecutor() as pool:
        for (runtime, with_code), ending in itertools.product(updates, STARTS):
            work = partial(_one_share, runtime, ending, with_code, shares=shares)
            cuts = [sum(each) for each in zip(*pool.map(work, range(shares)), strict=True)]
            case = f"{runtime}{' with code' * with_code}, {ending}"
            print(f"{case}: whole after {sum(cuts)} cuts, by start {cuts}", flush=True)
