"""Each target takes a scratch folder, and gives its function of bytes and its starting inputs."""

import json
import struct
from contextlib import suppress

from paho.mqtt.enums import CallbackAPIVersion

from sealmote.home.folder import Home
from sealmote.home.overview import overview
from sealmote.lab.classic import messages
from sealmote.lab.power.logs import alignment, importing, log
from sealmote.lab.power.meter import MeterError
from sealmote.lab.power.meters import fnirsi_frames, km003c, rdtech_um, shizuku_frames
from sealmote.lab.power.meters.serial_polling import BadReply
from sealmote.net.bulk_client import BulkClient, publish_packet
from sealmote.nodes import replay
from sealmote.observer import apps
from sealmote.store import database, history, rows, summaries
from sealmote.support.clocks import wall_clock_us
from sealmote.support.errors import UserError
from sealnode.classic import wire
from sealnode.links.http import HttpLink
from sealnode.links.mqtt import MqttLink
from sealnode.links.paho import CappedClient
from sealnode.protocol import frames, records, trial_records
from sealnode.protocol.frames import Rejected
from support import meter_frames
from support.wired import WiredObserver
from support.wired_app import WiredApp

_READING = struct.pack(">IIhHBH", 0, 250, 2135, 22_100, 15, 26_770)
_DATA_RECORDS = [
    records.pack(records.READINGS, _READING) + records.pack(records.KEY_TIMES, bytes(8)),
    records.pack(records.READINGS_AGAIN, _READING + _READING[4:]),
    records.pack(records.EXCHANGE_TIMES, bytes(12)) + records.pack(records.HEALTH, bytes(19)),
    records.pack(records.ABOUT, b'{"runtime":"host","sensor":"bme280","server":"a:1"}'),
    records.pack(records.STARTED, b"watchdog"),
]
_LINK = {"name": "a", "prefix": "p", "timeout_ms": 1000, "keepalive_s": 60}
_LINK |= {"http_host": "h", "http_port": 1, "mqtt_host": "h", "mqtt_port": 1}


def _observer(folder, **choices):
    observer = WiredObserver(Home.create(folder))
    return observer, observer.enrol("attic", lab=True, **choices)


def _shake_hands(observer, node):
    node.restart()
    node.take()
    observer.exchange(node)


def _read_back(home, after):
    """What was stored must not trip any reader."""
    json.dumps(overview(home), allow_nan=False)
    with database.for_upkeep(home.store_file) as db:
        list(rows.between(db, rows.Selection(), after, 2**62))
        summaries.catch_up(db)
        json.dumps(history.history(db, "attic", "day", wall_clock_us()), allow_nan=False)


def frames_from_strangers(folder):
    observer, node = _observer(folder, profile="plain")
    node.take()
    return lambda data: observer.answer("attic", data), [observer.exchange(node)[0] for _ in "ab"]


def records_in_data(folder):
    observer, node = _observer(folder, transport="http")

    def send(data):
        sender = node.sender
        if not sender._keys or sender._counter == 200:
            _read_back(observer.home, observer.store._last_message - 200)
            _shake_hands(observer, node)
            sender = node.sender
        sender._counter += 1
        header = struct.pack(frames.HEADER, frames.DATA, sender._session, sender._counter)
        observer.answer("attic", header + sender._keys[0].seal(sender._counter, header, data))

    return send, _DATA_RECORDS


def records_of_an_app(folder):
    observer = WiredObserver(Home.create(folder))
    observer.settle(node := WiredApp(observer.home, "attic"))

    def send(data):
        """As a DATA's records, as declarations, and as an order."""
        if node.sender._counter >= 200:
            _read_back(observer.home, observer.store._last_message - 200)
            node.restart()
            observer.settle(node)
        sender = node.sender
        sender._counter += 1
        header = struct.pack(frames.HEADER, frames.DATA, sender._session, sender._counter)
        observer.answer("attic", header + sender._keys[0].seal(sender._counter, header, data))
        for read in apps._declarations, sender._obey:
            with suppress(Rejected):
                read(data)

    rows = records.pack(records.READINGS, _READING) + records.pack(0x17, bytes(14))
    faults = records.pack(0x19, b"a\n") + records.pack(0x1A, bytes(9))
    return send, [rows, faults, node.app._declarations(), b"\xff" * 12 + b"\3" + bytes(6)]


def records_in_hello(folder):
    observer, node = _observer(folder)

    def greet(data):
        node.settings["hello_records"] = data
        node.restart()
        node.take()
        if welcome := observer.answer("attic", node.next_frame()):
            node.receive(welcome)
            assert observer.answer("attic", node.next_frame())

    session = records.pack(records.SESSION, b"\0\0\0\1\2\2")
    return greet, [session, records.pack(trial_records.TRIAL, bytes(4)) + records.pack(4, bytes(9))]


def records_in_an_ack(folder):
    observer, node = _observer(folder)

    def acknowledge(data):
        sender = node.sender
        if not sender._keys or sender._acknowledged == 60_000:
            _shake_hands(observer, node)
            sender = node.sender
        node.take()
        counter = sender._counter = sender._acknowledged + 1
        header = struct.pack(frames.HEADER, frames.ACK, sender._session, counter)
        with suppress(Rejected):
            node.receive(header + sender._keys[1].seal(counter, header, data))
        assert 0 <= node.backlog.held <= node.backlog.capacity

    return acknowledge, [
        records.pack(records.STORED, b"\0\0\0\0\1") + records.pack(0x21, bytes(21))
    ]


