"""A bad frame is never stored, never disturbs a live node, and is counted by its cause."""

import random
import struct

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sealmote.home.keys import Key
from sealmote.observer.core import Arrival
from sealnode.protocol import frames, noise, records
from sealnode.protocol.contents import Contents
from sealnode.protocol.frames import Rejected
from support.wired import SUITES, WiredNode


@pytest.fixture
def live(observer):
    """A node with a live session and one stored reading."""
    node = observer.enrol("attic")
    node.take()
    node.hello, node.welcome = observer.exchange(node)
    node.data, node.ack = observer.exchange(node)
    return node


def assert_undisturbed(observer, node):
    before = len(observer.rows())
    node.take()
    frame, _ = observer.exchange(node)
    assert frame[0] == frames.DATA, "the node needed a new handshake"
    assert len(observer.rows()) == before + 1


def flipped(frame, bit):
    altered = bytearray(frame)
    altered[bit // 8] ^= 1 << bit % 8
    return bytes(altered)


def spoiled(frame):
    """Every truncation, one added byte, and a flipped bit in every byte."""
    yield from (frame[:length] for length in range(len(frame)))
    yield frame + b"\0"
    yield from (flipped(frame, bit) for bit in range(8 * frames.HEADER_BYTES))
    yield from (flipped(frame, 8 * at + at % 8) for at in range(frames.HEADER_BYTES, len(frame)))


@pytest.mark.parametrize(("curve", "cipher"), SUITES)
def test_no_spoiled_frame_of_any_type_is_accepted(observer, curve, cipher):
    node = observer.enrol("attic", curve=curve, cipher=cipher)
    node.take()
    sent = 0
    for _ in ("handshake", "data"):
        frame = node.next_frame()
        for bad in spoiled(frame):
            assert observer.answer("attic", bad) is None
            sent += 1
        assert observer.rows() == []
        reply = observer.answer("attic", frame)
        for bad in spoiled(reply):
            with pytest.raises(Rejected):
                node.receive(bad)
        assert node.backlog.held == 1
        node.receive(reply)
    assert node.backlog.held == 0
    assert sum(observer.status("attic").rejected.values()) == sent
    assert_undisturbed(observer, node)


def forged_hello(node):
    forger = WiredNode(node.name, Key(1, bytes(32)))
    forger.restart()  # for a higher session number than the real node's
    forger.take()
    return forger.next_frame()


def low_order_hello(node):
    header = struct.pack(frames.HEADER, frames.HELLO, 99, 0x0101)
    prologue = frames.prologue(header, node.name)
    handshake = noise.Handshake(0x0101, node.settings["key"], prologue, lambda: 0)
    handshake._curve = lambda private: bytes(32)
    return header + handshake.write_first(bytes(32), records.pack(1, bytes([0, 0, 0, 1, 1, 1])))


def nonsense_data(node):
    header = node.data[:5] + b"\xff\xff"
    return header + node.sender._keys[0].seal(0xFFFF, header, b"\x10\x05short")


@pytest.mark.parametrize(
    ("cause", "make"),
    [
        ("truncated", lambda node: node.data[:20]),
        ("oversized", lambda node: node.data + bytes(frames.MAX_DATA_BYTES)),
        ("oversized", lambda node: node.hello + bytes(frames.MAX_OTHER_BYTES)),
        ("unknown_version", lambda node: b"\x23" + node.data[1:]),
        ("wrong_type", lambda node: node.ack),
        ("wrong_type", lambda node: node.welcome),
        ("unknown_suite", lambda node: node.hello[:5] + b"\x09\x01" + node.hello[7:]),
        ("unknown_session", lambda node: flipped(node.data, 16)),
        ("bad_tag", lambda node: node.data[:5] + b"\xff\xff" + node.data[7:]),
        ("bad_tag", lambda node: b"\x13" + node.ack[1:]),
        ("bad_tag", forged_hello),
        ("bad_point", low_order_hello),
        ("malformed", nonsense_data),
        ("replayed", lambda node: node.data),
        ("replayed", lambda node: node.hello),
    ],
)
def test_each_cause_is_counted(observer, live, cause, make):
    assert observer.answer("attic", make(live)) is None
    assert observer.status("attic").rejected == {cause: 1}
    assert len(observer.rows()) == 1
    assert_undisturbed(observer, live)


def test_a_frame_overtaken_by_a_later_one_is_refused(observer, live):
    live.take()
    earlier = live.next_frame()
    observer.exchange(live)
    assert observer.answer("attic", earlier) is None
    assert observer.status("attic").rejected == {"replayed": 1}
    assert [row["resend"] for row in observer.rows()] == [0, 1]


def test_replays_are_still_refused_after_a_restart(observer, live):
    observer.restart()
    assert observer.answer("attic", live.hello) is None
    assert observer.answer("attic", live.data) is None
    assert observer.status("attic").rejected == {"replayed": 1, "unknown_session": 1}


@pytest.mark.parametrize(("copies", "rejected"), [(1, {}), (3, {"unknown_session": 4})])
def test_a_node_that_outlives_the_observer_raises_no_alarm(observer, live, copies, rejected):
    observer.restart()
    live.take()
    while (frame := live.next_frame())[0] == frames.DATA:
        observer.observer.handle([Arrival.now("attic", frame)] * copies)
    observer.observer.handle([Arrival.now("attic", frame)])
    live.receive(observer.replies.pop())
    observer.observer.handle([Arrival.now("attic", live.next_frame())], last=True)
    assert len(observer.rows()) == 2
    assert observer.status("attic").rejected == rejected


def test_frames_of_the_last_session_count_if_no_new_one_follows(observer, live):
    observer.restart()
    arrival = Arrival.now("attic", live.data)
    observer.observer.handle([arrival._replace(received_us=arrival.received_us - 301_000_000)])
    assert observer.status("attic").rejected == {"unknown_session": 1}


def test_frames_do_not_carry_over_to_another_name_even_with_its_key(home, observer, live):
    home.add_node("cellar", {})
    home.key_file("attic").save(home.key_path("cellar"))
    assert observer.answer("cellar", live.hello) is None
    assert observer.answer("cellar", live.data) is None
    assert observer.status("cellar").rejected == {"bad_tag": 1, "unknown_session": 1}


def test_strangers_share_one_count(observer, live):
    for name in ("ghost", "../attic", "", "x" * 64):
        assert observer.answer(name, live.hello) is None
    assert observer.status("").rejected == {"unknown_node": 4}
    assert_undisturbed(observer, live)


def test_revoking_ends_a_live_session_and_enrolling_again_keeps_the_old_key_out(
    home, observer, live
):
    home.revoke_node("attic")
    live.take()
    assert observer.answer("attic", live.next_frame()) is None
    assert observer.status("attic").rejected == {"revoked_node": 1}
    successor = observer.enrol("attic")
    live.restart()
    live.take()
    assert observer.answer("attic", live.next_frame()) is None
    successor.take()
    observer.settle(successor)
    assert [(row["generation"], row["seq"]) for row in observer.rows()] == [(1, 0), (2, 0)]


def test_a_damaged_key_file_stops_only_its_own_node(home, observer, live, caplog):
    cellar = observer.enrol("cellar")
    home.key_path("cellar").write_text("{")
    cellar.take()
    assert observer.answer("cellar", cellar.next_frame()) is None
    assert "cellar.json is damaged" in caplog.text
    assert_undisturbed(observer, live)


def test_an_old_ack_releases_nothing(observer, live):
    live.take()
    live.next_frame()
    with pytest.raises(Rejected, match="replayed"):
        live.receive(live.ack)
    assert live.backlog.held == 1


def test_random_junk_is_only_counted(observer, live):
    rng = random.Random(1)
    for _ in range(300):
        start = rng.choice([b"", live.hello[:7], live.data[:7]])
        assert observer.answer("attic", start + rng.randbytes(rng.randrange(400))) is None
    assert sum(observer.status("attic").rejected.values()) == 300
    assert_undisturbed(observer, live)


@given(st.binary(max_size=3), st.integers(0, 1400))
def test_the_parser_accepts_only_known_types_within_their_sizes(start, padding):
    for frame in (start + bytes(padding), bytes([0x11 + padding % 4]) + start + bytes(padding)):
        limit = 1280 if frame[:1] == b"\x13" else 256
        if 7 <= len(frame) <= limit and 0x11 <= frame[0] <= 0x14:
            assert struct.pack(">BIH", *frames.parse(frame)) == frame[:7]
        else:
            with pytest.raises(Rejected):
                frames.parse(frame)


@given(st.dictionaries(st.integers(0, 255), st.binary(max_size=255), min_size=1))
def test_records_come_back_whole_or_not_at_all(values):
    packed = b"".join(records.pack(*record) for record in values.items())
    assert records.split(packed) == values
    with pytest.raises(Rejected):
        records.split(packed[:-1])


@given(st.dictionaries(st.integers(0x10, 0x18), st.binary(max_size=40)))
def test_any_contents_are_read_or_called_malformed(values):
    try:
        contents = Contents(b"".join(records.pack(*record) for record in values.items()))
    except Rejected as rejection:
        outcome = rejection.args
    else:
        outcome = bool(contents.readings) == (0x10 in values or 0x11 in values)
    assert outcome in (True, ("malformed",))


@pytest.mark.parametrize(
    "text", [b'{"a":NaN}', b'{"a":1e999}', b'{"a":[]}', b"[]", b'{"a":"\\ud800"}']
)
def test_a_description_holds_only_plain_values(text):
    contents = Contents(records.pack(records.ABOUT, text))
    assert (contents.about, contents.skipped) == (None, True)
