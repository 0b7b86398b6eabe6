"""One seed's run: a home under faults, then a calm in which it must recover by itself."""

import os
import random
import tempfile
from collections import Counter
from contextlib import ExitStack, chdir, redirect_stdout
from pathlib import Path
from unittest import mock

from sealmote.home.folder import Home
from sealmote.home.keys import Key, KeyFile
from sealmote.home.overview import overview
from sealmote.home.provisioning import encode, node_file
from sealmote.nodes import cabling
from sealmote.store import database, orders
from sealnode import app, counters, node
from sealnode.app.sender import AppSender
from sealnode.protocol.sender import Sender
from sealnode.sampler import Sampler

from . import faults
from .board import Board
from .host import Host
from .ledger import Ledger
from .network import Network
from .porch import NAMES, Porch
from .timeline import SECOND, Timeline
from .updates import TARGET, Updates

# A round trip carries 22 readings, so a full backlog of 512 is 9 s behind. `_check` allows 20.
_NODES = """
[network]
address = "127.0.0.1"
[nodes]
quick = {{interval_s = {quick_s}, backlog = 512}}
brisk = {{interval_s = {quick_s}, cipher = "aes128", transport = "http"}}
fresh = {{interval_s = 3, agreement = "ephemeral"}}
small = {{interval_s = 10, backlog = 4}}
sleepy = {{interval_s = 12, deep_sleep = true}}
frugal = {{interval_s = 2, deep_sleep = true, send_every = 10, curve = "x25519-mlkem768"}}
porch = {{interval_s = 8, app = "porch.py"}}
gate = {{interval_s = 12, app = "porch.py", deep_sleep = true}}
"""
_BETWEEN_FAULTS_S = 8
_RECOVERY_S = 200  # two waits of 64 s for an ACK, and then an old HELLO that must be insisted on
# A sync makes no difference to what a kill leaves, and in memory it costs nothing.
_SCRATCH = "/dev/shm" if os.path.isdir("/dev/shm") else None


