"""A node names only its own suite in sealcrypto, and does so before it fills the heap."""

import json
import subprocess

import pytest

from sealmote.home.runtimes import Runtime
from sealmote.nodes import launch

WATCHING = """
import json, sys, sealcrypto as real
named = []
class Watched:
    def __getattr__(self, name):
        named.append((name, [module for module in sys.modules if module.startswith("sealnode.")]))
        return getattr(real, name)
sys.modules["sealcrypto"] = Watched()
from sealnode.%s

print(json.dumps(named))
"""


@pytest.mark.parametrize("entry", ["start import main; main()", "probe import probe; probe()"])
@pytest.mark.parametrize(
    ("curve", "cipher", "first", "foreign"),
    [
        ("x25519", "chacha20", ["x25519", "ChaCha20Poly1305", "sha256"], ("p521", "aes")),
        ("p521", "aes192", ["p521", "AESGCM", "sha256"], ("x25519", "chacha")),
    ],
)
def test_the_suite_is_loaded_first_and_alone(home, serve, entry, curve, cipher, first, foreign):
    home.add_node("attic", {"curve": curve, "cipher": cipher})
    folder, command = launch.prepare(home, "attic", Runtime.MICROPYTHON, launch.Limits(0, count=2))
    printed = subprocess.check_output([*command, "-c", WATCHING % entry], cwd=folder)
    named = json.loads(printed.splitlines()[-1])
    assert [name for name, _ in named[:3]] == first
    assert set(named[2][1]) - {"sealnode.probe"} == {
        "sealnode.start",
        "sealnode.settings",
        "sealnode.suite",
    }
    assert not [name for name, _ in named if name.lower().startswith(foreign)]
