"""What only Python sees: argument checks, buffers, the `_into` forms and key pairs."""

import pytest

from . import oracle

CIPHERS = ["ChaCha20Poly1305", "AESGCM"]
KEY, NONCE, AD = bytes(range(32)), bytes(range(12)), b"header"
DATA = bytes(range(100, 170))

ciphers = pytest.mark.parametrize("cipher", CIPHERS)

VALUE_ERRORS = {
    "key must be 32 bytes": [
        "ChaCha20Poly1305(bytes(16))",
        "ChaCha20Poly1305(bytes(33))",
        "chacha20(bytes(31), bytes(16), b'')",
        "chacha20(b'', b'', b'')",
    ],
    "key must be 16, 24 or 32 bytes": [
        *(f"AESGCM(bytes({size}))" for size in (0, 8, 15, 20, 33, 40)),
        "aes_ctr(bytes(17), bytes(16), b'')",
        "aes_ctr(b'', b'', b'')",
    ],
    "iv must be 16 bytes": [
        "aes_ctr(bytes(16), bytes(17), b'')",
        "chacha20(bytes(32), bytes(12), b'')",
    ],
    "nonce must be 12 bytes": [
        f"{cipher}(bytes(32)).{call}"
        for cipher in CIPHERS
        for call in (
            "encrypt(bytes(11), b'', None)",
            "decrypt(bytes(13), b'', None)",
            "encrypt_into(b'', b'', None, bytearray())",
            "decrypt_into(bytes(16), bytes(20), None, bytearray())",
        )
    ],
    "buf must be at least 21 bytes": [
        f"{cipher}(bytes(32)).{method}(bytes(12), bytes({size}), None, bytearray(20))"
        for cipher in CIPHERS
        for method, size in (("encrypt_into", 5), ("decrypt_into", 37))
    ],
    "length must be 0 to 8160": [f"hkdf_sha256(b'', b'', b'', {n})" for n in (-1, 8161, 2**70)],
    "private must be 32 bytes": ["x25519_public(bytes(31))", "x25519(bytes(33), b'')"],
    "peer must be 32 bytes": ["x25519(bytes(32), bytes(33))"],
    "private must be 66 bytes": ["p521_public(bytes(65))", "p521(bytes(67), b'')"],
    "peer must be 133 bytes": ["p521(bytes(66), bytes(67))", "p521(bytes(66), bytes(134))"],
}

OUR_TYPE_ERRORS = {
    "hkdf_sha256(b'', b'', b'', 1.0)": "length must be an int",
    "hkdf_sha256(b'', b'', b'', None)": "length must be an int",
    "AESGCM(bytes(16)).encrypt_into(bytes(12), b'', None, bytes(16))": "buf must be writable",
    "AESGCM(bytes(16)).decrypt_into(bytes(12), b'', None, memoryview(b''))": "buf must be writable",
}

# The interpreter words these itself.
OTHER_TYPE_ERRORS = [
    "sha256(32)",
    "sha256(None)",
    "sha256([1, 2])",
    "sha256('text')",
    "sha256(type('Text', (str,), {})('text'))",
    "sha256(type('Mixed', (type('Mixin', (), {}), type('Text', (str,), {})), {})('text'))",
    "sha256(type('Plain', (), {})())",
    "AESGCM(bytes(16)).encrypt_into(bytes(12), b'', None, type('Text', (str,), {})('x' * 16))",
    "sha256()",
    "sha256(data=b'')",
    "hmac_sha256(None, b'')",
    "hkdf_sha256(b'', None, b'', 1)",
    "x25519_public(32)",
    "p521_keypair(1)",
    "ChaCha20Poly1305('k' * 32)",
    "AESGCM()",
    "AESGCM(key=bytes(16))",
    "AESGCM(bytes(16)).encrypt(bytes(12), b'')",
    "AESGCM(bytes(16)).encrypt(bytes(12), None, None)",
    "AESGCM(bytes(16)).encrypt_into(bytes(12), b'', None, None)",
]


def run_with(python, cipher, source):
    """Runs `source` with a cipher, a message and its sealed form in scope."""
    sealed = oracle.encrypt(cipher, KEY, NONCE, DATA, AD)
    names = f"cipher, nonce, data, ad, sealed = {cipher}({KEY}), {NONCE}, {DATA}, {AD}, {sealed}"
    return sealed, python.run(f"{names}\nif True:{source}")


def test_wrong_lengths(python):
    for message, calls in VALUE_ERRORS.items():
        for call in calls:
            assert python.refusal("run", call.encode()) == f"ValueError: {message}", call


def test_wrong_types(python):
    for call, message in OUR_TYPE_ERRORS.items():
        assert python.refusal("run", call.encode()) == f"TypeError: {message}", call
    for call in OTHER_TYPE_ERRORS:
        assert python.refusal("run", call.encode()).startswith("TypeError: "), call


