"""The real node on a scripted board, wired straight to a real observer."""

from sealmote.home.provisioning import node_file
from sealnode import node
from sealnode.boards.base import BaseBoard
from sealnode.protocol import frames
from support.wired import PoorBoard


class PowerCut(BaseException):
    pass


class Chip(BaseBoard, PoorBoard):
    """Its time passes only while it waits. It is also the link, straight to the observer."""

    runtime, server = "emulated", "wire"

    def __init__(self, observer, reserved=0):
        PoorBoard.__init__(self, reserved=reserved)
        self.observer, self.reachable, self.fuse = observer, True, None
        self.now, self.sessions, self.wakes, self.reply = 0, [], [], None

    def burn(self):
        """Each use of the hardware or the network is a moment at which the power may go."""
        if self.fuse is not None:
            self.fuse -= 1
            if self.fuse < 0:
                raise PowerCut

    def now_ms(self):
        self.burn()
        return self.now

    def sleep_ms(self, ms):
        self.now += ms

    def save(self, name, content):
        self.burn()
        super().save(name, content)
        self.burn()

    def write_rtc_memory(self, content):
        assert len(content) <= 492
        self.burn()
        super().write_rtc_memory(content)

    def deep_sleep(self, ms):
        self.wakes.append((self.now, ms))
        self.now, self.reply = 0, None

    def bus(self):
        return None

    def about(self):
        return {}

    def free_heap(self):
        return None

    def open(self):
        while not self.reachable:  # a server that takes the connection and never speaks
            self.now += 250
            self.tick()

    def send(self, frame):
        self.burn()
        kind, session, _ = frames.parse(frame)
        if kind == frames.HELLO:
            self.sessions.append(session)
        self.reply = self.observer.answer("attic", bytes(frame))

    def receive(self, wait_ms):
        self.burn()
        reply, self.reply = self.reply, None
        self.now += 5 if reply else wait_ms
        return reply

    def close(self):
        pass


def enrolled_chip(observer, monkeypatch, **choices):
    home = observer.home
    home.add_node("attic", choices)
    chip = Chip(observer)
    chip.settings = node_file(home, "attic", home.key_file("attic").keys[0])
    for secret in ("key", "seed"):
        chip.settings[secret] = bytes.fromhex(chip.settings[secret])

    def link(_settings, _board, tick):
        chip.tick = tick
        return chip

    monkeypatch.setattr(node, "make_link", link)
    return chip