def classic_messages(_):
    encrypt, key = wire.stream("chacha20", bytes(32))

    def read(data):
        with suppress(Rejected):
            messages.parse(data)
        sealed = messages.Message(encrypt(key, bytes(16), data), bytes(16), None, None, None)
        messages.decrypt(sealed, "chacha20", bytes(32))

    fields = {"cipher": "00", "iv": "00" * 16, "key_delay": 1, "cipher_delay": 2.5}
    message = fields | {"time": "2026-03-02 09:15:00.25"}
    reading = {"temperature": 21.5, "humidity": None, "pressure": 1000}
    return read, [json.dumps(each).encode() for each in (message, reading)]


class _Server:
    """A board and its socket, which says `data` in pieces and hangs up. Byte 0 is their size."""

    def __init__(self, data):
        self._piece, self._unread, self._now_ms = 1 + sum(data[:1]), data[1:], 0

    def now_ms(self):
        self._now_ms += 1
        return self._now_ms

    def recv(self, most):
        size = min(most, self._piece)
        data, self._unread = self._unread[:size], self._unread[size:]
        return data

    def dial(self, *_):
        return self

    def ready(self, *_):
        return True

    def send(self, data):
        return len(data)

    def close(self):
        pass


def _converse(kind, data):
    link = kind(_LINK, _Server(data), lambda: None)
    with suppress(OSError):
        link.open()
        for _ in range(4):
            link.open()
            link.send(b"\x11frame")
            assert len(link.receive(1) or b"") <= 256


def the_nodes_http(_):
    head = b"\xffHTTP/1.1 200 OK\r\n"
    return lambda data: _converse(HttpLink, data), [
        head + b"Content-Length: 2\r\n\r\nok",
        head + b"Transfer-Encoding: chunked\r\n\r\n2;a\r\nok\r\n0\r\nA: b\r\n\r\n",
        b"\x05HTTP/1.1 100 Go\r\n\r\nHTTP/1.0 504 No\r\nConnection: close\r\n\r\nbody",
    ]


def the_nodes_mqtt(_):
    welcome = b"\x20\2\0\0\x90\3\0\1\0"
    said = b"\xff" + welcome + publish_packet(b"p/a/down", b"frame") + b"\xd0\0"
    return lambda data: _converse(MqttLink, data), [said, b"\0\x20\2\0\5"]


def _heard_by(kind, data):
    client, heard = kind(CallbackAPIVersion.VERSION2), []
    client._sock = _Server(data)
    client.on_payload = lambda topic, payload: heard.append((topic, payload))
    client.on_message = lambda _, __, message: heard.append((message._topic, message.payload))
    with suppress(Exception):  # paho's own parser raises several kinds
        while not client._packet_read():
            pass
    client._sock = None
    return heard


def the_hosts_mqtt(_):
    def compare(data):
        assert _heard_by(BulkClient, data) == _heard_by(CappedClient, data)

    packets = publish_packet(b"p/a/up", b"x") + b"\xd0\0" + publish_packet(b"p/b/up", bytes(200))
    no_topic = b"\xff" + publish_packet(b"", b"frame")
    return compare, [no_topic, *(bytes([size]) + packets * 2 for size in (2, 6, 255))]


def meter_frames_of_each_family(_):
    def read(data):
        for payload in shizuku_frames.split(data)[0] + [data]:
            shizuku_frames.report(payload, 1)
        fnirsi_frames.Decoder().feed(data + fnirsi_frames.report(4, data[:61]))
        km003c.decode(data, 1)
        for model in rdtech_um.MODELS:
            with suppress(BadReply, MeterError):
                rdtech_um.decode(data, model)

    um = b"\x09\x63" + bytes(126) + b"\xff\xf1"
    km = bytes.fromhex("410100000100000b") + bytes(44)
    return read, [
        shizuku_frames.request(9, 1),
        b"\4\0\1\0" + bytes(32),
        meter_frames.FNIRSI_FOUR,
        um,
        km,
    ]


def power_logs(folder):
    home, file = Home.create(folder / "home"), folder / "log"

    def read(data):
        file.write_bytes(data)
        with suppress(UserError):
            importing.import_log(home, file, None, log.Hints(), alignment.Alignment())

    record = struct.Struct("<4sQ4f").pack
    return read, [
        b"Time (s),Voltage (V),Current (mA)\n0,5.1,71\n0.5,5.0,72\n1,5,70\n",
        b"Datum;Zeit;U;I\n;;V;A\n13.03.2026;09:15:00;5,1;0,07\n13.03.2026;09:15:01;5,1;0,08\n",
        b"time\tvbus\tibus\tpower\n0:00:01\t5\t0.1\t0.5\n0:00:02\t5\t0.2\t1\n",
        b"timestamp,V,A\n2026-03-02T09:15:00Z,5 V,71 mA\n2026-03-02T09:15:01Z,5 V,7 mA\n",
        b"\x42\x76" + bytes(130) + b"".join(record(b"\xff\0\0 ", n, 5, 1, 0, 0) for n in range(3)),
    ]


def replay_files(folder):
    def read(data):
        (folder / "in.csv").write_bytes(data)
        with suppress(UserError):
            replay.convert(folder / "in.csv", folder / "out")

    return read, [b"temperature_c,humidity_pct,pressure_hpa\n21.35,,1009.81\n2e1,44 %,NA\n"]


TARGETS = {
    target.__name__: target
    for target in (
        *(frames_from_strangers, records_in_data, records_in_hello, records_in_an_ack),
        records_of_an_app,
        *(classic_messages, the_nodes_http, the_nodes_mqtt, the_hosts_mqtt),
        *(meter_frames_of_each_family, power_logs, replay_files),
    )
}
