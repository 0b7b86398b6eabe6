"""The package of native parts that we ship: it is fresh, loads lazily, and installs with mip."""

import ast
import inspect
import subprocess
import sys

import pytest

import sealcrypto
from constant_time.probes import symbols
from support import BUILD, ESP32, PREBUILT, ROOT, shipped
from support.plugged import Plugged

ON = {"xtensawin": shipped.on_xtensawin, "rv32imc": shipped.on_rv32imc}


def contents(folder):
    return {file.name: file.read_bytes() for file in folder.iterdir()}


def run(architecture, folder, script):
    (folder / "script.py").write_text(
        script + "import sys; sys.stdin.read(1)"
    )  # the RISC-V board ends with its input
    command = ON[architecture](folder / "script.py")
    return ast.literal_eval(subprocess.check_output(command, stdin=subprocess.DEVNULL, text=True))


@pytest.mark.parametrize("architecture", ON)
def test_the_shipped_files_are_what_the_sources_give(architecture):
    fresh = contents(BUILD / "mpy" / architecture / "package" / "sealcrypto")
    assert contents(PREBUILT / architecture) == fresh, "they are stale: run `make prebuilt`"


@pytest.mark.parametrize("architecture", ON)
def test_only_the_parts_that_are_used_are_loaded(architecture, tmp_path):
    script = """
import sys, sealcrypto
sealcrypto.ChaCha20Poly1305, sealcrypto.x25519_public
print(sorted(sys.modules))
"""
    loaded = [name for name in run(architecture, tmp_path, script) if name != "os"]
    assert loaded == ["sealcrypto", "sealcrypto._chacha20", "sealcrypto._x25519"]


STACK_AFTER = """
import array, micropython, sealcrypto
@micropython.viper
def copy(to: ptr32, start: int):
    for i in range(1536):
        to[i] = ptr32(start)[i]
words = array.array("I", bytes(4 * 1536))
key = bytearray({size})
peer = [sealcrypto.{curve}_public(bytes([1] * {size}))] if "{call}" == "{curve}" else []
for i in range(1, {size}):
    key[i] = {byte}
sealcrypto.{call}(key, *peer)
copy(words, {top} - 4 * 1536)
print(list(words))
"""


@pytest.mark.parametrize("call", ["x25519_public", "x25519", "p521_public", "p521"])
def test_register_windows_leave_nothing_of_a_key_on_the_stack(call, tmp_path):
    curve = call.removesuffix("_public")
    top = sum(symbols(shipped.ESP32_FIRMWARE)["stack"])
    given = {"call": call, "curve": curve, "size": 32 if curve == "x25519" else 66, "top": top}
    one, other = (
        run("xtensawin", tmp_path, STACK_AFTER.format(byte=byte, **given)) for byte in (0x75, 0xCA)
    )
    assert one.count(0) > 400, "the copy should hold the part that was scrubbed"
    assert one == other


def test_mip_installs_it(tmp_path):
    with Plugged(tmp_path, boot_s=0, emulator=ESP32) as board:
        mpremote = [sys.executable, "-m", "mpremote", "connect", board.port]
        install = ["mip", "install", PREBUILT / "xtensawin" / "package.json"]
        use = ["exec", "import sealcrypto; print(sealcrypto.selftest())"]
        printed = subprocess.check_output([*mpremote, *install, "+", *use], text=True)
    assert printed.split()[-1] == "True"


def test_the_stub_has_the_twins_names_and_arguments():
    stub = {}
    exec((ROOT / "modules" / "sealcrypto" / "sealcrypto.pyi").read_text(), stub)
    names = {name for name in [*stub, *stub["__annotations__"]] if name[0] != "_"}
    assert names - {"Buffer"} == set(sealcrypto.__all__)

    def arguments(thing):
        if inspect.isclass(thing):
            methods = inspect.getmembers(thing, inspect.isfunction)
            return {name: arguments(method) for name, method in methods}
        return [(each.name, each.kind) for each in inspect.signature(thing).parameters.values()]

    for name in names - {"Buffer", "BACKEND"}:
        assert arguments(stub[name]) == arguments(getattr(sealcrypto, name)), name
