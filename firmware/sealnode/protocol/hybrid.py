"""Noise_NNhfs+psk0: X25519 and ML-KEM-768 together, by Noise's hybrid forward secrecy extension.

-> psk, e, e1
<- e, ee, ekem1
"""

import sealcrypto
from sealcrypto import sha256
from sealnode import const
from sealnode.protocol.frames import TAG_BYTES, Rejected
from sealnode.protocol.noise import Handshake

if False:
    from collections.abc import Callable
    from typing import Any

_POINT_BYTES = const(32)
# Where each ends in its message, with its tag
_KEY_END = const(_POINT_BYTES + 1184 + 16)
_CIPHERTEXT_END = const(_POINT_BYTES + 1088 + 16)


class HybridHandshake(Handshake):
    """`private` is X25519's key and then ML-KEM's seed, of which the responder needs the first.

    Each side does ML-KEM's work only for a message that came from a holder of the shared key.
    """

    _pattern = "NNhfs+psk0"

    def write_first(self, private: bytes, payload: bytes) -> "Any":
        """Gives a memoryview."""
        self._private = private[:_POINT_BYTES]
        public = self._curve(self._private)
        self._kem = self._timed(sealcrypto.MLKEM768, private[_POINT_BYTES:])
        self._chain, cipher = self._mix_key(self._chain, public)
        # In one buffer, since each copy of so much soon costs a collection. The point's place first
        # holds the transcript, which is hashed with what follows it.
        message = memoryview(bytearray(_KEY_END + len(payload) + TAG_BYTES))
        message[:_POINT_BYTES] = transcript = sha256(self.hash + public)
        cipher.seal_into(0, transcript, self._kem.public_key(), message[_POINT_BYTES:])
        transcript = sha256(message[:_KEY_END])
        cipher.seal_into(1, transcript, payload, message[_KEY_END:])
        self.hash = sha256(transcript + message[_KEY_END:])
        message[:_POINT_BYTES] = public
        return message

    def read_first(self, message: bytes) -> bytes:
        public, transcript = self._ephemeral(message), self.hash
        chain, cipher = self._mix_key(self._chain, public)
        try:
            self._peer_key = self._open(cipher, public, message[:_KEY_END])
            payload = cipher.open(1, self.hash, message[_KEY_END:])
        except Rejected:
            self.hash = transcript
            raise
        self.hash = sha256(self.hash + message[_KEY_END:])
        self._chain, self._peer = chain, public
        return payload

    def write_second(self, private: bytes, payload: bytes) -> bytes:
        try:
            secret, ciphertext = self._timed(sealcrypto.mlkem768_encapsulate, self._peer_key)
        except ValueError:
            raise Rejected("bad_point")
        first = super().write_second(private[:_POINT_BYTES], ciphertext)
        self._chain, cipher = self._mix_key(self._chain, secret)
        return first + self._seal(cipher, b"", payload)

    def read_second(self, message: bytes) -> bytes:
        if len(message) < _CIPHERTEXT_END:
            raise Rejected("truncated")
        before = self._chain, self.hash, self.key_us
        try:
            ciphertext = super().read_second(message[:_CIPHERTEXT_END])
            secret = self._timed(self._kem.decapsulate, ciphertext)
            self._chain, cipher = self._mix_key(self._chain, secret)
            return self._open(cipher, b"", message[_CIPHERTEXT_END:])
        except Rejected:
            self._chain, self.hash, self.key_us = before
            raise

    def _timed(self, call: "Callable[[bytes], Any]", argument: bytes) -> "Any":
        began = self._ticks_us()
        result = call(argument)
        self.key_us += (self._ticks_us() - began) & 0x3FFFFFFF
        return result
