"""The hybrid handshake against a second one, written from Noise's specifications alone."""

import hashlib
import hmac
import random

import pytest
from cryptography.hazmat.primitives.asymmetric.mlkem import MLKEM768PrivateKey, MLKEM768PublicKey
from cryptography.hazmat.primitives.asymmetric.x25519 import X25519PrivateKey, X25519PublicKey
from cryptography.hazmat.primitives.ciphers.aead import AESGCM, ChaCha20Poly1305

import sealcrypto
from sealnode.protocol import frames
from sealnode.protocol.frames import Rejected
from sealnode.protocol.hybrid import HybridHandshake
from support import ROOT

PSK, PROLOGUE = bytes(range(32)), b"prologue"
SUITES = {"ChaChaPoly": 0x0301, "AESGCM": 0x0304}
PATTERN = ("psk", "e", "e1"), ("e", "ee", "ekem1")


class Specified:
    """Sections 5 and 9 of revision 34, token by token."""

    def __init__(self, cipher, private=None):
        name = f"Noise_NNhfs+psk0_25519+MLKEM768_{cipher}_SHA256".encode()
        self.cipher, self.k, self.n = cipher, None, 0
        self.ck = self.h = hashlib.sha256(name).digest()
        self.mix_hash(PROLOGUE)
        private = private or random.Random(2).randbytes(96)
        self.e = X25519PrivateKey.from_private_bytes(private[:32])
        self.e1 = MLKEM768PrivateKey.from_seed_bytes(private[32:])

    def hkdf(self, material, count):
        key, outputs = hmac.digest(self.ck, material, "sha256"), [b""]
        for number in range(1, count + 1):
            outputs.append(hmac.digest(key, outputs[-1] + bytes([number]), "sha256"))
        return outputs[1:]

    def mix_hash(self, data):
        self.h = hashlib.sha256(self.h + data).digest()

    def mix_key(self, material):
        (self.ck, self.k), self.n = self.hkdf(material, 2), 0

    def run_cipher(self, method, key, n, ad, data):
        kind, order = (AESGCM, "big") if self.cipher == "AESGCM" else (ChaCha20Poly1305, "little")
        return getattr(kind(key), method)(bytes(4) + n.to_bytes(8, order), data, ad)

    def and_hash(self, method, data):
        result = self.run_cipher(method, self.k, self.n, self.h, data)
        self.n += 1
        self.mix_hash(result if method == "encrypt" else data)
        return result

    def shared_token(self, token):
        if token == "psk":
            self.ck, hashed, self.k = self.hkdf(PSK, 3)
            self.mix_hash(hashed)
        elif token == "ee":
            self.mix_key(self.e.exchange(X25519PublicKey.from_public_bytes(self.re)))

    def write(self, tokens, payload):
        message = b""
        for token in tokens:
            self.shared_token(token)
            if token == "e":
                message += (public := self.e.public_key().public_bytes_raw())
                self.mix_hash(public)
                self.mix_key(public)
            elif token == "e1":
                message += self.and_hash("encrypt", self.e1.public_key().public_bytes_raw())
            elif token == "ekem1":
                secret, ciphertext = MLKEM768PublicKey.from_public_bytes(self.re1).encapsulate()
                message += self.and_hash("encrypt", ciphertext)
                self.mix_key(secret)
        return message + self.and_hash("encrypt", payload)

    def read(self, tokens, message):
        for token in tokens:
            self.shared_token(token)
            length = {"e": 32, "e1": 1184 + 16, "ekem1": 1088 + 16}.get(token, 0)
            field, message = message[:length], message[length:]
            if token == "e":
                self.re = field
                self.mix_hash(field)
                self.mix_key(field)
            elif token == "e1":
                self.re1 = self.and_hash("decrypt", field)
            elif token == "ekem1":
                self.mix_key(self.e1.decapsulate(self.and_hash("decrypt", field)))
        return self.and_hash("decrypt", message)


def ours(suite=0x0301):
    return HybridHandshake(suite, PSK, PROLOGUE, lambda: 0)


@pytest.mark.parametrize("cipher", SUITES)
@pytest.mark.parametrize("we_initiate", [True, False])
def test_against_the_specification(cipher, we_initiate):
    mine, theirs, private = ours(SUITES[cipher]), Specified(cipher), random.Random(1).randbytes(96)
    if we_initiate:
        assert theirs.read(PATTERN[0], bytes(mine.write_first(private, b"one"))) == b"one"
        assert mine.read_second(theirs.write(PATTERN[1], b"two")) == b"two"
    else:
        assert mine.read_first(theirs.write(PATTERN[0], b"one")) == b"one"
        assert theirs.read(PATTERN[1], mine.write_second(private, b"two")) == b"two"
    assert mine.hash == theirs.h
    for state, key in zip(mine.split(), theirs.hkdf(b"", 2), strict=True):
        assert state.seal(300, b"ad", b"text") == theirs.run_cipher(
            "encrypt", key, 300, b"ad", b"text"
        )


def spoilt(message):
    yield from (
        message[:at] + bytes([message[at] ^ 1]) + message[at + 1 :] for at in (0, 40, 1130, -1)
    )
    yield from (message[:length] for length in (0, 47, 600, -1, -19))


def test_a_spoilt_message_changes_nothing_and_costs_no_mlkem(monkeypatch):
    node, observer, private = ours(), ours(), bytes(range(96))
    first = bytes(node.write_first(private, b"one"))
    with monkeypatch.context() as patch:
        patch.delattr(sealcrypto, "mlkem768_encapsulate")
        for message in spoilt(first):
            with pytest.raises(Rejected):
                observer.read_first(message)
        assert observer.read_first(first) == b"one"
    second = observer.write_second(private[::-1], b"two")
    for message in spoilt(second):
        with pytest.raises(Rejected):
            node.read_second(message)
    assert node.read_second(second) == b"two"
    assert node.hash == observer.hash


def test_a_key_out_of_range_is_refused(monkeypatch):
    monkeypatch.setattr(sealcrypto.MLKEM768, "public_key", lambda _: b"\xff" * 1184)
    observer = ours()
    observer.read_first(bytes(ours().write_first(bytes(range(96)), b"")))
    with pytest.raises(Rejected, match="bad_point"):
        observer.write_second(bytes(range(96)), b"")


def test_only_this_suites_handshake_may_be_long():
    def frame(kind, curve, length):
        return bytes([kind, 0, 0, 0, 1, curve, 1]).ljust(length, b"x")

    for kind in frames.HELLO, frames.WELCOME:
        assert frames.parse(frame(kind, 3, 1456))[0] == kind
    for too_long in (
        (frames.HELLO, 3, 1457),
        (frames.HELLO, 1, 257),
        (frames.ACK, 3, 257),
        (frames.DATA, 3, 1281),
    ):
        with pytest.raises(Rejected, match="oversized"):
            frames.parse(frame(*too_long))


def test_the_worked_example_is_what_the_specification_gives():
    theirs = Specified("ChaChaPoly", bytes(range(96)))
    message = theirs.write(PATTERN[0], b"hello")
    assert message == bytes(ours().write_first(bytes(range(96)), b"hello"))
    page = (ROOT / "docs/reference/protocol.md").read_text()
    for value in (
        message[:32],
        message[32:48],
        message[1216:1232],
        message[1232:],
        theirs.h,
        theirs.ck,
    ):
        assert value.hex() in page
