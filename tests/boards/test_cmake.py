"""The ESP32 boards and micropython.cmake, through CMake."""

import ctypes
import json
import os
import re
import subprocess
from pathlib import Path

import pytest

from support import BUILD, ROOT

TOP = Path(os.environ.get("MICROPY_DIR") or BUILD / "src/micropython")


def configure(folder, board, *options):
    command = ["cmake", "-S", Path(__file__).parent / "cmake", "-B", folder, f"-DCHIP={board}"]
    command += [f"-DMICROPY_DIR={TOP}", f"-DMICROPY_BOARD_DIR={ROOT}/boards/{board}"]
    command += [f"-DUNIX_BUILD={BUILD}/runtimes/unix", *options]
    return subprocess.run(command, capture_output=True, text=True)


def compilations(folder, board, *options):
    done = configure(folder, board, *options)
    assert done.returncode == 0, done.stderr
    return json.loads((folder / "compile_commands.json").read_text())


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """One for all the boards, so that the headers are generated once."""
    return tmp_path_factory.mktemp("cmake")


@pytest.mark.parametrize(
    ("board", "target"),
    [("ESP32", {"", "esp32"}), ("ESP32_S3", {"esp32s3"}), ("ESP32_C3", {"esp32c3"})],
)
def test_a_board_extends_the_generic_one(folder, board, target):
    done = configure(folder, board)
    assert done.returncode == 0, done.stderr
    assert "Found User C Module(s): usermod_sealcrypto" in done.stderr
    lines = (folder / "board.txt").read_text().splitlines()
    settings = dict(line.split("=", 1) for line in lines if "=" in line and line[0] != "#")
    assert settings["TARGET"] in target
    assert settings["MANIFEST"] == f"{ROOT}/boards/{board}/manifest.py"
    assert settings["CONFIG_MBEDTLS_HARDWARE_AES"] == settings["CONFIG_MBEDTLS_HARDWARE_SHA"] == "y"
    assert settings["CONFIG_ESPTOOLPY_FLASHSIZE_4MB"] == "y"
    assert not settings.get("CONFIG_ESPTOOLPY_FLASHSIZE_8MB")


def test_every_copy_of_our_c_is_compiled_at_os(folder, monkeypatch):
    monkeypatch.setenv("LWCRYPTO", "1")
    levels = {}
    for entry in compilations(folder, "ESP32_C3"):
        module = Path(entry["file"]).relative_to(ROOT / "modules").parts[0]
        last = ["-O0", *re.findall(r" (-O\w*)", entry["command"])][-1]
        levels.setdefault((module, entry["directory"]), set()).add(last)
    assert levels == {
        (module, str(place)): {"-Os"}
        for module in ("sealcrypto", "lwcrypto")
        for place in (folder, folder / "main")
    }


# The S2 is no board of ours. It has 192-bit keys, but a 32-bit counter.
@pytest.mark.parametrize("chip", ["ESP32", "ESP32_S2", "ESP32_S3", "ESP32_C3"])
def test_aes_is_ours_unless_the_hardware_does_all_of_it(folder, chip):
    files = {entry["file"] for entry in compilations(folder, "ESP32", f"-DCHIP={chip}")}
    names = {file.removeprefix(f"{ROOT}/modules/sealcrypto/") for file in files}
    assert "with_mbedtls/sha256.c" in names
    assert names & {"with_mbedtls/aes.c", "ours/aes_ctr.c"} == {
        "with_mbedtls/aes.c" if chip == "ESP32" else "ours/aes_ctr.c"
    }


def test_the_module_builds_and_passes_its_selftest(folder):
    assert configure(folder, "ESP32").returncode == 0
    subprocess.run(["cmake", "--build", folder], check=True)
    objects = {"/".join(path.parts[-2:]).removesuffix(".c.o") for path in folder.rglob("*.c.o")}
    from_mbedtls = {name for name in objects if name.startswith("with_mbedtls/")}
    assert from_mbedtls == {"with_mbedtls/aes", "with_mbedtls/sha256"}
    assert {"extmod/module", "curves/x25519", "ours/chacha20", "ours/hkdf"} <= objects

    selftest = ctypes.CDLL(folder / "libmodule.so").sc_selftest
    selftest.restype = ctypes.c_char_p
    assert selftest() is None


def test_an_unknown_primitive_stops_cmake(tmp_path):
    done = configure(tmp_path, "ESP32", "-DSEALCRYPTO_MBEDTLS=aes;des")
    assert done.returncode != 0
    assert 'SEALCRYPTO_MBEDTLS is "aes des": choose among' in done.stderr
