"""A node with an app, whose frames the test carries to a real observer."""

from sealmote.home.provisioning import node_file
from sealnode.app import App
from sealnode.boards.base import BaseBoard
from sealnode.counters import Counters

from .wired import PoorBoard


class _Board(BaseBoard, PoorBoard):
    now = 0
    ready = sleep_ms = None

    def now_ms(self):
        return self.now

    def bus(self):
        return None


class WiredApp:
    """It has a `door`, a `battery`, a `fan`, a `speed` and a `chime`. `did` lists its orders."""

    def __init__(self, home, name="porch", **choices):
        home.add_node(name, {"app": "porch.py", "interval_s": 600} | choices)
        self.name, key = name, home.key_file(name).keys[0]
        self.settings = node_file(home, name, key) | {"key": key.secret, "seed": bytes(32)}
        self.board, self.did, self.door, self.volts = _Board(), [], 0, 3.7
        self.restart()

    def setup(self, node):
        node.binary_sensor("door", lambda: self.door, device_class="door")
        node.sensor("battery", lambda: self.volts, "V", 2, "voltage")
        node.switch("fan", lambda on: self.did.append(("fan", on)))
        node.number("speed", lambda to: self.did.append(("speed", to)), 0, 100)
        node.button("chime", lambda: self.did.append("chime"))

    def restart(self):
        self.app = app = App(self.settings, self.board)
        self.setup(app)
        self.backlog = app._begin()
        self.sampler, self.sender, _ = app._parts(self.backlog, Counters(self.board, 1))

    def look(self, later_ms=0):
        self.board.now += later_ms
        self.sampler.poll(self.board.now)

    def next_frame(self):
        self.look()
        self.board.now += self.sender.wait_ms(self.board.now) or 0
        frame = self.sender.poll(self.board.now)
        return frame and bytes(frame)

    def receive(self, frame):
        self.sender.receive(frame, self.board.now)
