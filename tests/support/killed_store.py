"""Kills an observer at chosen moments, and examines what it leaves. Run it as a module.

It forks for each moment, which a process with threads, such as pytest's, should not do.
"""

import _sqlite3
import ctypes
import itertools
import json
import os
import random
import signal
import sys
import time
import traceback
from collections import Counter
from contextlib import closing
from pathlib import Path

from sealmote.home.folder import Home
from sealmote.store import database, rows
from support.wired import WiredNode, WiredObserver

READINGS = 6
# A Python that has SQLite linked into itself may hide these functions.
SQLITE = ctypes.CDLL(getattr(_sqlite3, "__file__", None))
CAN_HOOK = hasattr(SQLITE, "sqlite3_vfs_find")
CHANGES = {  # the calls by which SQLite changes a file, with their arguments
    b"pwrite64": (ctypes.c_int, ctypes.c_void_p, ctypes.c_size_t, ctypes.c_int64),
    b"pwrite": (ctypes.c_int, ctypes.c_void_p, ctypes.c_size_t, ctypes.c_int64),
    b"ftruncate": (ctypes.c_int, ctypes.c_int64),
    b"unlink": (ctypes.c_void_p,),
}


class Vfs(ctypes.Structure):
    """sqlite3_vfs, version 3. Its system calls can be replaced, for tests such as this."""

    _fields_ = (
        ("sizes", ctypes.c_int * 3),
        ("others", ctypes.c_void_p * 16),
        ("set_call", ctypes.CFUNCTYPE(ctypes.c_int, *[ctypes.c_void_p] * 3)),
        ("get_call", ctypes.CFUNCTYPE(ctypes.c_void_p, *[ctypes.c_void_p] * 2)),
    )


def before_each_change(action):
    """Returns the hooks, which must be kept."""
    if not CAN_HOOK:
        return []
    find = SQLITE.sqlite3_vfs_find
    find.restype = ctypes.POINTER(Vfs)
    vfs, hooks = find(None), []
    for name, arguments in CHANGES.items():
        if address := vfs.contents.get_call(vfs, name):
            kind = ctypes.CFUNCTYPE(ctypes.c_int, *arguments)
            real = kind(address)
            hooks.append(kind(lambda *given, real=real: action() or real(*given)))
            vfs.contents.set_call(vfs, name, hooks[-1])
    return hooks


def live(home, tell):
    """Creation, commits, a checkpoint with the log's reuse, and the checkpoint of a clean stop."""
    node = WiredNode("attic", home.key_file("attic").keys[0])
    tell("creation")
    with WiredObserver(home) as observer:
        for seq in range(READINGS):
            tell("commit")
            node.take(seq)
            observer.settle(node)
            tell(node.backlog.first)
            if seq == READINGS // 2:
                tell("checkpoint")
                with closing(database.open_for_writing(home.store_file)) as db:
                    db.execute("PRAGMA wal_checkpoint")
        tell("stop")
    tell("done")


def run(home, change=None, after_s=None):
    """Returns the phase in which it ended, and how many readings the node had seen acknowledged."""
    for file in home.folder.glob(f"{home.store_file.name}*"):
        file.unlink()
    reader, writer = os.pipe()
    if not (child := os.fork()):
        try:
            changes = itertools.count()
            _hooks = before_each_change(
                lambda: next(changes) == change and os.kill(os.getpid(), signal.SIGKILL)
            )
            live(home, lambda news: os.write(writer, f"{news}\n".encode()))
        except BaseException:
            traceback.print_exc()
            os._exit(1)
        os._exit(0)
    os.close(writer)
    with open(reader) as pipe:
        told = [pipe.readline().strip()]
        if after_s is not None:
            time.sleep(after_s)
            os.kill(child, signal.SIGKILL)
        told += pipe.read().split()
    assert os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) in (0, -signal.SIGKILL)
    acknowledged = max((int(word) for word in told if word.isdigit()), default=0)
    return [word for word in told if word.isalpha()][-1], acknowledged


def examine(home, acknowledged):
    """First as `export` would, with no observer to mend it, and then as the next observer."""
    with database.reading(home.store_file) as db:
        assert db.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
        stored = [(row[3], round(100 * row[5])) for row in rows.select(db)]
    assert stored == [(seq, seq) for seq in range(len(stored))]
    assert len(stored) >= acknowledged
    with WiredObserver(home) as observer:
        assert len(observer.rows()) == len(stored)


def main(folder, timed_kills):
    home = Home.create(Path(folder))
    home.add_node("attic", {})
    phases = Counter()
    for change in itertools.count():
        began = time.monotonic()
        phase, acknowledged = run(home, change)
        life_s = time.monotonic() - began
        print(f"change {change}, in {phase}", file=sys.stderr)
        examine(home, acknowledged)
        if phase == "done":
            break
        phases[phase] += 1
    chance = random.Random(0)
    for _ in range(int(timed_kills)):  # these can fall among the writes to shared memory
        examine(home, run(home, after_s=chance.uniform(0, life_s))[1])
    print(json.dumps(phases))


if __name__ == "__main__":
    main(*sys.argv[1:])
