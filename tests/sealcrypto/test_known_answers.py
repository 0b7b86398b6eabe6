import json
import tomllib
from pathlib import Path

import pytest

ANSWERS = tomllib.loads(Path(__file__).with_name("known_answers.toml").read_text())


def reference_vectors(reference, name, *fields):
    vectors = json.loads((reference / f"data/vectors/{name}.json").read_text())["vectors"]
    assert vectors
    return [[bytes.fromhex(vector[field]) for field in fields] for vector in vectors]


@pytest.mark.parametrize("command", ANSWERS)
def test_published_answers(library, command):
    for answer in ANSWERS[command]:
        source, *values = answer.values()
        *arguments, result = (v if isinstance(v, int) else bytes.fromhex(v) for v in values)
        assert library.call(command, *arguments) == result, source
        if command.endswith("_encrypt"):
            key, nonce, data, ad = arguments
            decrypt = command.replace("_encrypt", "_decrypt")
            assert library.call(decrypt, key, nonce, result, ad) == data, source


def test_reference_aes_blocks(library, reference):
    vectors = reference_vectors(reference, "aes-128", "key", "plaintext", "ciphertext")
    for key, block, encrypted in vectors:
        assert library.call("aes_ctr", key, block, bytes(16)) == encrypted


def test_reference_hmac(library, reference):
    for key, message, tag in reference_vectors(reference, "hmac-sha256", "key", "message", "tag"):
        assert library.call("hmac_sha256", key, message) == tag


def test_selftest(library):
    assert library.call("selftest") == b"\x01"
