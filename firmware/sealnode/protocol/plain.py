"""The `plain` control: stand-ins for the handshake and the cipher that do nothing."""

if False:
    from sealnode.protocol.frames import Buffer


class NoCipher:
    def seal_into(self, counter: int, ad: "Buffer", plaintext: "Buffer", out: memoryview) -> int:
        """`out` starts where `plaintext` does."""
        return len(plaintext)

    def seal(self, counter: int, ad: "Buffer", plaintext: "Buffer") -> bytes:
        return bytes(plaintext)

    open = seal


class NoHandshake:
    private_bytes = key_us = 0

    def write_first(self, private: bytes, payload: bytes) -> bytes:
        return payload

    def read_first(self, message: bytes) -> bytes:
        return message

    write_second = write_first
    read_second = read_first

    def split(self) -> "tuple[NoCipher, NoCipher]":
        return NoCipher(), NoCipher()
