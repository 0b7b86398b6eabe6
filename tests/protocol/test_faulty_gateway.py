"""Whoever carries the frames gets nothing false stored, and nothing unstored released."""

import itertools
import random
from contextlib import suppress

import pytest

from sealnode.protocol import frames, noise, receiver
from sealnode.protocol.frames import HEADER_BYTES, TAG_BYTES, Rejected
from support.wired import SUITES

STEPS = 400


class FaultyGateway:
    """Keeps every frame of every node and session, and passes on what it likes, where it likes."""

    def __init__(self, observer, seed):
        self.random = chance = random.Random(seed)
        self.observer = observer
        suite = dict(zip(("curve", "cipher"), SUITES[seed % len(SUITES)], strict=True))
        self.nodes = [
            observer.enrol("attic", capacity=STEPS, **suite),
            observer.enrol("cellar", capacity=STEPS, agreement="ephemeral", **suite),
            observer.enrol("bench", lab=True, capacity=STEPS, **suite),
        ]
        self.ups = {node.name: [] for node in self.nodes}
        self.downs = {node.name: [] for node in self.nodes}
        self.taken = {}  # by node, boot and sequence number
        self.stored = {}
        self.accepted = set()
        self.refusals = 0
        self.moves = [self.take, self.carry, self.carry, self.withhold] * 3
        self.moves += [self.misdeliver_up, self.misdeliver_down] * 8 + [self.restart]
        self.values = itertools.count(chance.randrange(1000))

    def run(self):
        for _ in range(STEPS):
            self.random.choice(self.moves)(self.random.choice(self.nodes))
        for node in self.nodes:
            self.observer.settle(node)
            assert not node.backlog.held
            self.check_store()
            self.check_released(node)

    def take(self, node):
        value, backlog = next(self.values), node.backlog
        self.taken[node.name, node.counters.boot, backlog.first + backlog.held] = value
        node.take(value, 2 * value, 3 * value)

    def withhold(self, node):
        if frame := node.next_frame():
            self.ups[node.name].append(frame)
        return frame

    def carry(self, node):
        """A spoiled copy goes first, while the receiver still awaits the true one."""
        if not (frame := self.withhold(node)):
            return
        self.up(node, self.spoil(frame, self.ups[node.name]))
        if reply := self.up(node, frame):
            self.down(node, self.spoil(reply, self.downs[node.name]))
            if self.random.random() < 0.8:
                self.down(node, reply)

    def misdeliver_up(self, node):
        if frame := self.pick(node, self.ups, self.downs):
            self.up(node, frame)

    def misdeliver_down(self, node):
        if frame := self.pick(node, self.downs, self.ups):
            self.down(node, frame)

    def restart(self, node):
        self.random.choice([node, self.observer]).restart()

    def pick(self, node, this_way, other_way):
        """Mostly a recent frame of this node, since that comes nearest to being accepted."""
        chance = self.random
        pool = this_way if chance.random() < 0.9 else other_way
        seen = pool[(node if chance.random() < 0.8 else chance.choice(self.nodes)).name]
        if not seen:
            return None
        frame = chance.choice(seen[-chance.choice([1, 2, len(seen)]) :])
        newest = (self.ups[node.name] or [frame])[-1]
        header = newest[:HEADER_BYTES] if this_way is self.ups else frames.reply_header(newest)
        return chance.choice([frame, frame, header + frame[HEADER_BYTES:], self.spoil(frame, seen)])

    def spoil(self, frame, seen):
        chance = self.random
        at = chance.randrange(len(frame))
        return chance.choice(
            [
                frame[:at] + bytes([frame[at] ^ 1 << chance.randrange(8)]) + frame[at + 1 :],
                frame[:at],
                frame + chance.randbytes(1 + at),
                frame[:at] + chance.choice(seen)[at:],
                frame[:HEADER_BYTES] + chance.choice(seen)[HEADER_BYTES:],
            ]
        )

    def up(self, node, frame):
        reply = self.observer.answer(node.name, frame)
        if not reply:
            self.refusals += 1
            return None
        self.downs[node.name].append(reply)
        assert frame in self.ups[node.name], "a frame that this node never sent was accepted"
        if frame[0] == frames.DATA:
            assert frame not in self.accepted, "a frame was accepted twice"
            self.accepted.add(frame)
            self.check_store()
        return reply

    def down(self, node, frame):
        with suppress(Rejected):
            node.receive(frame)
            assert frame in self.downs[node.name], "a reply that was never sent was accepted"
        self.check_released(node)

    def check_store(self):
        rows = self.observer.rows()
        self.stored = {(row["node"], row["boot"], row["seq"]): row for row in rows}
        assert len(self.stored) == len(rows)
        for name, row in self.stored.items():
            value = self.taken.get(name, -1)
            found = [row[key] for key in ("temperature_c", "humidity_pct", "pressure_hpa")]
            assert found == [value / 100, 2 * value / 1000, 3 * value / 1000], "a false reading"
            assert row["authenticated"]

    def check_released(self, node):
        for seq in range(node.backlog.first):
            assert (node.name, node.counters.boot, seq) in self.stored, "released, and not stored"


@pytest.mark.parametrize("seed", range(8))
def test_nothing_false_is_stored_and_nothing_unstored_is_released(observer, seed):
    gateway = FaultyGateway(observer, seed)
    gateway.run()
    assert len(gateway.stored) > 10
    assert gateway.refusals > 50


def ignore_tags_of(kind):
    def remove(patch):
        checked = noise.CipherState.open

        def unchecked(self, counter, header, sealed):
            if len(header) != HEADER_BYTES or header[0] != kind or len(sealed) < TAG_BYTES:
                return checked(self, counter, header, sealed)
            # Every cipher here is a stream, so sealing a ciphertext decrypts it.
            return self.seal(counter, header, sealed[:-TAG_BYTES])[:-TAG_BYTES]

        patch.setattr(noise.CipherState, "open", unchecked)

    return remove


def ignore_counters(patch):
    never_rises = property(lambda _: -1, lambda *_: None)
    patch.setattr(receiver.Session, "counter", never_rises, raising=False)


def acknowledge_without_storing(patch):
    patch.setattr("sealmote.store.writer.Writer.add_message", lambda *_: 1)


@pytest.mark.parametrize(
    ("remove_check", "finding"),
    [
        (ignore_tags_of(frames.DATA), "this node never sent"),
        (ignore_tags_of(frames.ACK), "reply that was never sent"),
        (ignore_counters, "accepted twice"),
        (acknowledge_without_storing, "released, and not stored"),
    ],
)
def test_the_removal_of_a_check_is_noticed(observer, monkeypatch, remove_check, finding):
    remove_check(monkeypatch)
    with pytest.raises(AssertionError, match=finding):
        FaultyGateway(observer, 0).run()
