"""Replacing a package in lib on the emulated board, with a power cut at each step."""

import subprocess

import pytest

from sealmote.nodes.flash import board, packages
from sealmote.nodes.flash.remote import Remote, script
from support import ESP8266
from support.plugged import Plugged

# After a cut at each change in turn, prints what an import finds, and again after another run.
CUTS = """\
import os as real, sys
tools = {{}}
exec({tools!r}, tools)
class Cut(Exception):
    pass
class Failing:
    stat, listdir = staticmethod(real.stat), staticmethod(real.listdir)
    def __getattr__(self, name):
        self.fuse -= 1
        if self.fuse < 0:
            raise Cut
        return getattr(real, name)
def found():
    for name in ("pack", "pack.part"):
        sys.modules.pop(name, None)
    return __import__("pack").AGE
def swap(fuse):
    tools["os"] = Failing()
    tools["os"].fuse = fuse
    try:
        exec({swap!r}, tools)
    except Cut:
        return False
    return True
def files(path):
    if not tools["_mode"](path) & tools["_FOLDER"]:
        return [path[2:]]
    return [file for name in real.listdir(path) for file in files(path + "/" + name)]
for fuse in range(99):
    tools["os"] = real
    for name in real.listdir():
        tools["_remove"](name)
    for name, content in {files!r}.items():
        for at in range(len(name)):
            if name[at] == "/" and not tools["_mode"](name[:at]):
                real.mkdir(name[:at])
        with open(name, "w") as file:
            file.write(content)
    finished = swap(fuse)
    after_cut = found()
    swap(99)
    print(after_cut, found(), *sorted(files(".")))
    if finished:
        break
"""


def package(folder, age):
    return {f"{folder}/__init__.py": "from .part import AGE", f"{folder}/part.py": f"AGE = {age!r}"}


@pytest.mark.parametrize(
    "old",
    [
        package("lib/pack", "old") | {"lib/pack/gone/x.py": "", "lib/pack.py": "AGE = 'older'"},
        {"lib/pack.py": "AGE = 'old'", "lib/pack.mpy": "never read"},
        package("pack", "old") | {"pack.py": "AGE = 'older'"} | package("lib/pack", "older"),
    ],
)
def test_a_power_cut_leaves_the_old_package_or_the_new(old):
    swap = 'swap(["pack", "pack.py", "pack.mpy"], "lib/pack", "lib/pack.put")'
    files = old | package("lib/pack.put", "new") | {"lib/other.py": ""}
    cuts = CUTS.format(tools=script("files"), swap=swap, files=files)
    rows = subprocess.check_output([ESP8266, "-c", cuts], text=True).splitlines()
    after_cuts, afterwards = zip(*(row.split(" ", 1) for row in rows), strict=True)
    assert set(after_cuts) == {"old", "new"}
    assert list(after_cuts) == sorted(after_cuts, reverse=True)
    assert set(afterwards) == {"new lib/other.py lib/pack/__init__.py lib/pack/part.py"}


def test_a_module_takes_the_place_of_a_folder_that_would_shadow_it(tmp_path):
    module = {"lib/pack.mpy": b"M"}
    with Plugged(tmp_path, boot_s=0) as plugged:
        remote = Remote(plugged.port)
        board.upload(remote, module | {"lib/pack/__init__.py": b""}, [])
        assert not packages.is_installed(remote, "lib/pack.mpy", module)
        packages.install(remote, "lib/pack.mpy", module)
        assert packages.is_installed(remote, "lib/pack.mpy", module)
