"""The module is in no board's firmware, unless LWCRYPTO is 1."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from boards.test_cmake import configure
from boards.test_esp8266 import EMULATED, FLASH, PORT, functions, narrow_loads, output, symbols
from support import BUILD, ESP8266, ROOT


def make_for_esp8266(folder, *words):
    command = ["make", "-s", "-f", "Makefile", "-f", Path(__file__).with_name("esp8266.mk")]
    command += [f"BUILD={folder}", f"BOARD_DIR={ROOT}/boards/ESP8266", f"ESP_SDK={folder}/no-sdk"]
    return output(*command, *words, cwd=PORT, env={"PATH": os.environ["PATH"]})


def test_the_emulated_board_lacks_it():
    command = [ESP8266, "-c", "import sealcrypto, lwcrypto"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert "no module named 'lwcrypto'" in done.stdout + done.stderr
    assert [name for name in symbols(f"{ESP8266}.elf") if re.match("lw_|lwcrypto", name)] == []


def test_the_esp8266_lacks_it(tmp_path):
    objects = make_for_esp8266(tmp_path, "objects")
    assert f"{tmp_path}/sealcrypto/" in objects
    assert f"{tmp_path}/lwcrypto/" not in objects


@pytest.mark.slow
def test_the_switch_puts_it_wholly_in_the_esp8266s_flash(tmp_path):
    # The port's qstr pass needs the SDK, so its results come from the runtimes.
    for name in ("genhdr", "sealcrypto-generated"):
        shutil.copytree(EMULATED / name, tmp_path / name)
    shutil.copy(BUILD / "runtimes/unix/genhdr/qstrdefs.generated.h", tmp_path / "genhdr")
    program = tmp_path / "module.elf"
    old = [f"--old-file={header}" for header in tmp_path.glob("genhdr/*.*")]
    make_for_esp8266(tmp_path, "LWCRYPTO=1", *old, program)

    marks, code = symbols(program), functions(program)
    assert {"lwcrypto_digest", "lw_xtea_encrypt", "lw_ghash_update"} <= code.keys()
    assert [name for name, address in code.items() if address not in FLASH] == []
    assert marks["_data_start"] == marks["_data_end"]
    assert marks["_rodata_start"] == marks["_bss_table_start"]  # the script's own table
    assert marks["_bss_start"] == marks["_bss_end"]
    # One from a table in flash would crash the chip. Only objects tell code from constants.
    assert [load for path in tmp_path.glob("lwcrypto/**/*.o") for load in narrow_loads(path)] == []


@pytest.fixture(scope="module")
def cmake_folder(tmp_path_factory):
    return tmp_path_factory.mktemp("cmake")


@pytest.mark.parametrize("board", ["ESP32", "ESP32_S3", "ESP32_C3"])
def test_an_esp32_has_it_only_with_the_switch(cmake_folder, monkeypatch, board):
    monkeypatch.delenv("LWCRYPTO", raising=False)
    assert "Module(s): usermod_sealcrypto\n" in configure(cmake_folder, board).stderr
    monkeypatch.setenv("LWCRYPTO", "1")
    done = configure(cmake_folder, board)
    assert done.returncode == 0, done.stderr
    assert "Module(s): usermod_sealcrypto, usermod_lwcrypto\n" in done.stderr
