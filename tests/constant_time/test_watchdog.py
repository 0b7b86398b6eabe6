"""On the lx106 the watchdog hook runs often, at the same points for every secret."""

import pytest
from cryptography.hazmat.primitives.ciphers.aead import AESGCM, ChaCha20Poly1305

from constant_time.cases import BAD_TAG, GROUPS, IV, NONCE
from constant_time.probes import Call, Long, traces

MOST_INSTRUCTIONS = 2_000_000


def number(value):
    return value.to_bytes(4, "big")


def long_calls(byte):
    """Calls with secrets made of `byte`, each long enough to fail if it never ran the hook."""
    key = bytes([byte] * 32)
    hashed = Long(64_001, byte)
    yield "sha256", Call("sha256", (hashed,))
    yield "hmac-key", Call("hmac_sha256", (hashed, key))
    yield "hmac-message", Call("hmac_sha256", (key, hashed))
    yield "hkdf-salt", Call("hkdf_sha256", (hashed, key, b"", number(32)))
    yield "hkdf-ikm", Call("hkdf_sha256", (key, hashed, b"", number(32)))
    yield "hkdf-info", Call("hkdf_sha256", (key, key, hashed, number(32)))
    # With a block of info, since the longest output alone costs about as much as the limit.
    yield "hkdf-longest", Call("hkdf_sha256", (key, key, bytes(64), number(8160)))
    # Nearly as much as each HMAC can hash without running the hook itself.
    yield "hkdf-quiet-info", Call("hkdf_sha256", (key, key, bytes(1870), number(1024)))
    yield "chacha20", Call("chacha20", (key, IV, Long(160_001, byte)))
    yield "aes_ctr", Call("aes_ctr", (key, IV, Long(24_001, byte)))
    for cipher, length in [(ChaCha20Poly1305, 160_001), (AESGCM, 48_001)]:
        name, data = cipher.__name__, Long(length, byte)
        # A stream cipher is its own inverse, so this is the tag of a ciphertext that repeats.
        plaintext = cipher(key).encrypt(NONCE, bytes([byte]) * length, b"")[:-16]
        sealed = Long(length, byte, cipher(key).encrypt(NONCE, plaintext, b"")[-16:])
        yield f"{name}-encrypt", Call(f"{name}_encrypt", (key, NONCE, data, b""))
        yield f"{name}-ad", Call(f"{name}_encrypt", (key, NONCE, b"", data))
        yield f"{name}-decrypt", Call(f"{name}_decrypt", (key, NONCE, sealed, b""))
        yield f"{name}-forged", Call(f"{name}_decrypt", (key, NONCE, data, b""), reply=BAD_TAG)


LONG_CALLS = [dict(long_calls(byte)) for byte in (0x00, 0xFF)]


@pytest.mark.parametrize("name", LONG_CALLS[0])
def test_a_long_input_runs_the_hook(name):
    one, other = traces("lx106", [calls[name] for calls in LONG_CALLS])
    assert one.instructions > MOST_INSTRUCTIONS, "too short to show anything: lengthen the input"
    assert one.longest_gap <= MOST_INSTRUCTIONS
    assert one == other


# test_traces.py compares the hook's points across these calls' secrets.
@pytest.mark.parametrize("name", ["x25519_public", "x25519", "p521_public", "p521"])
def test_a_curve_runs_the_hook(name):
    [trace] = traces("lx106", GROUPS[name][0][:1])
    assert 0 < trace.longest_gap <= MOST_INSTRUCTIONS


@pytest.mark.parametrize("name", ["MLKEM768_decapsulate", "mlkem768_encapsulate"])
def test_mlkem_is_never_long_without_the_hook(name):
    [trace] = traces("lx106", GROUPS[name][0][:1])
    assert 0 < trace.longest_gap <= MOST_INSTRUCTIONS


def test_the_selftest_runs_the_hook():
    [trace] = traces("lx106", [Call("selftest", (), reply="ok 01")])
    assert trace.longest_gap <= MOST_INSTRUCTIONS < trace.instructions


def test_a_planted_stall_is_found():
    [trace] = traces("lx106", [Call("planted_stall", ())])
    assert trace.longest_gap == trace.instructions > MOST_INSTRUCTIONS
