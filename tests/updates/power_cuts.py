"""Cuts the power in the middle of a flash write, and sees what the board comes back with.

python -m updates.power_cuts    cuts it at every write
"""

import itertools
import logging
import tempfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from sealmote.home.runtimes import Runtime
from sealnode.protocol import frames
from sealnode.update.trial import RESTART_STATUS
from support.commands import reserved_port
from support.workbench import POWER_CUT, Workbench, edit

# The starts of each: the one that fetches it, its trial, and the one after going back.
STARTS = {"kept": (0, 1), "crashes": (1, 2), "unreachable": (1, 2)}
_OLD, _NEW = (1, 1, 1, "chacha20"), (2, 2, 2, "aes128")


def _app(version, ending=""):
    entry = f"""import part
def setup(node):
    node.sensor("first", lambda: {version})
    node.sensor("second", lambda: part.VERSION)
    {ending}
"""
    return {"__init__.py": entry, "part.py": f"VERSION = {version}\n"}


def cut_throughout(folder, runtime, ending, writes):
    """`writes()` counts those of a start at which to cut. Returns how many cuts each start got."""
    cuts = []
    with Workbench(folder, runtime, _app(1), trial_s=1 if ending == "unreachable" else 60) as bench:
        bench.settle()
        bench.write_app(_app(2, "1 / 0" if ending == "crashes" else ""))
        edit(bench.home, "nodes", "porch", cipher="aes128")
        if ending == "unreachable":
            edit(bench.home, "serve", http_port=reserved_port())
        bench.queue(new_key=True)
        for start in range(STARTS[ending][-1] + 1):
            bench.save(before := folder / f"before-{start}")
            earlier = list(bench.frames)
            cuts.append(0)
            for write in writes() if start in STARTS[ending] else ():
                if bench.live(bench.settled(), "--cut-at-write", write) != POWER_CUT:
                    break
                _check(bench, ending)
                cuts[-1] += 1
                bench.restore(before)
                bench.frames[:] = earlier
            bench.restore(before)
            bench.frames[:] = earlier
            assert bench.live(bench.settled()) in (RESTART_STATUS, None)
        assert _check(bench, ending) == (_NEW if ending == "kept" else _OLD)
    return cuts


def _check(bench, ending):
    found = bench.settle()
    rows = bench.rows()
    # A reading that a failed trial of another app took keeps only the BME280's values.
    seen = [(r["first"], r["second"], r["generation"], r["cipher"]) for r in rows if r["first"]]
    assert set(seen) <= {_OLD, _NEW}, "the node ran a mixture"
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


def _every_write(case):
    with tempfile.TemporaryDirectory() as folder:
        return cut_throughout(Path(folder), *case, lambda: itertools.count(1))


if __name__ == "__main__":
    logging.disable()  # each going back would have a line
    cases = list(itertools.product((Runtime.ESP32, Runtime.ESP8266), STARTS))
    with ProcessPoolExecutor() as pool:
        for (runtime, ending), cuts in zip(cases, pool.map(_every_write, cases), strict=True):
            print(f"{runtime}, {ending}: whole after {sum(cuts)} cuts, by start {cuts}", flush=True)
