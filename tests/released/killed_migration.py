"""Kills a migration before each of its writes in turn. Run it as a module, since it forks."""

import itertools
import json
import os
import signal
import sys
from collections import Counter
from pathlib import Path

from sealmote.home.folder import Home
from sealmote.store import database, rows
from sealmote.store.status import node_statuses
from sealmote.store.writer import Writer
from support.killed_store import before_each_change


def start_observer(home):
    Writer(home.store_file, 0, "test", "openssl", "none").close(0)


def contents(home):
    with database.reading(home.store_file) as db:
        assert db.execute("PRAGMA main.integrity_check").fetchall() == [("ok",)]
        counts = {name: (each.stored, each.lost) for name, each in node_statuses(db).items()}
        return (list(rows.select(db)), counts), db.execute("PRAGMA user_version").fetchone()[0]


def was_killed(home, change):
    if not (child := os.fork()):
        changes = itertools.count()
        _hooks = before_each_change(
            lambda: next(changes) == change and os.kill(os.getpid(), signal.SIGKILL)
        )
        start_observer(home)
        os._exit(0)
    status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    assert status in (0, -signal.SIGKILL)
    return bool(status)


def main(folder):
    home, formats = Home(Path(folder)), Counter()
    original, (whole, _) = home.store_file.read_bytes(), contents(home)
    for change in itertools.count():
        for file in home.folder.glob("store.sqlite*"):
            file.unlink()
        home.store_file.write_bytes(original)
        killed = was_killed(home, change)
        found, number = contents(home)
        assert found == whole, f"after change {change}"
        formats[number] += 1
        start_observer(home)
        assert contents(home) == (whole, database.FORMAT), f"resumed after change {change}"
        if not killed:
            break
    print(json.dumps(formats))


if __name__ == "__main__":
    main(*sys.argv[1:])
