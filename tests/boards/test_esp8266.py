"""The module, built for the ESP8266 board by the port's own makefile, headers and linker script."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from host.nodes.flash.firmware_images import image_for
from support import BUILD, ROOT

HERE = Path(__file__).parent
PORT = Path(os.environ.get("MICROPY_DIR") or BUILD / "src/micropython") / "ports/esp8266"
EMULATED = BUILD / "runtimes/esp8266"
INSTRUCTION_RAM = range(0x40100000, 0x40108000)
FLASH = range(0x40200000, 0x40300000)


def output(*command, **options):
    return subprocess.check_output(command, text=True, **options)


def symbols(program):
    rows = map(str.split, output("xtensa-lx106-elf-nm", "--defined-only", program).splitlines())
    return {name: int(address, 16) for address, kind, name in rows}


def functions(program):
    rows = map(str.split, output("xtensa-lx106-elf-readelf", "-sW", program).splitlines())
    return {row[7]: int(row[1], 16) for row in rows if row[3:4] == ["FUNC"] and row[6] != "UND"}


def narrow_loads(program):
    """The address of each 8- or 16-bit load, and the function that holds it."""
    found, function = [], None
    for line in output("xtensa-lx106-elf-objdump", "-d", program).splitlines():
        if label := re.fullmatch(r"\w+ <(.+)>:", line):
            function = label[1]
        elif load := re.match(r" *(\w+):\t\w+ *\t(l8ui|l16ui|l16si)\t", line):
            found.append((int(load[1], 16), function))
    return found


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    folder = tmp_path_factory.mktemp("esp8266")
    # The port's qstr pass needs the SDK, so its results come from the emulated board.
    for name in ("genhdr", "sealcrypto-generated"):
        shutil.copytree(EMULATED / name, folder / name)
    command = ["make", "-s", "-f", "Makefile", "-f", HERE / "esp8266.mk", f"BUILD={folder}"]
    command += [f"BOARD_DIR={ROOT}/boards/ESP8266", f"ESP_SDK={folder}/no-sdk"]
    command += [f"--old-file={header}" for header in folder.glob("genhdr/*.*")]
    command += [
        f"{folder}/{name}.elf"
        for name in ("module", "run_selftest", "square_a_constant", "interpreter")
    ]
    output(*command, cwd=PORT, env={"PATH": os.environ["PATH"]})
    flags = ["-std=gnu99", "-Wall", "-Wextra", "-Werror", "-O2", "-shared", "-fPIC"]
    output("cc", *flags, f"-I{ROOT}/tools", HERE / "narrow_reads.c", "-o", folder / "plugin.so")
    return folder


def narrow_reads(program):
    """Runs it, and gives the instructions that made narrow reads of RAM, and those of flash."""
    marks = symbols(program)
    plugin = f"{program.parent}/plugin.so,flash={marks['_irom0_text_start']:x}"
    plugin += f",end={marks['_irom0_text_end']:x}"
    reads = {"ram": set(), "flash": set()}
    for line in output("qemu-xtensa", "-cpu", "lx106", "-plugin", plugin, program).splitlines():
        memory, address = line.split()
        reads[memory].add(int(address, 16))
    return reads["ram"], reads["flash"]


def test_the_module_lies_wholly_in_flash(built):
    marks, code = symbols(built / "module.elf"), functions(built / "module.elf")
    assert {"sealcrypto_p521", "sc_f521_multiply", "sc_aes_gcm_encrypt"} <= code.keys()
    assert [name for name, address in code.items() if address not in FLASH] == []
    assert [name for name, at in marks.items() if at in INSTRUCTION_RAM and name[0] != "_"] == []
    assert marks["_data_start"] == marks["_data_end"]
    assert marks["_rodata_start"] == marks["_bss_table_start"]  # the script's own table
    assert marks["_bss_start"] == marks["_bss_end"]


def test_the_tuned_interpreter_takes_no_instruction_ram(built):
    code = functions(built / "interpreter.elf")
    assert {
        "mp_map_lookup",
        "mp_execute_bytecode",
        "find_and_remember",
        "take_frame",
    } <= code.keys()
    assert [name for name, address in code.items() if address not in FLASH] == []


def test_no_narrow_load_reads_flash(built):
    """Every narrow load in the module runs, and reads only RAM.

    That holds for all keys, since the curves' branches and addresses do not depend on them.
    """
    program = built / "run_selftest.elf"
    loads = narrow_loads(program)
    # The objects include the binding, which this program leaves out.
    in_objects = [narrow_loads(path) for path in (built / "sealcrypto").rglob("*.o")]
    assert sorted(name for found in in_objects for _, name in found) == sorted(
        name for _, name in loads
    )
    # Only field elements are read so, and no pointer from Python is one.
    assert all(re.match(r"sc_f(25519|521)_", function) for _, function in loads)
    from_ram, from_flash = narrow_reads(program)
    assert from_flash == set()
    assert from_ram == {address for address, _ in loads}


def test_the_port_makes_its_image_with_our_esptool(tmp_path, tmp_path_factory):
    expected = image_for("ESP8266", tmp_path_factory)
    program = shutil.copy(expected.with_name("application.elf"), tmp_path / "firmware.elf")
    command = ["make", "-s", f"BUILD={tmp_path}", f"BOARD_DIR={ROOT}/boards/ESP8266"]
    command += [f"--old-file={program}", tmp_path / "firmware.bin"]
    output(*command, cwd=PORT, env={"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"})
    assert (tmp_path / "firmware.bin").read_bytes() == expected.read_bytes()


def test_a_field_element_in_flash_is_caught(built):
    program = built / "square_a_constant.elf"
    loads = dict(narrow_loads(program))
    _, from_flash = narrow_reads(program)
    assert {loads[address] for address in from_flash} == {"sc_f25519_square"}
