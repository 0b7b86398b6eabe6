"""The handshake against published vectors and against two libraries that we did not write."""

import json
import random
import tomllib
from pathlib import Path

import pytest
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat
from dissononce.cipher.aesgcm import AESGCMCipher
from dissononce.dh.dh import DH
from dissononce.dh.keypair import KeyPair
from dissononce.dh.public import PublicKey
from dissononce.hash.sha256 import SHA256Hash
from dissononce.processing.handshakepatterns.interactive.NN import NNHandshakePattern
from dissononce.processing.impl.cipherstate import CipherState
from dissononce.processing.impl.handshakestate import HandshakeState
from dissononce.processing.impl.symmetricstate import SymmetricState
from dissononce.processing.modifiers.psk import PSKPatternModifier
from noise.connection import NoiseConnection

from sealnode.protocol.noise import Handshake

STANDARD = {"ChaChaPoly": 0x0101, "AESGCM": 0x0104}
PSK, PROLOGUE = bytes(range(32)), b"prologue"


def ours(suite, psk=PSK, prologue=PROLOGUE):
    return Handshake(suite, psk, prologue, lambda: 0)


def check_transcript(cipher, vector):
    psk, prologue, initiator_key, responder_key = (
        bytes.fromhex(vector[key])
        for key in ("psk", "prologue", "init_ephemeral", "resp_ephemeral")
    )
    first, second, *rest = [
        (bytes.fromhex(m["payload"]), bytes.fromhex(m["ciphertext"])) for m in vector["messages"]
    ]
    initiator, responder = (ours(STANDARD[cipher], psk, prologue) for _ in range(2))
    assert initiator.write_first(initiator_key, first[0]) == first[1]
    assert responder.read_first(first[1]) == first[0]
    assert responder.write_second(responder_key, second[0]) == second[1]
    assert initiator.read_second(second[1]) == second[0]
    assert initiator.hash.hex() == responder.hash.hex() == vector["handshake_hash"]
    assert rest
    for turn, (payload, ciphertext) in enumerate(rest):
        counter, way = divmod(turn, 2)
        assert initiator.split()[way].seal(counter, b"", payload) == ciphertext
        assert responder.split()[way].open(counter, b"", ciphertext) == payload


@pytest.mark.parametrize("cipher", STANDARD)
def test_the_published_transcript(cipher):
    answers = tomllib.loads(Path(__file__).with_name("noise_answers.toml").read_text())
    check_transcript(cipher, answers[cipher])


@pytest.mark.parametrize("cipher", STANDARD)
def test_the_outside_collection(cipher, reference):
    file = reference / f"data/vectors/noise-nnpsk0-25519-{cipher.lower()}-sha256.json"
    vectors = json.loads(file.read_text())["vectors"]
    assert vectors
    for vector in vectors:
        check_transcript(cipher, vector)


@pytest.mark.parametrize("cipher", STANDARD)
@pytest.mark.parametrize("we_initiate", [True, False])
def test_against_noiseprotocol(cipher, we_initiate):
    theirs = NoiseConnection.from_name(f"Noise_NNpsk0_25519_{cipher}_SHA256".encode())
    theirs.set_psks(PSK)
    theirs.set_prologue(PROLOGUE)
    (theirs.set_as_responder if we_initiate else theirs.set_as_initiator)()
    theirs.start_handshake()
    mine, private = ours(STANDARD[cipher]), random.Random(1).randbytes(32)
    if we_initiate:
        assert theirs.read_message(mine.write_first(private, b"one")) == b"one"
        assert mine.read_second(bytes(theirs.write_message(b"two"))) == b"two"
    else:
        assert mine.read_first(bytes(theirs.write_message(b"one"))) == b"one"
        assert theirs.read_message(mine.write_second(private, b"two")) == b"two"
    assert mine.hash == theirs.get_handshake_hash()
    sending, receiving = mine.split()[:: 1 if we_initiate else -1]
    for counter in range(300):  # past the counter's first byte
        assert theirs.decrypt(sending.seal(counter, b"", b"up")) == b"up"
        assert receiving.open(counter, b"", theirs.encrypt(b"down")) == b"down"


class P521(DH):
    def __init__(self):
        super().__init__("P521", 133)

    def generate_keypair(self, privatekey=None):
        key = ec.derive_private_key(random.Random(2).getrandbits(520), ec.SECP521R1())
        point = key.public_key().public_bytes(Encoding.X962, PublicFormat.UncompressedPoint)
        return KeyPair(PublicKey(133, point), key)

    def create_public(self, data):
        return PublicKey(133, data)

    def dh(self, keypair, publickey):
        peer = ec.EllipticCurvePublicKey.from_encoded_point(ec.SECP521R1(), publickey.data)
        return keypair.private.exchange(ec.ECDH(), peer)


class ShorterKey(AESGCMCipher):
    def __init__(self, name, length):
        super().__init__()
        self._name, self._length = name, length

    def encrypt(self, key, *rest):
        return super().encrypt(key[: self._length], *rest)

    def decrypt(self, key, *rest):
        return super().decrypt(key[: self._length], *rest)


@pytest.mark.parametrize(
    ("suite", "name", "length"),
    [(0x0202, "AES128GCM", 16), (0x0203, "AES192GCM", 24), (0x0204, "AESGCM", 32)],
)
@pytest.mark.parametrize("we_initiate", [True, False])
def test_our_extensions_against_dissononce(suite, name, length, we_initiate):
    theirs = HandshakeState(
        SymmetricState(CipherState(ShorterKey(name, length)), SHA256Hash()), P521()
    )
    pattern = PSKPatternModifier(0).modify(NNHandshakePattern())
    theirs.initialize(pattern, not we_initiate, PROLOGUE, psks=(PSK,))
    assert theirs.protocol_name == f"Noise_NNpsk0_P521_{name}_SHA256"
    mine, private = ours(suite), random.Random(1).randbytes(66)
    heard, said = bytearray(), bytearray()
    if we_initiate:
        theirs.read_message(mine.write_first(private, b"ours"), heard)
        up, down = theirs.write_message(b"theirs", said)
        assert mine.read_second(bytes(said)) == b"theirs"
    else:
        theirs.write_message(b"theirs", said)
        assert mine.read_first(bytes(said)) == b"theirs"
        up, down = theirs.read_message(mine.write_second(private, b"ours"), heard)
    assert heard == b"ours"
    assert up.decrypt_with_ad(b"ad", mine.split()[0].seal(0, b"ad", b"up")) == b"up"
    assert mine.split()[1].open(0, b"ad", down.encrypt_with_ad(b"ad", b"down")) == b"down"
