"""A node's sender and a real observer and store, with the test carrying frames between them."""

import itertools
import time

from sealmote.observer.core import Arrival, Observer
from sealmote.store import database, rows
from sealmote.store.status import node_statuses
from sealmote.store.writer import Writer
from sealnode import counters
from sealnode.protocol import frames, noise
from sealnode.protocol.backlog import Backlog
from sealnode.protocol.sender import Sender

SUITES = list(itertools.product(frames.CURVES[1:], frames.CIPHERS[1:]))


class PoorBoard:
    """Its random source is as bad as can be. Its files outlive a restart."""

    def __init__(self, generation=1, reserved=0):
        self.files = {counters.file_name(generation): counters.encode(0, reserved)}
        self.saves = 0

    def random(self, length):
        return bytes(length)

    def ticks_us(self):
        return time.perf_counter_ns() // 1000 & 0x3FFFFFFF

    def load(self, name):
        if name not in self.files:
            raise FileNotFoundError(name)
        return self.files[name]

    def save(self, name, content):
        self.files[name] = content
        self.saves += 1


class WiredNode:
    def __init__(self, name, key, capacity=64, **choices):
        self.name, self._capacity = name, capacity
        self.settings = {
            "name": name,
            "generation": key.generation,
            "key": key.secret,
            "seed": bytes(range(32)),
            "profile": "sealed",
            "transport": "mqtt",
            "agreement": "static",
            "curve": "x25519",
            "cipher": "chacha20",
        } | choices
        self.board = PoorBoard(key.generation)
        self.restart()

    def restart(self):
        self.now_ms = 0
        self.backlog = Backlog(self._capacity)
        self.counters = counters.Counters(self.board, self.settings["generation"])
        self.sender = Sender(self.settings, self.backlog, self.counters, self.board)

    def take(self, temperature=2100, humidity=45000, pressure=1013250):
        self.backlog.add(self.now_ms, (temperature, humidity, pressure))

    def next_frame(self):
        """Lets as much time pass as the sender wants to wait."""
        self.now_ms += self.sender.wait_ms(self.now_ms) or 0
        frame = self.sender.poll(self.now_ms)
        return frame and bytes(frame)

    def receive(self, frame):
        self.sender.receive(frame, self.now_ms)


class WiredObserver:
    def __init__(self, home):
        self.home = home
        self.replies = []
        self._start()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.store.close(0)

    def _start(self):
        self.store = Writer(self.home.store_file, 0, "test", "openssl", "none")
        self.observer = Observer(
            self.home, self.store, "sealmote", lambda sent: self.replies.extend(f for _, f in sent)
        )

    def restart(self):
        self.store.close(0)
        self._start()

    def enrol(self, name, lab=False, **choices):
        self.home.add_node(name, {"lab": lab})
        return WiredNode(name, self.home.key_file(name).keys[-1], **choices)

    def answer(self, name, frame):
        self.observer.handle([Arrival.now(name, frame)], last=True)
        return self.replies.pop() if self.replies else None

    def exchange(self, node):
        """Carries one frame up and its reply down, and returns both."""
        frame = node.next_frame()
        reply = self.answer(node.name, frame)
        node.receive(reply)
        return frame, reply

    def settle(self, node):
        for _ in range(1000):
            frame = node.next_frame()
            if not frame:
                return
            if reply := self.answer(node.name, frame):
                node.receive(reply)
        raise AssertionError("the node never finished")

    def rows(self):
        with database.reading(self.home.store_file) as db:
            names = [column.name for column in rows.COLUMNS]
            return [dict(zip(names, row, strict=True)) for row in rows.select(db)]

    def status(self, name):
        with database.reading(self.home.store_file) as db:
            return node_statuses(db)[name]


def watch_nonces(patch):
    used = set()

    class Watched(noise.CipherState):
        def __init__(self, cipher, key):
            super().__init__(cipher, key)
            self.key = key

        def _use(self, counter):
            assert (self.key, counter) not in used, "a nonce was used twice"
            used.add((self.key, counter))

        def seal(self, counter, *rest):
            self._use(counter)
            return super().seal(counter, *rest)

        def seal_into(self, counter, *rest):
            self._use(counter)
            return super().seal_into(counter, *rest)

    patch.setattr(noise, "CipherState", Watched)
    return used
