"""What `flash` copies also runs on the newest MicroPython that conda-forge has."""

import json
import subprocess

import pytest

from sealmote.home.runtimes import Runtime
from sealmote.nodes import launch
from sealmote.nodes.flash import library
from support import BUILD
from support.commands import exported

NEWEST = BUILD / "conda" / "micropython" / "bin" / "micropython"
SCRIPT = """
import sealcrypto, sealnode.start
assert sealcrypto.__file__.endswith(".mpy") and sealnode.start.__file__.endswith(".mpy")
assert sealcrypto.selftest()
sealnode.start.main()
"""


@pytest.mark.parametrize("native", ["", "package"], ids=["one file", "package"])
@pytest.mark.parametrize(
    "choices", [{}, {"transport": "http", "curve": "p521", "cipher": "aes256"}]
)
def test_a_node_delivers(home, serve, tmp_path, native, choices):
    for name, content in library.node_files(frozenset({"simulation"})).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_bytes(content)
    home.add_node("attic", choices)
    folder, _ = launch.prepare(home, "attic", Runtime.MICROPYTHON, launch.Limits(0, count=3))
    path = [tmp_path / "lib", BUILD / "mpy" / "x64" / native]
    environment = {"MICROPYPATH": ":".join(map(str, path))}
    printed = subprocess.check_output([NEWEST, "-c", SCRIPT], cwd=folder, env=environment)
    assert json.loads(printed.splitlines()[-1])["taken"] == 3
    assert [row["seq"] for row in exported(home)] == ["0", "1", "2"]
