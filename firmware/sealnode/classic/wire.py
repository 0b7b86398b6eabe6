"""What both ends of the classic protocol must agree on."""

import os
import sys

import sealcrypto

if False:
    from collections.abc import Callable

# The loadable sealcrypto imports it for each key pair, and would search the filesystem while timed.
sys.modules["os"] = os

TESTBED_NODE = "sensor"
TESTBED_TOPIC = "sensor/bme280"
PUBLIC_BYTES = {"x25519": 32, "p521": 133}
KEY_BYTES = {"aes128": 16, "aes192": 24, "aes256": 32, "chacha20": 32}


def ids(name: str) -> "tuple[str, str]":
    """The node's id on the key server, and its observer's. No node's name has an underscore."""
    return (name, "client") if name == TESTBED_NODE else (name + "_sensor", name + "_client")


def topic(prefix: str, name: str) -> str:
    return TESTBED_TOPIC if name == TESTBED_NODE else "%s/%s/classic" % (prefix, name)


def keypair(curve: str) -> "tuple[bytes, bytes]":
    return sealcrypto.p521_keypair() if curve == "p521" else sealcrypto.x25519_keypair()


def agree(curve: str, private: bytes, peer: bytes) -> bytes:
    return sealcrypto.p521(private, peer) if curve == "p521" else sealcrypto.x25519(private, peer)


def stream(cipher: str, secret: bytes) -> "tuple[Callable[[bytes, bytes, bytes], bytes], bytes]":
    """The function of key, IV and data that both encrypts and decrypts, and its key."""
    function = sealcrypto.chacha20 if cipher == "chacha20" else sealcrypto.aes_ctr
    return function, secret[: KEY_BYTES[cipher]]
