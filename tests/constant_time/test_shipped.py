"""The very files that the package ships take one path, and the same addresses, for every secret."""

import pytest

from constant_time.cases import GROUPS, secrets
from constant_time.probes import SHIPPED, Call, shipped_traces, symbols
from support import shipped

# Stale pointers keep some of what earlier calls allocated, which moves the next call's buffers.
SETTLING_CALLS = 3


def distinct_traces(architecture, groups):
    """For each group and reply, since the binding raises on a refusal and so tells of it."""
    calls = []
    for index, group in enumerate(groups):
        calls += [(None, group[0])] * SETTLING_CALLS + [(index, call) for call in group]
    results = shipped_traces(architecture, [call for _, call in calls])
    seen = {}
    for (index, call), trace in zip(calls, results, strict=True):
        if index is not None:
            seen.setdefault((index, call.reply), set()).add(trace)
    return list(seen.values())


@pytest.mark.parametrize("primitive", GROUPS)
@pytest.mark.parametrize("architecture", SHIPPED)
def test_traces_are_equal_across_secrets(architecture, primitive):
    for traces in distinct_traces(architecture, GROUPS[primitive]):
        [trace] = traces
        assert trace.instructions > 100
        # An ESP32's instruction memory faults on anything but a whole word.
        assert architecture != "xtensawin" or trace.narrow_accesses == 0


@pytest.mark.parametrize(("name", "digest"), [("branch", "branches"), ("index", "addresses")])
@pytest.mark.parametrize("architecture", SHIPPED)
def test_a_planted_leak_is_found(architecture, name, digest):
    calls = [Call(f"planted_{name}", secret) for secret in secrets(1)]
    [traces] = distinct_traces(architecture, [calls])
    assert len({getattr(trace, digest) for trace in traces}) > 1


def test_a_planted_narrow_load_is_found():
    address, _ = symbols(shipped.ESP32_FIRMWARE)["native_code"]
    [trace] = shipped_traces("xtensawin", [Call("planted_narrow_load", (address.to_bytes(4),))])
    assert trace.narrow_accesses == 1
