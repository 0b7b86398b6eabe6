"""A home whose disk fills while `serve` runs. As a module, it mounts a small one in its folder."""

import os
import resource
import subprocess
import sys
import threading
import time
from contextlib import contextmanager, suppress
from pathlib import Path

from sealmote.home.folder import Home
from sealmote.home.overview import overview
from support.commands import Background, Serve, eventually, exported

COUNT = 60


@contextmanager
def no_space(home, _serve):
    ballast = home.folder / "ballast"
    with ballast.open("wb", buffering=0) as file, suppress(OSError):
        while True:
            file.write(bytes(4096))
    assert os.statvfs(home.folder).f_bavail == 0
    yield
    ballast.unlink()


@contextmanager
def size_limit(_home, serve):
    limits = resource.prlimit(serve.process.pid, resource.RLIMIT_FSIZE)
    resource.prlimit(serve.process.pid, resource.RLIMIT_FSIZE, (4096, limits[1]))
    yield
    resource.prlimit(serve.process.pid, resource.RLIMIT_FSIZE, limits)


def stored(home):
    return [node["stored"] for node in overview(home)["nodes"]]


def fill_and_free(home, fault):
    home.add_node("attic", {})
    home.add_node("cellar", {"transport": "http", "agreement": "ephemeral"})
    limits = ("--runtime", "cpython", "--interval", 0.1, "--count", COUNT)
    with (
        Serve(home) as serve,
        Background(home, "node", "run", "attic", *limits) as attic,
        Background(home, "node", "run", "cellar", *limits) as cellar,
    ):
        log = []
        reader = threading.Thread(target=lambda: log.extend(serve.process.stderr))
        reader.start()

        def said(words):
            return [line for line in log if words in line]

        eventually(lambda: min(stored(home)) >= 2)
        with fault(home, serve):
            eventually(lambda: said("cannot store"))
            time.sleep(3)  # each node sends again
            assert max(stored(home)) < COUNT, "the run was over before the disk filled"
            assert len(exported(home)) >= 4, "what was stored can still be read"
        assert [node.result()["taken"] for node in (attic, cellar)] == [COUNT, COUNT]
        serve.process.terminate()
        reader.join()
        assert serve.process.wait() == 0

    rows = exported(home)
    for name in ("attic", "cellar"):
        own = [row for row in rows if row["node"] == name]
        assert [int(row["seq"]) for row in own] == list(range(COUNT))
        assert any(row["resend"] == "1" for row in own)
    assert len(said("cannot store")) == len(said("storing again")) == 1, log
    assert not said("Traceback"), log
    return said("cannot store")[0]


if __name__ == "__main__":
    subprocess.run(["mount", "-t", "tmpfs", "-o", "size=8m", "tmpfs", sys.argv[1]], check=True)
    small = Home.create(Path(sys.argv[1], "home"), "[serve]\nhttp_port = 0\nmqtt_port = 0\n")
    print(fill_and_free(small, no_space))
