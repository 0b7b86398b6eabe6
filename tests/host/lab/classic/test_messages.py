import json

import pytest

from sealmote.lab.classic import messages
from sealnode.classic import wire
from sealnode.classic.node import plaintext
from sealnode.protocol.backlog import Backlog
from sealnode.protocol.frames import Rejected

GOOD = {
    "cipher": "00",
    "iv": "00" * 16,
    "key_delay": 1,
    "cipher_delay": 2.6,
    "time": "2021-11-30 18:26:55.127000",
}


def test_every_recorded_exchange_decrypts_to_its_reading(reference):
    exchanges = json.loads((reference / "classic/exchanges.json").read_text())
    assert len(exchanges) == 16
    for each in exchanges:
        curve = each["curve"].replace("curve", "x")
        keys = (bytes.fromhex(each[key]) for key in ("observer_private", "node_public"))
        secret, message = wire.agree(curve, *keys), messages.parse(each["message"].encode())
        opened = messages.decrypt(message, each["cipher"].lower(), secret)
        scales = {"temperature": 100, "humidity": 1000, "pressure": 1000}
        assert opened.values == tuple(round(each["reading"][k] * n) for k, n in scales.items())
        assert messages.decrypt(message, each["cipher"].lower(), secret[::-1]) is None


def test_delays_and_time_are_read():
    message = messages.parse(json.dumps(GOOD).encode())
    assert message[2:] == (1, 3, 1_638_296_815_127_000)
    odd = {"key_delay": float("nan"), "cipher_delay": 10**400, "time": "1970-01-01 00:00:09.0"}
    assert messages.parse(json.dumps(GOOD | odd).encode())[2:] == (None, None, None)


@pytest.mark.parametrize(
    "body",
    [b"", b"\xff", b"[" * 4000, b"7", b"[]", b'{"cipher":"00"}']
    + [json.dumps(GOOD | {key: bad}).encode() for key in GOOD for bad in ("0", [], True)]
    + [json.dumps(GOOD | {"iv": "00"}).encode()],
    ids=lambda body: str(len(body)),
)
def test_a_malformed_message_is_refused(body):
    with pytest.raises(Rejected, match="malformed"):
        messages.parse(body)


@pytest.mark.parametrize(
    ("values", "text"),
    [
        ((-5, 48_918, 1_009_643), b'{"temperature":-0.05,"humidity":48.918,"pressure":1009.643}'),
        ((None, None, None), b'{"temperature":null,"humidity":null,"pressure":null}'),
    ],
)
def test_a_reading_is_padded_and_never_cut(values, text):
    backlog, reading = Backlog(1), memoryview(bytearray(11))
    backlog.add(0, values)
    backlog.write(reading, 0, 1, 0)
    assert plaintext(reading, 128) == text.ljust(128, b"\0")
    assert plaintext(reading, 16) == text
