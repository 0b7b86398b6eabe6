"""A broker that loses, repeats, delays and replays frames."""

from collections import defaultdict, deque

from sealnode.protocol import frames

from .timeline import SECOND

_USUAL_DELAY = 0.1 * SECOND, 0.25 * SECOND


class Network:
    def __init__(self, world):
        self._world, self._chance = world, world.chance
        self._recorded = defaultdict(lambda: deque(maxlen=64))  # by node and type of frame
        self._welcomes = {}  # by the header that they answer with
        self.mend()

    def hold_next_ack(self, node, delay):
        self._holds[node] = delay

    def mend(self):
        self.loss = self.repetition = self.most_delay = 0
        self._holds = {}
        self.is_down = self.answers_from_memory = False

    def up(self, node, frame):
        # What a board that repeated an ephemeral key would take, and so repeat its session's keys
        if self.answers_from_memory and frame[0] == frames.HELLO:
            welcome = self._welcomes.get((node, frames.reply_header(frame)))
            if welcome:
                self._world.timeline.after(1000, self._to_boards, node, welcome)
        self._carry(self._to_host, node, frame)

    def down(self, node, frame):
        if frame[0] == frames.WELCOME:
            self._welcomes[node, frame[: frames.HEADER_BYTES]] = frame
        delay = self._holds.pop(node, 0) if frame[0] == frames.ACK else 0
        if delay:
            self._world.timeline.after(delay, self._carry, self._to_boards, node, frame)
        else:
            self._carry(self._to_boards, node, frame)

    def replay(self, node):
        """One recorded frame, several times and seconds apart, as a node would insist on it."""
        kind = self._chance.choice([frames.HELLO, frames.WELCOME, frames.DATA, frames.ACK])
        if recorded := self._recorded[node, kind]:
            deliver = self._to_host if kind in (frames.HELLO, frames.DATA) else self._to_boards
            frame = self._chance.choice(recorded)
            for repeat in range(self._chance.randint(1, 5)):
                self._world.timeline.after(2 * SECOND * repeat, deliver, node, frame)

    def _carry(self, deliver, node, frame):
        chance = self._chance
        self._recorded[node, frame[0]].append(frame)
        if not self.is_down and chance.random() >= self.loss:
            for _ in range(2 if chance.random() < self.repetition else 1):
                delay = chance.uniform(*_USUAL_DELAY) + self.most_delay * chance.random() ** 3
                self._world.timeline.after(delay, deliver, node, frame)

    def _to_host(self, node, frame):
        self._world.host.hear(node, frame)

    def _to_boards(self, node, frame):
        for board in self._world.boards:
            if board.name == node:
                board.hear(frame)
