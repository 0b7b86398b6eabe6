"""A board for the real node to run on: its flash, its clocks, its sensor and its link."""

import shutil
import tempfile
from collections import deque
from pathlib import Path

from sealnode import Stop, start
from sealnode.boards.base import BaseBoard
from sealnode.settings import chosen, go_back, load

from .timeline import SECOND, Processor

_TICKS = 2**30


class Board(BaseBoard):
    runtime = "host"

    def __init__(self, world, name, files, has_randomness):
        self._world, self._timeline = world, world.timeline
        self.name, self._folder = name, Path(tempfile.mkdtemp(dir=world.folder))
        self.files = files
        self.has_randomness = has_randomness
        self.has_stopped = self.is_joined = self.loses_power_after_an_order = False
        self.sender = self._processor = None
        # Most start their stopwatch at zero, as a chip does, and some just short of its wrap.
        self._first_tick = world.chance.choice([0, 0, _TICKS - 20 * SECOND])
        self._inbox = deque(maxlen=8)

    @property
    def files(self):
        """Its flash is a folder, which is the current one while its code runs."""
        paths = filter(Path.is_file, self._folder.rglob("*"))
        return {path.relative_to(self._folder): path.read_bytes() for path in paths}

    @files.setter
    def files(self, files):
        shutil.rmtree(self._folder)
        self._folder.mkdir()
        for name, content in files.items():
            (self._folder / name).parent.mkdir(exist_ok=True)
            (self._folder / name).write_bytes(content)

    @property
    def settings(self):
        return load(self._folder / "node.json")

    def switch_on(self):
        if not self._processor:
            self._processor = Processor(self._timeline, self._run, self._folder)

    def switch_off(self):
        if self._processor:
            self._processor.cut_power()
        self._processor, self._rtc_memory = None, b""

    def hear(self, frame):
        if self.is_joined:
            self._inbox.append(frame)
            self._processor.interrupt()

    def _run(self):
        while not self.has_stopped:
            self._began = self._timeline.now
            try:
                self._run_until_reset(chosen())
            except SystemExit:
                self._rtc_memory = b""
                self.close()

    def _run_until_reset(self, settings):
        self._world.updates.note_start(self, settings)
        try:
            while True:
                app = self._world.porch.app(self, settings)
                start.run_boot(app._settings if app else settings, self, app)
        except Stop as error:
            go_back(settings, error)
            self.has_stopped = True

    # What the node asks of a board

    def now_ms(self):
        return (self._timeline.now - self._began) // 1000

    def ticks_us(self):
        return (self._timeline.now - self._began + self._first_tick) % _TICKS

    def sleep_ms(self, ms):
        self._processor.wait(1000 * ms)

    def deep_sleep(self, ms):
        self.sleep_ms(ms)
        self._began = self._timeline.now

    def random(self, length):
        return self._world.chance.randbytes(length) if self.has_randomness else bytes(length)

    ready = None  # an app's node would dial with it

    def load(self, name):
        return (self._folder / name).read_bytes()

    def save(self, name, content):
        (self._folder / name).write_bytes(content)

    def about(self):
        return {}

    def free_heap(self):
        return None

    # Of its sensor's driver

    def read(self):
        return self._world.ledger.take(self.name)

    # And of its link

    server = "nowhere:0"

    def dialling(self, settings):
        self._address = settings["mqtt_host"]
        return self

    def open(self):
        if self.is_joined:
            return False
        self._processor.wait(self._world.chance.uniform(0.05, 1) * SECOND)
        if self._world.network.is_down or self._address != "127.0.0.1":
            raise OSError("the network is down")
        self.is_joined = True
        return True

    def send(self, frame):
        self._world.network.up(self.name, bytes(frame))

    def receive(self, wait_ms):
        if not self._inbox:
            self._processor.wait(1000 * wait_ms, listening=True)
        return self._inbox.popleft() if self._inbox else None

    def close(self):
        self.is_joined = False
        self._inbox.clear()
