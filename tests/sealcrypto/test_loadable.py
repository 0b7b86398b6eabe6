"""What is special to sealcrypto.mpy: its import, its build script and the checks on its linker."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from support import BUILD, ESP32, ROOT

from . import oracle

MICROPYTHON_SOURCE = Path(os.environ.get("MICROPY_DIR") or BUILD / "src" / "micropython").resolve()
OUR_LINKER = [ROOT / "modules" / "sealcrypto" / "loadable" / "link.py", MICROPYTHON_SOURCE]
XTENSA = ["xtensa-lx106-elf-gcc"]
RISCV = ["riscv64-unknown-elf-gcc", "-march=rv32imc", "-mabi=ilp32", "-mno-relax"]


@pytest.fixture(params=["mpy-x64", "mpy-rv32imc", "mpy-xtensawin"])
def loadable(request, implementation_named):
    return implementation_named(request.param)


def test_the_suite_runs_on_the_loaded_file(loadable):
    path, same = loadable.run("""
        import sealcrypto
        result = sealcrypto.__file__, sealcrypto.sha256 is sha256
    """)
    assert path.endswith(("sealcrypto.mpy", "sealcrypto/__init__.mpy"))
    assert same


def test_a_callers_variables_are_not_taken_for_builtin_types(loadable):
    assert loadable.run("""
        expected = ValueError
        bytes = int = ValueError = "shadowed"
        try:
            x25519_public(b"")
        except expected:
            result = hkdf_sha256(None, b"k", None, 8)
    """) == oracle.hkdf_sha256(b"", b"k", b"", 8)


def build(*arguments, **environment):
    return subprocess.run(
        [ROOT / "tools" / "build-mpy", *arguments],
        env=os.environ | {"MICROPY_DIR": str(MICROPYTHON_SOURCE)} | environment,
        capture_output=True,
        text=True,
    )


@pytest.mark.parametrize(
    ("arch", "environment", "remedy"),
    [
        ("arm", {}, "choose xtensawin, rv32imc or x64"),
        ("xtensawin", {"CROSS": "absent-"}, "install ESP-IDF"),
        ("x64", {"MICROPY_DIR": "absent"}, "set MICROPY_DIR"),
    ],
)
def test_a_refusal_is_one_line_and_keeps_the_old_file(tmp_path, arch, environment, remedy):
    output = tmp_path / "sealcrypto.mpy"
    output.write_bytes(b"old")
    result = build(arch, output, **environment)
    [line] = result.stderr.splitlines()
    assert (result.returncode, output.read_bytes()) == (1, b"old")
    assert remedy in line


def test_the_whole_module_in_one_file_runs_on_an_esp32_without_wifi(tmp_path):
    output = tmp_path / "a folder" / "sealcrypto.mpy"
    result = build("xtensawin", output)
    assert result.returncode == 0, result.stderr
    script = "import sealcrypto; print(sealcrypto.selftest())"
    printed = subprocess.check_output([ESP32, "--radio", "off", "--put", output, "-c", script])
    assert printed.split() == [b"True"]


@pytest.mark.parametrize("level", ["-O0", "-O2", "-Os"])
def test_only_the_level_that_is_checked_for_constant_time_compiles(level):
    sources = ROOT / "modules" / "sealcrypto"
    command = ["gcc", level, "-fsyntax-only", "-I", sources / "include", sources / "common/bytes.c"]
    said = subprocess.run(command, capture_output=True, text=True).stderr
    assert ("compile sealcrypto with -Os" in said) == (level != "-Os")


def link(folder, compiler, arch, *sources):
    """Assembles and links. Gives what the linker said, and the file if it wrote one."""
    objects = [f"{index}.o" for index in range(len(sources))]
    for name, source in zip(objects, sources, strict=True):
        command = [*compiler, "-x", "assembler", "-c", "-o", name, "-"]
        subprocess.run(command, input=source + "\n", text=True, cwd=folder, check=True)
    command = [sys.executable, "-B", *OUR_LINKER, "--arch", arch, "-o", "out.mpy", *objects]
    result = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    output = folder / "out.mpy"
    return result.stderr, output.read_bytes() if output.exists() else None


ENTRY = ".text; .align 4; .global mpy_init; mpy_init:"
TABLE = ".section .rodata; .global table; .space 0x1200; table: .space 0x100"


def word(value):
    return value.to_bytes(4, "little")


def test_an_addend_on_a_global_symbol_is_kept(tmp_path):
    _, module = link(tmp_path, XTENSA, "xtensawin", f"{ENTRY} movi a2, table + 0x34", TABLE)
    assert word(0x1234) in module


def test_two_objects_constants_stay_apart(tmp_path):
    source = ".section .rodata; .space 0x1100; own: .space 0x100; {} movi a2, own"
    first, second = f"{ENTRY} movi a3, other;", ".text; .align 4; .global other; other:"
    _, module = link(tmp_path, XTENSA, "xtensawin", source.format(first), source.format(second))
    assert word(0x1100) + word(0x2300) in module


@pytest.mark.parametrize(
    ("compiler", "arch", "code", "reason"),
    [
        (XTENSA, "xtensawin", "movi a2, mp_fun_table + 8", "inside the firmware's mp_fun_table"),
        (XTENSA, "xtensawin", 'j far; .section .text.far, "ax"; far: ret', "another section"),
        (RISCV, "rv32imc", "lui a0, %hi(own); .section .rodata; own: .word 0", "R_RISCV_HI20"),
        (RISCV, "rv32imc", "sw a0, own, t0; .bss; own: .word 0", "R_RISCV_PCREL_LO12_S"),
    ],
)
def test_what_would_be_linked_wrongly_is_refused(tmp_path, compiler, arch, code, reason):
    complaint, module = link(tmp_path, compiler, arch, f"{ENTRY} {code}")
    assert module is None
    assert reason in complaint
