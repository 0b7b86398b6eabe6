"""A board for the real node to run on: its flash, its clocks, its sensor and its link."""

from collections import deque

from sealnode import Stop, start
from sealnode.boards.base import BaseBoard

from .timeline import SECOND, Processor

_TICKS = 2**30


class Board(BaseBoard):
    runtime = "host"

    def __init__(self, world, settings, files, has_randomness):
        self._world, self._timeline = world, world.timeline
        self.settings, self.files = settings, files
        self.name = settings["name"]
        self.has_randomness = has_randomness
        self.has_stopped = self.is_joined = self.loses_power_after_an_order = False
        self.sender = self._processor = None
        # Most start their stopwatch at zero, as a chip does, and some just short of its wrap.
        self._first_tick = world.chance.choice([0, 0, _TICKS - 20 * SECOND])
        self._inbox = deque(maxlen=8)

    def switch_on(self):
        if not self._processor:
            self._processor = Processor(self._timeline, self._run)

    def switch_off(self):
        if self._processor:
            self._processor.cut_power()
        self._processor, self._rtc_memory = None, b""

    def hear(self, frame):
        if self.is_joined:
            self._inbox.append(frame)
            self._processor.interrupt()

    def _run(self):
        self._began = self._timeline.now
        try:
            while True:
                app = self._world.porch.app(self)
                start.run_boot(app._settings if app else self.settings, self, app)
        except Stop:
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
        return self.files[name]

    def save(self, name, content):
        self.files[name] = content

    def about(self):
        return {}

    def free_heap(self):
        return None

    # Of its sensor's driver

    def read(self):
        return self._world.ledger.take(self.name)

    # And of its link

    server = "nowhere:0"

    def open(self):
        if self.is_joined:
            return False
        self._processor.wait(self._world.chance.uniform(0.05, 1) * SECOND)
        if self._world.network.is_down:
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