def test_names_are_the_twins(python, implementation_named):
    source = """
        import sealcrypto
        result = [sorted(name for name in dir(thing) if name[0] != "_")
                  for thing in (sealcrypto, AESGCM(bytes(16)), ChaCha20Poly1305(bytes(32)))]
    """
    assert python.run(source) == implementation_named("twin").run(source)


def test_backend(python):
    expected = {"twin": "openssl", "micropython-mbedtls": "mbedtls"}.get(python.name, "sealcrypto")
    assert python.run("result = BACKEND") == expected


def test_any_buffer_is_read_as_its_bytes_and_results_are_bytes(python):
    digests = python.run("""
        from array import array
        data = b"aabbccdd"
        halves = array("H", [0x6161, 0x6262, 0x6363, 0x6464])
        buffers = [data, bytearray(data), halves, memoryview(halves)]
        buffers += [type("Sub", (base,), {})(data) for base in (bytes, bytearray)]
        result = [sha256(x) for x in buffers]
    """)
    assert digests == [oracle.sha256(b"aabbccdd")] * 6


def test_none_stands_for_empty(python):
    assert python.run("result = hkdf_sha256(None, b'k', None, 8)") == oracle.hkdf_sha256(
        b"", b"k", b"", 8
    )
    for cipher in CIPHERS:
        _, sealed = run_with(python, cipher, " result = cipher.encrypt(nonce, data, None)")
        assert sealed == oracle.encrypt(cipher, KEY, NONCE, DATA, b"")


@ciphers
def test_a_cipher_keeps_its_own_copy_of_the_key(python, cipher):
    sealed = python.run(f"""
        key = bytearray({KEY})
        cipher = {cipher}(key)
        key[:] = bytes(32)
        result = cipher.encrypt({NONCE}, b"", None)
    """)
    assert sealed == oracle.encrypt(cipher, KEY, NONCE, b"", b"")


@ciphers
def test_into_writes_only_the_start_of_its_buffer(python, cipher):
    source = """
        first, second = bytearray(b"x" * 100), bytearray(b"x" * 100)
        result = (cipher.encrypt_into(nonce, data, ad, first), bytes(first),
                  cipher.decrypt_into(nonce, sealed, ad, second), bytes(second))
    """
    sealed, result = run_with(python, cipher, source)
    assert result == (len(sealed), sealed.ljust(100, b"x"), len(DATA), DATA.ljust(100, b"x"))


@ciphers
@pytest.mark.parametrize("shift", [0, 1, -1, 16, -18])
def test_into_works_in_place_and_over_its_other_inputs(python, cipher, shift):
    source = f"""
        result = []
        for method, message in (cipher.encrypt_into, data), (cipher.decrypt_into, sealed):
            view = memoryview(bytearray(nonce + ad + message + bytes(32)))
            output = view[18 + {shift}:]
            count = method(view[:12], view[18:18 + len(message)], view[12:18], output)
            result.append(bytes(output[:count]))
    """
    sealed, result = run_with(python, cipher, source)
    assert result == [sealed, DATA]


@ciphers
def test_a_bad_tag_releases_no_plaintext(python, cipher):
    source = """
        forged = sealed[:-1] + bytes([sealed[-1] ^ 1])
        in_place = bytearray(forged)
        result = []
        for message, buf in (forged, bytearray(b"x" * 70)), (in_place, in_place):
            try:
                cipher.decrypt_into(nonce, message, ad, buf)
            except InvalidTag as error:
                result.append((bytes(buf), error.args, isinstance(error, ValueError)))
    """
    sealed, result = run_with(python, cipher, source)
    forged = sealed[:-1] + bytes([sealed[-1] ^ 1])
    assert result == [(b"x" * 70, (), False), (forged, (), False)]


@ciphers
def test_into_allocates_nothing(micropython, cipher):
    source = """
        import micropython

        def locked(buf, plaintext):
            lock_held = False
            micropython.heap_lock()
            try:
                cipher.encrypt_into(nonce, data, ad, buf)
                cipher.decrypt_into(nonce, buf, ad, plaintext)
                try:
                    cipher.encrypt(nonce, data, ad)
                except MemoryError:
                    lock_held = True
            finally:
                micropython.heap_unlock()
            return bytes(buf), bytes(plaintext), lock_held

        result = locked(bytearray(len(sealed)), bytearray(len(data)))
    """
    sealed, result = run_with(micropython, cipher, source)
    assert result == (sealed, DATA, True)


@pytest.mark.parametrize("curve", ["x25519", "p521"])
def test_key_pairs_are_fresh_and_consistent(python, curve):
    pairs = python.run(f"result = [{curve}_keypair() for _ in range(4)]")
    assert len(set(pairs)) == 4
    for private, public in pairs:
        assert len(private) == {"x25519": 32, "p521": 66}[curve]
        assert public == getattr(oracle, f"{curve}_public")(private)
