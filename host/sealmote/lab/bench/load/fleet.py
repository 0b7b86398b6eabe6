"""Many nodes in one thread. Each is the firmware's own `Node`, with its waits made events."""

import heapq
import math
import random
import secrets
import selectors
import time
from collections.abc import Callable, Mapping
from contextlib import redirect_stdout

from sealnode import counters, roaming
from sealnode.boards.cpython import CPythonBoard
from sealnode.node import Node
from sealnode.sampler import Sampler
from sealnode.settings_types import Settings

from ....home.folder import Home
from ....home.keys import Key, KeyFile
from ....home.provisioning import node_file
from ....home.update_state import read_once
from .link import LoadLink, Waiting

_VALUES = 2150, 45_000, 1_013_250  # a frame costs the same whatever it says
_CHECK_S = 0.05  # how often `run` looks at its condition


def enrol(home: Home, count: int, interval_s: float) -> dict[str, Key]:
    """For a home with no nodes, which nothing serves yet. It writes the settings only once."""
    keys = {}
    with home.settings_file.open("a") as settings:
        for number in range(count):
            name, key_file = f"node-{number}", KeyFile().replaced()
            settings.write(f"\n[nodes.{name}]\ninterval_s = {interval_s}\n")
            key_file.save(home.key_path(name))
            keys[name] = key_file.keys[0]
    return keys


class _Board(CPythonBoard):
    """Its flash is in memory."""

    def __init__(self) -> None:
        self._began_ns = time.monotonic_ns()
        self._counters = counters.encode(boot=0, reserved=0)

    def sleep_ms(self, ms: int) -> None:
        raise Waiting(ms)

    def load(self, name: str) -> bytes:
        return self._counters

    def save(self, name: str, content: bytes) -> None:
        self._counters = content


class _Sampler(Sampler):
    """Keeps the real schedule, and skips the sensor's model."""

    def begin_after(self, ms: int) -> None:
        self._due_ms += ms
        self.sensor = "simulated"

    def _take(self, now_ms: int) -> None:
        self.backlog.add(now_ms, _VALUES)
        self.taken += 1


class _Node(Node):
    def __init__(self, settings: Settings, selector: selectors.BaseSelector, phase_ms: int) -> None:
        board = _Board()
        if "ways" in settings:
            roaming.resume(settings)
        super().__init__(settings, board)
        self.sampler = sampler = _Sampler(settings, board, self._backlog)
        sampler.begin_after(phase_ms)
        self._link = self.link = LoadLink(settings, board.now_ms, selector, self)
        self.wake_at = math.inf

    def advance(self) -> float:
        """Runs until it must wait, and returns for how many seconds at most."""
        try:
            while True:
                self.step()
        except Waiting as waiting:
            ms: int = waiting.args[0]
            return min(ms, self.sampler.poll(self._board.now_ms())) / 1000


class Fleet:
    """The nodes all start at once, and take their readings at unrelated moments."""

    def __init__(self, home: Home, keys: Mapping[str, Key]) -> None:
        self._selector = selectors.DefaultSelector()
        self._phases = random.Random(0)
        self._nodes: list[_Node] = []
        self._timers: list[tuple[float, int, _Node]] = []
        self.add(home, keys)

    def add(self, home: Home, keys: Mapping[str, Key]) -> None:
        home = read_once(home)
        for name, key in keys.items():
            given = node_file(home, name, key)
            settings: Settings = {
                **given,
                "key": key.secret,
                "seed": secrets.token_bytes(32),
                "mark": b"",
            }
            node = _Node(settings, self._selector, self._phases.randrange(given["interval_ms"]))
            self._nodes.append(node)
            self._wake(node, 0)

    def run(self, seconds: float, until: Callable[[], object] = lambda: False) -> bool:
        """Returns whether the condition was met in that time."""
        end = time.monotonic() + seconds
        with redirect_stdout(None):  # each node would report each fault of its link
            while not until():
                if (now := time.monotonic()) >= end:
                    return False
                self._run_to(min(end, now + _CHECK_S))
        return True

    def taken(self) -> list[int]:
        return [node.sampler.taken for node in self._nodes]

    def rejected(self) -> int:
        return sum(node.rejected for node in self._nodes)

    def delivery_of(self, counts: list[int]) -> Callable[[], bool]:
        """A condition: that each node has had an ACK for its reading of that number, from 1."""
        behind = [
            (node.sampler.backlog, count) for node, count in zip(self._nodes, counts, strict=True)
        ]

        def delivered() -> bool:
            while behind and behind[-1][0].first - behind[-1][0].dropped >= behind[-1][1]:
                behind.pop()
            return not behind

        return delivered

    def stop_sampling(self) -> None:
        for node in self._nodes:
            node.sampler.finished = True

    def is_drained(self) -> bool:
        return not any(node.sampler.backlog.held for node in self._nodes)

    def close(self) -> None:
        for node in self._nodes:
            node.link.close()
        self._selector.close()

    def _run_to(self, end: float) -> None:
        timers = self._timers
        while (now := time.monotonic()) < end:
            for ready, _ in self._selector.select(min(end, timers[0][0]) - now):
                ready.data.link.readable = True
                self._advance(ready.data)
            now = time.monotonic()
            while timers[0][0] <= now:
                at, _, node = heapq.heappop(timers)
                if at == node.wake_at:  # or else an earlier timer has replaced it
                    node.wake_at = math.inf
                    self._advance(node)

    def _advance(self, node: _Node) -> None:
        wait_s = node.advance()
        self._wake(node, time.monotonic() + wait_s)

    def _wake(self, node: _Node, at: float) -> None:
        if at < node.wake_at:
            node.wake_at = at
            heapq.heappush(self._timers, (at, id(node), node))
