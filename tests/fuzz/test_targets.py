"""Each target takes its starting inputs, and each of those cut short or with a byte changed."""

import random

import pytest

from fuzz.targets import TARGETS


@pytest.mark.parametrize("name", TARGETS)
def test_no_input_raises_what_its_parser_does_not_promise(name, tmp_path):
    target, seeds = TARGETS[name](tmp_path)
    chance = random.Random(0)
    assert seeds
    for seed in seeds:
        target(seed)
        for _ in range(20):
            at = chance.randrange(len(seed))
            target(seed[:at])
            target(seed[:at] + chance.randbytes(1) + seed[at + 1 :])
