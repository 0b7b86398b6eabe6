"""The worked example in docs/reference/protocol.md is what node and observer really send."""

import re
import struct

import pytest
from noise.connection import Keypair, NoiseConnection

from sealmote.home.keys import Key
from sealnode.protocol.receiver import Receiver
from support import ROOT
from support.wired import WiredNode


def example():
    text = (ROOT / "docs/reference/protocol.md").read_text().split("```text\n")[-1].split("```")[0]
    entries = re.findall(r"^(\S.*?) {2,}([0-9a-f \n]+)$", text, re.MULTILINE)
    return {name: bytes.fromhex(digits) for name, digits in entries}


class Sources:
    def ticks_us(self):
        return 0

    def random(self, length):
        return bytes(range(0x40, 0x40 + length))


def test_our_code_sends_these_bytes(monkeypatch):
    doc = example()
    monkeypatch.setattr("sealnode.protocol.sender.hkdf_sha256", lambda *_: doc["node's e"])
    node = WiredNode("attic", Key(1, doc["key"]))
    node.board.ticks_us = lambda: 0
    observer = Receiver("attic", doc["key"], -1, Sources())
    node.take(2135, 44_200, 1_009_810)
    assert node.next_frame() == doc["HELLO"]
    assert observer.consume_hello(doc["HELLO"], 0, lambda boot: True) == doc["WELCOME"]
    node.now_ms = 250
    node.receive(doc["WELCOME"])
    assert node.next_frame() == doc["DATA"]
    assert observer.consume_data(doc["DATA"]).create_ack() == doc["ACK"]
    assert Sources().random(32) == doc["observer's e"]


@pytest.mark.filterwarnings("ignore:One of ephemeral keypairs")
def test_a_node_written_from_the_page_sends_them_too():
    doc = example()
    header = struct.pack(">BIBB", 0x11, 0, 1, 1)
    assert doc["prologue"] == b"\x08sealmote\x07" + header + b"\x05attic"
    node = NoiseConnection.from_name(b"Noise_NNpsk0_25519_ChaChaPoly_SHA256")
    node.set_psks(doc["key"])
    node.set_prologue(doc["prologue"])
    node.set_keypair_from_private_bytes(Keypair.EPHEMERAL, doc["node's e"])
    node.set_as_initiator()
    node.start_handshake()
    assert header + node.write_message(doc["HELLO's records"]) == doc["HELLO"]
    assert node.read_message(doc["WELCOME"][7:]) == b""

    reading = struct.pack(">IhH", 250, 2135, 22_100) + (1_009_810).to_bytes(3, "big")
    assert doc["DATA's records"] == b"\x10\x0f" + bytes(4) + reading + b"\x12\x08" + bytes(8)
    up, down = node.noise_protocol.cipher_state_encrypt, node.noise_protocol.cipher_state_decrypt
    header = struct.pack(">BIH", 0x13, 0, 0)
    assert header + up.encrypt_with_ad(header, doc["DATA's records"]) == doc["DATA"]
    assert down.decrypt_with_ad(doc["ACK"][:7], doc["ACK"][7:]) == doc["ACK's records"]
