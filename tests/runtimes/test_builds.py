"""What `make runtimes` puts in each program."""

import re
import struct
import subprocess
from signal import SIGILL

import pytest

from support import BUILD, ESP8266, MICROPYTHON, ROOT

MBEDTLS = BUILD / "bin" / "micropython-mbedtls"
FIRMWARE = ESP8266.with_suffix(".elf")
NODE = ROOT / "firmware" / "sealnode"


def output(*command, **options):
    return subprocess.run(command, capture_output=True, text=True, check=True, **options).stdout


@pytest.mark.parametrize("runtime", [MICROPYTHON, MBEDTLS, ESP8266], ids=lambda path: path.name)
def test_the_node_and_umqtt_are_frozen_but_not_what_only_cpython_uses(runtime, tmp_path):
    listed = output(runtime, "-c", "help('modules')", cwd=tmp_path).split()
    frozen = {name for name in listed if "/" in name}
    node = {f"sealnode/{path.relative_to(NODE).with_suffix('')}" for path in NODE.rglob("*.py")}
    cpython_only = {"sealnode/boards/cpython", "sealnode/boards/linux_i2c", "sealnode/links/paho"}
    cpython_only |= {"sealnode/packing", "sealnode/settings_types"}
    asyncio = {f"asyncio/{n}" for n in ("__init__", "core", "event", "funcs", "lock", "stream")}
    assert frozen == node - cpython_only | {"umqtt/simple"} | asyncio


def test_only_the_mbedtls_variant_has_mbedtls(tmp_path):
    code = "import sealcrypto; print(sealcrypto.BACKEND, end='')"
    names = [output(path, "-c", code, cwd=tmp_path) for path in (MICROPYTHON, MBEDTLS, ESP8266)]
    assert names == ["sealcrypto", "mbedtls", "sealcrypto"]
    assert "libmbedcrypto" in output("readelf", "--dynamic", MBEDTLS)
    assert "libmbedcrypto" not in output("readelf", "--dynamic", MICROPYTHON)


def test_the_firmware_is_32_bit_little_endian_xtensa():
    em_xtensa = 94
    assert struct.unpack_from("<4sBB12xH", FIRMWARE.read_bytes()) == (b"\x7fELF", 1, 1, em_xtensa)


@pytest.mark.parametrize(
    ("encoding", "status"),
    [(0x822220, 0), (0xA22220, -SIGILL), (0xC22220, -SIGILL)],
    ids=["mull runs", "muluh is illegal", "quou is illegal"],
)
def test_the_core_multiplies_but_has_no_wide_multiply_or_divide(emulate, encoding, status):
    data = ", ".join(map(str, encoding.to_bytes(3, "little")))
    result = emulate("-c", f"@micropython.asm_xtensa\ndef f(a2):\n data(1, {data})\nprint(f(7))")
    assert (result.returncode, result.stdout) == (status, b"" if status else b"49\n")


def test_constants_are_read_by_whole_words_as_flash_demands():
    code = output("xtensa-lx106-elf-objdump", "--disassemble=mp_execute_bytecode", FIRMWARE)
    loads = set(re.findall(r"\t(l(?:8ui|16ui|16si|32i))\b", code))
    assert loads == {"l32i"}


def test_a_native_mpy_file_loads(board, tmp_path):
    (tmp_path / "fast.py").write_text("@micropython.viper\ndef square(n: int) -> int: return n * n")
    output(BUILD / "runtimes" / "mpy-cross" / "mpy-cross", "-march=xtensa", tmp_path / "fast.py")
    assert board("import fast; print(fast.square(12))", "--put", "fast.mpy") == "144"


def test_the_version_is_micropythons_and_not_this_projects(board):
    assert re.search(r"MicroPython v1\.\d+", board("import sys; print(sys.version)"))


def test_the_esp8266s_own_remainder_finds_every_key_of_a_growing_dict(tmp_path):
    script = """
keys, table = [n * 977 % 65536 for n in range(90)] + [65535, 65536, 1 << 29, -5], {}
for key in keys:
    table[key] = key
    assert all(table[each] == each for each in keys[: len(table)]) and 7 not in table
print(len(table))
"""
    assert output(ESP8266, "-c", script, cwd=tmp_path).strip() == "94"
