"""The chips' machine code takes one path, and touches the same addresses, for every secret."""

import pytest

from constant_time.cases import GROUPS, MLKEM_NOISE, secrets
from constant_time.probes import CHIPS, Call, leak

pytestmark = pytest.mark.parametrize("chip", CHIPS)


@pytest.mark.parametrize("primitive", GROUPS)
def test_traces_are_equal_across_secrets(chip, primitive):
    found = leak(chip, GROUPS[primitive])
    assert found is None, found


def test_traces_are_equal_across_mlkem_secret_keys(chip):
    found = leak(chip, [MLKEM_NOISE])
    assert found is None, found


@pytest.mark.parametrize(("name", "kind"), [("branch", "branch"), ("index", "address")])
def test_a_planted_leak_is_found_and_located(chip, name, kind):
    found = leak(chip, [[Call(f"planted_{name}", secret) for secret in secrets(1)]])
    assert found.startswith(f"secret {kind} in planted_{name} at ")
    assert "probe.c:" in found
