"""Known answers in both directions: those in the tree, and an outside collection of many more."""

import json
import tomllib
from pathlib import Path

import pytest

from lwcrypto.driver import algorithms, ask, both_ways, check, request

# test_oracles.py checks these.
WITHOUT_ANSWERS = {"aes-192", "aes-256", "aes-gcm", "curupira2-eax"}
HEX = {"key", "nonce", "ad", "plaintext", "ciphertext", "tag", "message", "digest"}


def quoted():
    """By kind, then by algorithm."""
    files = Path(__file__).with_name("known_answers").glob("*.toml")
    return {file.stem: tomllib.loads(file.read_text()) for file in files}


def collected(reference):
    kinds = {}
    for path in sorted((reference / "data/vectors").rglob("*.json")):
        file = json.loads(path.read_text())
        kinds.setdefault(file["kind"], {})[path.stem] = file["vectors"]
    del kinds["noise"]
    return kinds


@pytest.fixture(params=["quoted", pytest.param("collected", marks=pytest.mark.reference)])
def answers(request):
    if request.param == "quoted":
        return quoted()
    return collected(request.getfixturevalue("reference"))


def vectors(answers, kind):
    for name, known in answers[kind].items():
        for vector in known:
            fields = {field: bytes.fromhex(vector[field]) for field in HEX & vector.keys()}
            yield fields | {"name": name} | {k: vector[k] for k in {"offset"} & vector.keys()}


def block_cases(name, key, plaintext, ciphertext):
    yield request("encrypt", name, key, plaintext), ciphertext
    yield request("decrypt", name, key, ciphertext), plaintext


def hash_cases(name, message, digest):
    yield request("hash", name, b"", message, tag_length=len(digest)), digest


def mac_cases(name, key, message, tag):
    yield request("mac", name, key, message, tag_length=len(tag)), tag


def aead_cases(name, key, nonce, ad, plaintext, ciphertext, tag):
    return both_ways(name, key, nonce, ad, plaintext, ciphertext + tag)


CASES = {"block": block_cases, "hash": hash_cases, "mac": mac_cases, "aead": aead_cases}


@pytest.mark.parametrize("kind", CASES)
def test_known_answers(program, answers, kind):
    check(program, [case for vector in vectors(answers, kind) for case in CASES[kind](**vector)])


@pytest.mark.parametrize(
    ("given", "wanted"), [("plaintext", "ciphertext"), ("ciphertext", "plaintext")]
)
def test_known_keystreams(program, answers, given, wanted):
    known = list(vectors(answers, "stream"))
    assert known
    requests = [
        request("xor", v["name"], v["key"], v["nonce"], bytes(v["offset"]), v[given]) for v in known
    ]
    for vector, answer in zip(known, ask(program, requests), strict=True):
        assert bytes.fromhex(answer)[vector["offset"] :] == vector[wanted], vector["name"]


def test_the_two_readings_of_pride_differ_only_in_the_order_of_k0(answers):
    """The vectors of `pride` itself would pass under either."""
    cases = []
    for v in (v for v in vectors(answers, "block") if v["name"] == "pride-felics"):
        rows = f"{int.from_bytes(v['key'][:8]):064b}"
        nibbles = int("".join(rows[column::16] for column in range(16)), 2)
        key = nibbles.to_bytes(8) + v["key"][8:]
        cases += block_cases("pride", key, v["plaintext"], v["ciphertext"])
    assert cases
    check("c", cases)


def test_each_answer_has_its_algorithm_and_each_algorithm_its_answers(answers):
    assert answers.keys() == {*CASES, "stream"}
    assert {name: kind for kind in answers for name in answers[kind]} == {
        name: entry["kind"] for name, entry in algorithms().items() if name not in WITHOUT_ANSWERS
    }


def test_unofficial_answers_are_marked():
    unofficial = {
        name
        for kind in quoted().values()
        for name, known in kind.items()
        if all(vector["source"].endswith("unofficial") for vector in known)
    }
    marked = {name for name, entry in algorithms().items() if entry["vectors"] == "unofficial"}
    assert marked == unofficial | {"curupira2-eax"}
