"""ML-KEM-768 against pyca/cryptography, both ways."""

import pytest
from cryptography.hazmat.primitives.asymmetric.mlkem import MLKEM768PrivateKey

from . import oracle
from .implementations import MLKEM_BUILDS


def pair(seed):
    key = MLKEM768PrivateKey.from_seed_bytes(seed)
    return key, key.public_key().public_bytes_raw()


def test_keys_and_secrets_agree_both_ways(library, rng):
    for index, seed in enumerate(
        [bytes(64), b"\xff" * 64, *(rng.randbytes(64) for _ in range(10))]
    ):
        (key, public), offset = pair(seed), index % 4
        assert library.call("MLKEM768_public_key", seed, offset=offset) == public
        ours = library.call("mlkem768_encapsulate", public, rng.randbytes(32), offset=offset)
        assert key.decapsulate(ours[32:]) == ours[:32]
        secret, ciphertext = key.public_key().encapsulate()
        assert library.call("MLKEM768_decapsulate", seed, ciphertext, offset=offset) == secret


def test_every_coefficient_is_rounded_as_the_standard_says(implementation_named, rng):
    """A wrong rounding is rejected. This meets each of the 3,329 values about 35 times."""
    library, (key, public) = implementation_named("c-ours"), pair(rng.randbytes(64))
    for _ in range(150):
        ours = library.call("mlkem768_encapsulate", public, rng.randbytes(32))
        assert key.decapsulate(ours[32:]) == ours[:32]


def test_an_altered_ciphertext_is_rejected_implicitly(library, rng):
    key, _ = pair(seed := rng.randbytes(64))
    secret, ciphertext = key.public_key().encapsulate()
    altered = [bytes(1088), b"\xff" * 1088]
    for at in 0, 319, 320, 700, 959, 960, 1087:
        altered.append(ciphertext[:at] + bytes([ciphertext[at] ^ 1]) + ciphertext[at + 1 :])
    for each in altered:
        assert library.call("MLKEM768_decapsulate", seed, each) == key.decapsulate(each) != secret


def test_a_public_key_out_of_range_is_refused(library, rng):
    number = int.from_bytes(pair(rng.randbytes(64))[1], "little")
    for place in 0, 255, 256, 767:

        def with_coefficient(value, shift=12 * place):
            return (number & ~(0xFFF << shift) | value << shift).to_bytes(1184, "little")

        assert library.call("mlkem768_encapsulate", with_coefficient(3328), bytes(32))
        for value in 3329, 4095:
            refusal = library.refusal("mlkem768_encapsulate", with_coefficient(value), bytes(32))
            assert refusal == "ValueError: public is not a valid key"


def test_wrong_lengths_are_named_and_each_encapsulation_is_new(python):
    assert python.refusal("MLKEM768_public_key", bytes(63)) == "ValueError: seed must be 64 bytes"
    refusal = python.refusal("MLKEM768_decapsulate", bytes(64), bytes(1087))
    assert refusal == "ValueError: ciphertext must be 1088 bytes"
    assert (
        python.refusal("mlkem768_encapsulate", bytes(32)) == "ValueError: public must be 1184 bytes"
    )
    public = pair(bytes(64))[1]
    assert len({python.call("mlkem768_encapsulate", public) for _ in range(2)}) == 2


@pytest.mark.parametrize("call", range(3), ids=["generate", "encapsulate", "decapsulate"])
@pytest.mark.parametrize("name", MLKEM_BUILDS)
def test_nothing_left_on_the_stack_depends_on_a_secret(implementation_named, rng, name, call):
    one, other = (
        implementation_named(name).call("stack_after", rng.randbytes(64), call) for _ in "12"
    )
    assert one == other
    assert 3000 < one.count(0) <= len(one.lstrip(b"\xc5")) < (4096 if "lx106" in name else 4400)


def test_a_key_is_renewed_and_written_in_place(python):
    found = python.run("""
        key, buf = MLKEM768(bytes(64)), bytearray(1185)
        if hasattr(key, "__del__"):
            key.__del__()
        key.renew(bytes(range(64)))
        result = key.public_key_into(buf), sha256(buf)
    """)
    assert found == (1184, oracle.sha256(pair(bytes(range(64)))[1] + b"\0"))
