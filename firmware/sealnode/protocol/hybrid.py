"""Noise_NNhfs+psk0: X25519 and ML-KEM-768 together, by Noise's hybrid forward secrecy extension.

-> psk, e, e1
<- e, ee, ekem1
"""

import sealcrypto
from sealcrypto import hkdf_sha256, sha256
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
_wiped_keys: "list[Any]" = []  # whose memory the next handshake takes


class HybridHandshake(Handshake):
    """`private` is X25519's key and then ML-KEM's seed, of which the responder needs the first.

    Each side does ML-KEM's work only for a message that came from a holder of the shared key.
    A node's heap has few long stretches free, so its two methods work in place. There, the point's
    place holds the transcript for a while, since that is hashed with what follows the point.
    """

    _pattern = "NNhfs+psk0"
    room: "memoryview | None" = None  # where `write_first` writes

    def write_first(self, private: bytes, payload: bytes) -> "Any":
        """Gives a memoryview."""
        self._private = private[:_POINT_BYTES]
        public = self._curve(self._private)
        if _wiped_keys:
            self._kem = _wiped_keys.pop()
            self._timed(self._kem.renew, private[_POINT_BYTES:])
        else:
            self._kem = self._timed(sealcrypto.MLKEM768, private[_POINT_BYTES:])
        self._chain, cipher = self._mix_key(self._chain, public)
        length = _KEY_END + len(payload) + TAG_BYTES
        message = self.room[:length] if self.room else memoryview(bytearray(length))
        message[:_POINT_BYTES] = transcript = sha256(self.hash + public)
        sealed = message[_POINT_BYTES:]
        cipher.seal_into(0, transcript, sealed[: self._kem.public_key_into(sealed)], sealed)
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
        sealed = cipher.seal(0, self.hash, payload)
        self.hash = sha256(self.hash + sealed)
        return first + sealed

    def read_second(self, message: "Any") -> bytes:
        """It writes over a message that can be written to."""
        if len(message) < _CIPHERTEXT_END:
            raise Rejected("truncated")
        public, before = bytes(message[:_POINT_BYTES]), (self.hash, self.key_us)
        transcript = sha256(self.hash + public)
        try:
            message[:_POINT_BYTES] = transcript
        except TypeError:
            message = memoryview(bytearray(transcript) + message[_POINT_BYTES:])
        try:
            secret = self._curve(self._private, public)
            chain, cipher = self._mix_key(hkdf_sha256(self._chain, public, b"", 32), secret)
            self.hash, sealed = (
                sha256(message[:_CIPHERTEXT_END]),
                message[_POINT_BYTES:_CIPHERTEXT_END],
            )
            length = cipher._aead.decrypt_into(bytes(12), sealed, transcript, sealed)
            chain, cipher = self._mix_key(
                chain, self._timed(self._kem.decapsulate, sealed[:length])
            )
            payload = cipher.open(0, self.hash, message[_CIPHERTEXT_END:])
        except (Rejected, sealcrypto.InvalidTag) as error:
            self.hash, self.key_us = before
            raise error if isinstance(error, Rejected) else Rejected("bad_tag")
        self._chain, self.hash = chain, sha256(self.hash + message[_CIPHERTEXT_END:])
        if wipe := getattr(self._kem, "__del__", None):  # which CPython's lacks
            wipe()
            _wiped_keys.append(self._kem)
        return payload

    def _timed(self, call: "Callable[[bytes], Any]", argument: bytes) -> "Any":
        began = self._ticks_us()
        result = call(argument)
        self.key_us += (self._ticks_us() - began) & 0x3FFFFFFF
        return result
