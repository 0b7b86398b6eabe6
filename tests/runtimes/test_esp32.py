"""The emulated ESP32 has official firmware's memory, and nothing of ours."""

import ast
import struct
import subprocess

from support import ESP32

FREE = "import esp32\nfree = lambda: sum(r[1] for r in esp32.idf_heap_info(esp32.HEAP_DATA))\n"


def run(code, *options):
    return ast.literal_eval(subprocess.check_output([ESP32, *options, "-c", code], text=True))


def test_nothing_of_ours_is_built_in():
    for name in ("sealcrypto", "sealnode"):
        assert run(f"try:\n import {name}\nexcept ImportError:\n print(True)")


def test_it_boots_with_what_official_firmware_reported():
    assert run(FREE + "print(free())", "--radio", "off") == 143_564
    assert run(FREE + "print(free())") == 143_564 - 52_700


def test_a_full_heap_doubles_at_the_systems_cost():
    code = "before, kept = free(), []\nwhile free() == before:\n kept.append(bytearray(999))\n"
    taken, held = run(FREE + code + "print((before - free(), len(kept)))")
    assert 56 * 1024 <= taken < 57 * 1024
    assert 40_000 < 999 * held < 56 * 1024


def test_single_floats_agree_with_cpython():
    def single(number):
        return struct.unpack("f", struct.pack("f", number))[0]

    a, b = single(1013.25), single(-0.0371)
    code = f"import struct\na, b = {a!r}, -371 / 10000\n"
    packed = run(code + "print(struct.pack('5f', a + b, a * b, a / b, a % 7, int(a * b)))")
    assert packed == struct.pack("5f", a + b, a * b, a / b, a % 7, int(a * b))


def test_an_exception_unwinds_through_spilled_register_windows():
    code = """
def descend(depth):
    if not depth:
        raise KeyError
    return descend(depth - 1)
caught = []
for depth in range(40):
    try:
        descend(depth)
    except KeyError:
        caught.append(depth)
print(caught)
"""
    assert run(code) == list(range(40))
