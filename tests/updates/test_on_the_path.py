"""What a broker that sees and carries every frame of an update can do with it."""

import contextlib
import shutil

import pytest

from sealmote.home.backup import back_up
from sealmote.home.runtimes import Runtime
from sealmote.observer.core import Arrival
from sealmote.store.trials import Cell
from sealmote.support.clocks import wall_clock_us
from sealnode.protocol import frames
from sealnode.protocol.frames import Rejected
from support.wired import WiredNode
from support.workbench import Workbench, edit

SECRET = b"a line that only the node may read"


def app(version):
    source = f"def setup(node): node.sensor('v', lambda: {version})  # "
    return {"__init__.py": source.encode() + 20 * SECRET}


@pytest.fixture
def bench(tmp_path, stack):
    bench = stack.enter_context(Workbench(tmp_path, Runtime.CPYTHON, app(1)))
    bench.settle()
    return bench


def update_to(bench, version, new_key=False):
    bench.write_app(app(version))
    bench.queue(new_key)
    assert bench.settle().state == "current"
    assert bench.rows()[-1]["v"] == version


def test_it_reads_nothing_and_the_old_key_ends(bench):
    (old,) = bench.home.key_file("porch").keys
    update_to(bench, 2, new_key=True)
    (new,) = bench.home.key_file("porch").keys
    seen = b"".join(frame + (reply or b"") for frame, reply in bench.frames)
    assert not any(
        part in seen for part in (SECRET[:12], new.secret[:8], new.secret.hex()[:12].encode())
    )
    thief = WiredNode("porch", old)
    thief.counters._next = thief.counters._reserved = 10**6
    thief.take()
    assert bench.observer.answer("porch", thief.next_frame()) is None
    assert bench.observer.status("porch").rejected["bad_tag"] == 1
    for path in filter(lambda path: path.is_file(), bench.home.folder.rglob("*")):
        has_it = new.secret.hex().encode() in path.read_bytes()
        assert has_it == (path in (bench.home.key_path("porch"), bench.folder / "node.json")), path
        assert old.secret.hex().encode() not in path.read_bytes()


def test_what_waits_is_kept_like_a_key_and_is_in_no_backup(bench, tmp_path):
    bench.queue(new_key=True)
    assert bench.home.updates.folder.stat().st_mode & 0o777 == 0o700
    assert {path.stat().st_mode & 0o777 for path in bench.home.updates.folder.iterdir()} == {0o600}
    assert not [name for name in back_up(bench.home, tmp_path / "copy") if "update" in name]
    bench.home.revoke_node("porch")
    assert not list(bench.home.updates.folder.iterdir())


def test_no_altered_replayed_or_moved_piece_is_taken(observer):
    porch, other = observer.enrol("porch"), observer.enrol("other")
    queue = observer.home.updates
    queue.folder.mkdir()
    queue.add("porch", b"12345678", bytes(14), 1, SECRET)
    for node in porch, other:  # both are now in session 0, and await ACK 0
        node.take()
        observer.exchange(node)
    ack = observer.answer("porch", porch.next_frame())
    assert len(ack) > len(observer.answer("other", other.next_frame()))

    def takes(node, frame):
        node.sender.answer = None
        with contextlib.suppress(Rejected):
            node.receive(frame)
        return bool(node.sender.answer)

    for bit in range(8 * len(ack)):
        altered = int.from_bytes(ack) ^ 1 << bit
        assert not takes(porch, altered.to_bytes(len(ack)))
    assert not takes(other, ack)
    assert takes(porch, ack)
    assert not takes(porch, ack)


def test_an_earlier_update_cannot_be_played_again(bench):
    update_to(bench, 2)
    recorded = [reply for _, reply in bench.frames if reply and len(reply) > 60]
    update_to(bench, 3)
    bench.lines.clear()

    def from_memory(frame, reply):
        if frame[0] == frames.DATA and recorded:
            return reply[:7] + recorded.pop(0)[7:] if len(recorded) % 2 else recorded.pop(0)
        return reply

    del recorded[:-2]
    bench.alter = from_memory
    assert bench.settle().state == "current"
    assert not recorded
    assert bench.rows()[-1]["v"] == 3
    assert not [line for line in bench.lines if line.startswith("update")]


def test_a_backup_from_before_a_new_key_says_that_it_needs_a_cable(bench, tmp_path):
    back_up(bench.home, tmp_path / "copy")
    update_to(bench, 2, new_key=True)
    hello = next(frame for frame, _ in reversed(bench.frames) if frame[0] == frames.HELLO)
    shutil.copytree(bench.folder, tmp_path / "copy/nodes/porch")
    bench.restore(tmp_path / "copy")
    later = Arrival.now("porch", hello)._replace(received_at=wall_clock_us() + 60 * 10**6)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("sealmote.observer.core.wall_clock_us", lambda: later.received_at)
        bench.observer.observer.handle([later], last=True)
    assert bench.standing().state == "needs a cable"
    assert "restore from before a new key" in bench.standing().cable


def test_a_backup_from_the_middle_of_it_takes_either_key(bench, tmp_path):
    bench.queue(new_key=True)
    back_up(bench.home, tmp_path / "copy")
    bench.settle()
    shutil.copytree(bench.folder, tmp_path / "copy/nodes/porch")
    bench.restore(tmp_path / "copy")
    assert bench.settle().state == "current"
    assert [key.generation for key in bench.home.key_file("porch").keys] == [2]


def test_an_update_waits_for_an_experiment(tmp_path, stack):
    bench = stack.enter_context(Workbench(tmp_path, Runtime.CPYTHON, lab=True))
    bench.settle()
    store = bench.observer.store
    cell = Cell("sealed", "http", "static", "x25519", "aes256", None, 50, None)
    with store.transaction():
        order = [("porch", 1, 0), ("porch", 2, 0)]
        store.trials.resume(store.trials.create(("e", "{}", 0, "", 0), [cell], order, (0, 500)), 0)
    edit(bench.home, "nodes", "porch", curve="p521")
    bench.queue()
    assert bench.settle().state == "current"
    assert store._db.execute("SELECT state FROM trials").fetchall() == [("done",), ("done",)]
    rows = bench.rows()
    assert [row["trial"] for row in rows if row["curve"] == "p521"][:1] == [None]
    assert max(row["message"] for row in rows if row["trial"]) < min(
        row["message"] for row in rows if row["curve"] == "p521"
    )