class World:
    def __init__(self, seed, folder, quick_s):
        self.chance, self.folder = random.Random(seed), folder
        self.timeline, self.ledger = Timeline(), Ledger()
        self.home = Home.create(folder / "home", _NODES.format(quick_s=quick_s))
        self.backup = Home(folder / "backup")
        self.network, self.host = Network(self), Host(self)
        self.porch, self.updates = Porch(self), Updates(self)
        (self.home.folder / "porch.py").write_text("def setup(node): pass")
        self.boards, self.images = [], []
        self.struck = Counter()
        self._is_calm = False

    def stand_ins(self):
        """Clocks, randomness, the link and the sensor. The others only watch."""

        def sensor(sampler):
            sampler.sensor = "simulated"
            return sampler._board

        def sender(settings, backlog, counters, board):
            board.sender = Sender(settings, backlog, counters, board)
            return board.sender

        def app_sender(owner, *rest):
            owner._board.sender = AppSender(owner, *rest)
            return owner._board.sender

        return [
            mock.patch("sealmote.support.clocks.time", self.timeline),
            mock.patch("sealmote.observer.roster._Sources.random", self.chance.randbytes),
            mock.patch.object(
                node,
                "make_link",
                lambda own, board, _: getattr(board, "board", board).dialling(own),
            ),
            mock.patch("secrets.token_bytes", self.chance.randbytes),
            mock.patch.object(node, "Sender", sender),
            mock.patch.object(app, "AppSender", app_sender),
            mock.patch.object(Sampler, "_find", sensor),
            mock.patch.object(node, "Backlog", self.ledger.watched_backlog()),
            mock.patch.object(app, "AppBacklog", self.ledger.watched_backlog(app.AppBacklog)),
            mock.patch.object(AppSender, "_obey", self.porch.watched_obeying()),
            mock.patch("sealnode.protocol.noise.CipherState", self.ledger.watched_cipher()),
        ]

    def any_board(self):
        return self.chance.choice(self.boards)

    def flash(self, board, reserved=0):
        home, name = self.home, board.name
        key = Key(home.unused_key(name).generation, self.chance.randbytes(32), "board")
        KeyFile(key.generation, (key,)).save(home.key_path(name))
        board.switch_off()
        mark, manifest = cabling.describe(home, name, key, TARGET)
        cabling.note(home, name, mark, manifest)
        board.has_stopped, board.files = (
            False,
            {
                "node.json": encode(node_file(home, name, key) | {"mark": mark}),
                counters.file_name(key.generation): counters.encode(0, reserved),
            },
        )
        board.switch_on()

    def flash_the_refused(self):
        """What a user must do for a board that has stopped, or whose key the home lacks."""
        for board in self._originals:
            known = [key.secret for key in self.home.key_file(board.name).keys]
            if board.has_stopped or board.settings["key"] not in known:
                self.flash(board)

    def remove(self, board):
        board.switch_off()
        if board in self.boards:
            self.boards.remove(board)

    def live(self, faulty_s):
        for name in self.home.settings().nodes:
            board = Board(self, name, {}, has_randomness=self.chance.random() < 0.5)
            self.boards.append(board)
            self.flash(board)
            self.images.append((board, board.files))
        self._originals = list(self.boards)
        self.host.start()
        self.host.idle()
        faults.home_backed_up(self)
        self.timeline.after(5 * SECOND, self._strike)
        self.timeline.run(faulty_s * SECOND)
        self._calm()
        return self._check()

    def end(self):
        for board in self.boards:
            board.switch_off()
        self.host.kill()

    def _strike(self):
        if self._is_calm:
            return
        (fault,) = self.chance.choices(list(faults.FAULTS), faults.FAULTS.values())
        self.struck[fault.__name__] += 1
        if mend := fault(self):
            self.timeline.after(self.chance.expovariate(1 / 15) * SECOND, self._mend, mend)
        self.timeline.after(self.chance.expovariate(1 / _BETWEEN_FAULTS_S) * SECOND, self._strike)

    def _mend(self, mend):
        if not self._is_calm:
            mend()

    def _calm(self):
        """The wall clock stays as wrong as it is, and a board whose counters went back stays so."""
        self._is_calm = True
        self.network.mend()
        self.host.disk_is_full = False
        self.host.start()
        for clone in self.boards[len(self._originals) :]:
            self.remove(clone)
        for board in self.boards:
            board.loses_power_after_an_order = False
            board.switch_on()
        self.timeline.run(SECOND)
        self.flash_the_refused()
        self.timeline.run(_RECOVERY_S * SECOND)

    def _check(self):
        ledger = self.ledger
        first = len(ledger.takers)
        last_orders = [self.porch.give(name) for name in NAMES]
        self.timeline.run(15 * SECOND)
        later = range(first, len(ledger.takers))
        self.timeline.run(20 * SECOND)
        stored = ledger.check(self.home.store_file)
        assert {ledger.takers[n] for n in later} == {board.name for board in self.boards}
        waiting = {ledger.takers[n] for n in later if n not in ledger.acknowledged}
        assert not waiting, f"delivery did not resume for {sorted(waiting)}"
        assert not any(each["silent"] for each in overview(self.home)["nodes"])
        self.porch.check(self.home.store_file)
        with database.reading(self.home.store_file) as db:
            states = [orders.one(db, order.id).state for order in last_orders]
        assert states == ["done"] * len(NAMES), "orders did not resume"
        self.struck["orders_carried_out"] = self.porch.carried_out.total()
        counts = {"taken": len(ledger.takers), "acknowledged": len(ledger.acknowledged)}
        return (
            self.struck
            + self.updates.counts
            + Counter(counts, frames=ledger.frames, stored=len(stored))
        )


def run(seed, faulty_s, quick_s):
    """Returns counts of faults and readings. Raises AssertionError at a broken promise."""
    with ExitStack() as stack:
        folder = stack.enter_context(tempfile.TemporaryDirectory(dir=_SCRATCH))
        world = World(seed, Path(folder), quick_s)
        for manager in chdir(folder), redirect_stdout(None), *world.stand_ins():
            stack.enter_context(manager)
        stack.callback(world.end)
        return world.live(faulty_s)
