"""What only the binding does: arguments, refusals and the description of the catalogue."""

import pytest

from lwcrypto.driver import algorithms, micropython

GCM = "AEAD('aes-gcm', bytes(16), 16)"
CCM = "AEAD('aes-ccm', bytes(16), 8)"
XTEA = "Block('xtea', bytes(16))"
BLOCKS = "xtea: data must be one or more blocks of 8 bytes"
GCM_TAG = "aes-gcm: tag must be 4, 8 or 12 to 16 bytes"

VALUE_ERRORS = {
    "Block('des', bytes(8))": "no algorithm 'des'; see algorithms()",
    r"Block('xtea\0\n', bytes(16))": r"no algorithm 'xtea\x00\n'; see algorithms()",
    "Block('trivium', bytes(10))": "trivium: use Stream, not Block",
    "Block('xtea', bytes(256 + 16))": "xtea: key must be 16 bytes",
    f"{XTEA}.encrypt(b'')": BLOCKS,
    f"{XTEA}.decrypt(bytes(9))": BLOCKS,
    f"{XTEA}.encrypt_cbc(bytes(8), bytes(7))": BLOCKS,
    f"{XTEA}.ctr(bytes(16), b'')": "xtea: iv must be 8 bytes",
    "Stream('trivium', bytes(16), bytes(10))": "trivium: key must be 10 bytes",
    "Stream('trivium', bytes(10), bytes(8))": "trivium: nonce must be 10 bytes",
    "digest('blake2s', b'', b'key')": "blake2s: a hash takes no key",
    "digest('hmac-sha256', b'')": "hmac-sha256: a MAC needs a key",
    "digest('blake2s-keyed', b'', bytes(33))": "blake2s-keyed: key must be 1 to 32 bytes",
    "digest('hmac-sha256', b'', b'key', 8)": "hmac-sha256: tag must be 32 bytes",
    "digest('marvin-curupira2', b'x', bytes(12), 3)": "marvin-curupira2: tag must be 4 to 12 bytes",
    "AEAD('aes-gcm', bytes(20), 16)": "aes-gcm: key must be 16, 24 or 32 bytes",
    "AEAD('ascon-aead128', bytes(1500000), 16)": "ascon-aead128: key must be 16 bytes",  # no copy
    "AEAD('aes-gcm', bytes(16), 10)": GCM_TAG,
    "AEAD('aes-gcm', bytes(16), -16)": GCM_TAG,
    "AEAD('aes-gcm', bytes(16), 2**64 + 16)": GCM_TAG,
    f"{GCM}.encrypt(b'', b'', b'')": "aes-gcm: nonce must not be empty",
    f"{CCM}.decrypt(bytes(14), bytes(7), b'')": "aes-ccm: nonce must be 7 to 13 bytes",
    f"{CCM}.encrypt(bytes(13), bytes(65536), b'')": (
        "aes-ccm: data is too long for a nonce of this length"
    ),
}


def raised(call):
    report = "print(type(error).__name__, error)"
    return micropython(f"try:\n {call}\nexcept Exception as error:\n {report}").strip()


@pytest.mark.parametrize("call", VALUE_ERRORS)
def test_a_wrong_name_or_length_gets_one_line(call):
    assert raised(call) == f"ValueError {VALUE_ERRORS[call]}"


@pytest.mark.parametrize(
    "call",
    [
        "Block(None, bytes(16))",
        "digest('blake2s', 'text')",
        "digest('blake2s', type('Text', (str,), {})('text'))",
        "AEAD('aes-gcm', bytes(16))",
        "AEAD('ketje-sr-v2', bytes(16), None)",
        "AEAD('ketje-sr-v2', bytes(16), False)",
    ],
)
def test_a_wrong_type_is_refused(call):
    assert raised(call).startswith("TypeError")


def test_less_than_a_tag_is_an_invalid_tag():
    assert raised(f"{GCM}.decrypt(bytes(12), bytes(15), b'')") == "InvalidTag"


@pytest.mark.parametrize(
    "claim",
    [
        "digest('blake2s', array('H', [0x6161])) == digest('blake2s', bytearray(b'aa'))",
        "digest('blake2s', bytearray()) == digest(name='blake2s', data=b'', key=None)",
        "len(digest('marvin-curupira2', b'x', key=bytes(12))) == 12",
        "len(AEAD('aes-gcm', bytes(16), tag_length=12).encrypt(b'n', b'abc', None)) == 15",
        f"{XTEA}.encrypt(bytes(24)) == 3 * {XTEA}.encrypt(bytes(8))",
        "(c := Block('curupira2-96', bytes(12))).decrypt(3 * c.encrypt(bytes(12))) == bytes(36)",
        "(c := Block('aes-128', bytes(16))).encrypt(c.decrypt(bytes(16))) == bytes(16)",
        "InvalidTag is __import__('sealcrypto').InvalidTag",
    ],
)
def test_a_claim_holds(claim):
    assert micropython(f"from array import array\nprint({claim})") == "True\n"


def test_an_object_keeps_its_own_copy_of_the_key():
    source = """
import gc
key = bytearray(16)
aead = AEAD('ascon-aead128', key, 16)
sealed = aead.encrypt(bytes(16), b'data', b'')
key[0] = 1
gc.collect()
print(aead.decrypt(bytes(16), sealed, b''))
"""
    assert micropython(source) == "b'data'\n"


def test_the_catalogue_gives_kind_sizes_and_status():
    assert algorithms()["aes-gcm"] == {
        "kind": "aead",
        "key_bytes": [16, 24, 32],
        "block_bytes": 16,
        "nonce_bytes": 12,
        "tag_bytes": 16,
        "status": "sound",
        "vectors": "published",
        "remark": "standard",
    }
    broken = {name for name, entry in algorithms().items() if entry["status"] == "broken"}
    assert broken == {"robin", "grain-v1", "grain-128"}


def test_no_status_is_better_than_the_sizes_allow():
    for name, entry in algorithms().items():
        if min(entry["key_bytes"], default=16) < 14:
            assert entry["status"] in {"short_key", "broken"}, name
        if entry.get("block_bytes", 16) < 16:
            assert entry["status"] != "sound", name
