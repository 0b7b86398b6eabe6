"""Seals a message for the holder of a private key. It runs on MicroPython and on CPython.

This hides the message, but does not say who sent it. Sealmote's nodes use a handshake that does.
"""

import sealcrypto

NONCE = bytes(12)  # safe only because each key seals one message
PUBLIC_KEY_BYTES = 32


def _cipher(secret: bytes, sender: bytes, receiver: bytes) -> sealcrypto.ChaCha20Poly1305:
    return sealcrypto.ChaCha20Poly1305(sealcrypto.hkdf_sha256(None, secret, sender + receiver, 32))


def seal(message: bytes, receiver: bytes) -> bytes:
    private, sender = sealcrypto.x25519_keypair()
    cipher = _cipher(sealcrypto.x25519(private, receiver), sender, receiver)
    return sender + cipher.encrypt(NONCE, message, None)


def unseal(sealed: bytes, private: bytes) -> bytes:
    """Raises sealcrypto.InvalidTag if it was altered, or sealed for another key."""
    sender, receiver = sealed[:PUBLIC_KEY_BYTES], sealcrypto.x25519_public(private)
    cipher = _cipher(sealcrypto.x25519(private, sender), sender, receiver)
    return cipher.decrypt(NONCE, sealed[PUBLIC_KEY_BYTES:], None)


private_key, public_key = sealcrypto.x25519_keypair()
print(unseal(seal(b"the door is open", public_key), private_key).decode())
