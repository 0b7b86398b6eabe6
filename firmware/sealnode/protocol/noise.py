"""Noise_NNpsk0 (revision 34 of the Noise specification), with some suites of our own.

    -> psk, e
    <- e, ee

The caller supplies each ephemeral key. A message that fails to verify leaves a handshake as it was.
"""

import struct

import sealcrypto
from sealcrypto import hkdf_sha256, sha256
from sealnode.protocol.frames import TAG_BYTES, Rejected

if False:
    from collections.abc import Callable

    from sealnode.protocol.frames import Buffer

# Noise name, random bytes for the private keys, bytes in a public key
_CURVES = (("25519", 32, 32), ("P521", 66, 133), ("25519+MLKEM768", 96, 32))
# Noise name, bytes of `k` that key the cipher
_CIPHERS = (("ChaChaPoly", 32), ("AES128GCM", 16), ("AES192GCM", 24), ("AESGCM", 32))


class CipherState:
    """One key. The caller gives the counter, and never seals twice under the same one."""

    overhead = TAG_BYTES

    def __init__(self, cipher: int, key: bytes) -> None:
        chacha = cipher == 1
        self._aead = (sealcrypto.ChaCha20Poly1305 if chacha else sealcrypto.AESGCM)(
            key if chacha else key[: _CIPHERS[cipher - 1][1]]
        )
        self._nonce = bytearray(12)
        # Noise's counter is little-endian for ChaCha and big-endian for AES. We use 16 bits.
        self._order, self._offset = ("<H", 4) if chacha else (">H", 10)

    def seal_into(self, counter: int, ad: "Buffer", plaintext: "Buffer", out: memoryview) -> int:
        struct.pack_into(self._order, self._nonce, self._offset, counter)
        return self._aead.encrypt_into(self._nonce, plaintext, ad, out)

    def seal(self, counter: int, ad: "Buffer", plaintext: "Buffer") -> bytes:
        struct.pack_into(self._order, self._nonce, self._offset, counter)
        return self._aead.encrypt(self._nonce, plaintext, ad)

    def open(self, counter: int, ad: "Buffer", sealed: "Buffer") -> bytes:
        if len(sealed) < TAG_BYTES:
            raise Rejected("truncated")
        struct.pack_into(self._order, self._nonce, self._offset, counter)
        try:
            return self._aead.decrypt(self._nonce, sealed, ad)
        except sealcrypto.InvalidTag:
            raise Rejected("bad_tag")


class Handshake:
    """The initiator calls `write_first` and `read_second`, the responder the other two.

    `suite` is the curve's code times 256, plus the cipher's. `key_us` adds up the time spent on
    the curve, by `ticks_us`, which wraps at 2^30. `opening` depends on the suite and the key alone,
    so one handshake's can be given to the next. It is as secret as the key.
    """

    _pattern = "NNpsk0"

    def __init__(
        self,
        suite: int,
        psk: bytes,
        prologue: bytes,
        ticks_us: "Callable[[], int]",
        opening: bytes = b"",
    ) -> None:
        curve, self._cipher = suite >> 8, suite & 0xFF
        if not (0 < curve <= len(_CURVES) and 0 < self._cipher <= len(_CIPHERS)):
            raise Rejected("unknown_suite")
        curve_name, self.private_bytes, self._public_bytes = _CURVES[curve - 1]
        self._p521 = curve == 2
        self._ticks_us = ticks_us
        self.key_us = 0

        if not opening:
            words = self._pattern, curve_name, _CIPHERS[self._cipher - 1][0]
            name = ("Noise_%s_%s_%s_SHA256" % words).encode()
            start = sha256(name) if len(name) > 32 else name + bytes(32 - len(name))
            # MixKeyAndHash; `e` replaces its third output
            opening = start + hkdf_sha256(start, psk, b"", 64)
        self.opening, self._chain = opening, opening[32:64]
        self.hash = sha256(sha256(opening[:32] + prologue) + opening[64:])

    def write_first(self, private: bytes, payload: bytes) -> bytes:
        self._private = self._scalar(private)
        public = self._curve(self._private)
        self._chain, cipher = self._mix_key(self._chain, public)
        return public + self._seal(cipher, public, payload)

    def read_first(self, message: bytes) -> bytes:
        public = self._ephemeral(message)
        chain, cipher = self._mix_key(self._chain, public)
        payload = self._open(cipher, public, message)
        self._chain, self._peer = chain, public
        return payload

    def write_second(self, private: bytes, payload: bytes) -> bytes:
        private = self._scalar(private)
        secret = self._curve(private, self._peer)
        public = self._curve(private)
        self._chain, cipher = self._mix_key(hkdf_sha256(self._chain, public, b"", 32), secret)
        return public + self._seal(cipher, public, payload)

    def read_second(self, message: bytes) -> bytes:
        public = self._ephemeral(message)
        spent_us = self.key_us
        try:
            secret = self._curve(self._private, public)
            chain, cipher = self._mix_key(hkdf_sha256(self._chain, public, b"", 32), secret)
            payload = self._open(cipher, public, message)
        except Rejected:
            self.key_us = spent_us
            raise
        self._chain = chain
        return payload

    def split(self) -> "tuple[CipherState, CipherState]":
        """The initiator's sending key, then the responder's."""
        keys = hkdf_sha256(self._chain, b"", b"", 64)
        return CipherState(self._cipher, keys[:32]), CipherState(self._cipher, keys[32:])

    def _scalar(self, random: bytes) -> bytes:
        # 521 random bits are a valid scalar, but for a chance of 2^-260.
        return bytes((random[0] & 1,)) + random[1:] if self._p521 else random

    def _curve(self, private: bytes, peer: "bytes | None" = None) -> bytes:
        """The public key, or the secret shared with `peer`."""
        began = self._ticks_us()
        if peer is None:
            result = (sealcrypto.p521_public if self._p521 else sealcrypto.x25519_public)(private)
        else:
            try:
                result = (sealcrypto.p521 if self._p521 else sealcrypto.x25519)(private, peer)
            except ValueError:
                raise Rejected("bad_point")
        self.key_us += (self._ticks_us() - began) & 0x3FFFFFFF
        return result

    def _ephemeral(self, message: bytes) -> bytes:
        if len(message) < self._public_bytes + TAG_BYTES:
            raise Rejected("truncated")
        return message[: self._public_bytes]

    def _mix_key(self, chain: bytes, material: bytes) -> "tuple[bytes, CipherState]":
        keys = hkdf_sha256(chain, material, b"", 64)
        return keys[:32], CipherState(self._cipher, keys[32:])

    def _seal(self, cipher: CipherState, public: bytes, payload: bytes) -> bytes:
        transcript = sha256(self.hash + public)
        sealed = cipher.seal(0, transcript, payload)
        self.hash = sha256(transcript + sealed)
        return sealed

    def _open(self, cipher: CipherState, public: bytes, message: bytes) -> bytes:
        transcript = sha256(self.hash + public)
        sealed = message[len(public) :]
        payload = cipher.open(0, transcript, sealed)
        self.hash = sha256(transcript + sealed)
        return payload
