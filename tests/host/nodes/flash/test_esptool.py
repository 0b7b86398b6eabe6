"""The real esptool, against a stand-in for each chip's bootloader."""

import os
import subprocess
import sys
import tomllib
from importlib.metadata import version
from types import SimpleNamespace

import pytest
import serial

from host.nodes.flash.firmware_images import OFFSETS, image_for
from host.nodes.flash.rom_loader import DEFLATE_DATA, ERASE_FLASH, MEGABYTE, SECTOR, SYNC, RomLoader
from sealmote.nodes.flash import esptool, ports
from sealmote.nodes.flash.esptool import Chip
from sealmote.nodes.flash.ports import Port
from sealmote.support.errors import UserError
from support import ROOT

OLD = 0x5A  # what the flash held before
C3 = Chip("ESP32_C3", 4 * MEGABYTE)


def refusal(function, *arguments):
    with pytest.raises(UserError) as caught:
        function(*arguments)
    line = str(caught.value)
    assert "\n" not in line
    return line


@pytest.fixture
def c3_image(tmp_path_factory):
    return image_for("ESP32_C3", tmp_path_factory)


@pytest.fixture
def plug_in(monkeypatch):
    """Stands in for the system's list of ports, so that no real device is ever opened."""

    def plug(*devices):
        listed = [SimpleNamespace(device=name, vid=vid, pid=pid) for name, vid, pid in devices]
        monkeypatch.setattr(ports.list_ports, "comports", lambda: listed)

    return plug


@pytest.mark.parametrize(
    ("board", "megabytes"), [("ESP8266", 2), ("ESP32", 4), ("ESP32_S3", 8), ("ESP32_C3", 4)]
)
def test_the_image_lands_at_the_chips_offset_and_nothing_else_changes(
    board, megabytes, tmp_path_factory
):
    image = image_for(board, tmp_path_factory)
    progress = []
    with RomLoader(board, megabytes * MEGABYTE, fill=OLD) as loader:
        chip = esptool.identify(Port(loader.port))
        assert chip == Chip(board, megabytes * MEGABYTE)
        esptool.write(Port(loader.port), chip, image, progress.append)

    written = bytearray(image.read_bytes())
    if board == "ESP8266":
        written[3] = 0x30 | written[3] & 0x0F  # the header's code for 2 MB
    written += b"\xff" * (-len(written) % SECTOR)
    expected = bytearray([OLD]) * chip.flash_bytes
    expected[OFFSETS[board] : OFFSETS[board] + len(written)] = written
    assert bytes(loader.flash) == bytes(expected)
    assert loader.bauds_written_at == [460800]
    assert progress == sorted(progress)
    assert any(0 < fraction < 1 for fraction in progress)
    assert progress[-1] == 1


def test_the_oldest_esptool_that_pip_may_choose_is_the_one_tested():
    extra = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["optional-dependencies"]
    assert f"esptool>={version('esptool').rpartition('.')[0]}" in extra["flash"]


def test_erase_clears_the_whole_flash():
    with RomLoader("ESP32_C3", fill=OLD) as loader:
        esptool.erase(Port(loader.port), C3)
    assert loader.flash.count(0xFF) == C3.flash_bytes


def test_a_port_that_leaves_in_each_step_is_followed(c3_image, monkeypatch):
    with RomLoader("ESP32_C3", fill=OLD) as loader:
        monkeypatch.setattr(ports.list_ports, "comports", loader.comports)
        port = Port(loader.port)
        loader.leave_at = [bytes([0xC0, 0, each]) for each in (SYNC, ERASE_FLASH, DEFLATE_DATA)]
        assert esptool.identify(port) == C3
        esptool.erase(port, C3)
        esptool.write(port, C3, c3_image, lambda _: None)
    assert (loader.leave_at, port.name) == ([], loader.names[3])
    assert loader.flash == c3_image.read_bytes().ljust(C3.flash_bytes, b"\xff")
    assert set(loader.bauds_written_at) == {460800}


def test_an_unreliable_adapter_gets_a_lower_speed(c3_image):
    with RomLoader("ESP32_C3") as loader:
        loader.fastest_baud = 115200
        esptool.write(Port(loader.port), C3, c3_image, lambda _: None)
    assert loader.bauds_written_at[0] == 460800
    assert loader.bauds_written_at[-1] == 115200
    assert loader.flash.startswith(c3_image.read_bytes())


def test_a_flash_that_loses_a_byte_is_noticed(c3_image):
    with RomLoader("ESP32_C3") as loader:
        loader.stuck_address = 0x10000
        line = refusal(esptool.write, Port(loader.port), C3, c3_image, lambda _: None)
    assert "does not hold what was written; try another USB cable" in line


def test_a_silent_port(monkeypatch):
    monkeypatch.setenv("ESPTOOL_CONNECT_ATTEMPTS", "1")
    with RomLoader("ESP32") as loader:
        loader.silent = True
        line = refusal(esptool.identify, Port(loader.port))
    assert line.startswith(f"no bootloader answers on {loader.port}; hold the board's BOOT")


@pytest.mark.parametrize(
    ("board", "megabytes", "expected"),
    [
        ("ESP32_C6", 4, "is an ESP32-C6, which is not supported; use an ESP8266"),
        ("UNKNOWN", 4, "is of an unknown kind; use an ESP8266"),
        ("ESP8266", 0.5, "has 512 KB of flash; use a board with 2 MB or more"),
        ("ESP32", 2, "has 2 MB of flash; use a board with 4 MB or more"),
    ],
)
def test_an_unsuitable_board(board, megabytes, expected):
    with RomLoader(board, int(megabytes * MEGABYTE)) as loader:
        assert expected in refusal(esptool.identify, Port(loader.port))


def test_a_flash_that_does_not_answer():
    with RomLoader("ESP32") as loader:
        loader.flash_answers = False
        assert "does not answer; disconnect everything" in refusal(
            esptool.identify, Port(loader.port)
        )


def test_a_board_swapped_after_it_was_identified_is_left_alone(c3_image):
    with RomLoader("ESP32_S3", fill=OLD) as loader:
        line = refusal(esptool.write, Port(loader.port), C3, c3_image, lambda _: None)
    assert "is an ESP32-S3, not an ESP32-C3; check which board" in line
    assert loader.flash.count(OLD) == len(loader.flash)


@pytest.mark.parametrize("function", [ports.find_port, lambda name: esptool.identify(Port(name))])
def test_a_busy_port(function):
    with RomLoader("ESP32") as loader, serial.Serial(loader.port, exclusive=True):
        assert refusal(function, loader.port).startswith(f"{loader.port} is busy; close the")


def test_no_permission():
    # Root may open anything, so the child gives root up once it has imported what it needs.
    program = """
import os, sys
from sealmote.support.errors import UserError
from sealmote.nodes.flash.ports import find_port
import grp
if os.geteuid() == 0:
    os.setuid(65534)
try:
    find_port(sys.argv[1])
except UserError as error:
    print(error)
"""
    with RomLoader("ESP32") as loader:
        os.chmod(loader.port, 0)
        line = subprocess.check_output([sys.executable, "-c", program, loader.port], text=True)
    assert line.startswith(f"no permission to open {loader.port}; ")
    assert line.count("\n") == 1


def test_a_port_that_is_absent_or_no_port(tmp_path):
    assert "there is no port" in refusal(ports.find_port, str(tmp_path / "ttyUSB0"))
    (tmp_path / "notes").write_text("kept")
    assert "does not work as a serial port" in refusal(ports.find_port, str(tmp_path / "notes"))
    assert (tmp_path / "notes").read_text() == "kept"


@pytest.mark.parametrize("usb_id", [(0x10C4, 0xEA60), (0x1A86, 0x7523), (0x303A, 0x1001)])
def test_the_only_board_is_found_among_other_ports(plug_in, usb_id):
    with RomLoader("ESP32") as loader:
        plug_in(("built-in", None, None), ("modem", 0x12D1, 0x1506), (loader.port, *usb_id))
        assert ports.find_port(None) == loader.port


def test_no_board(plug_in):
    plug_in(("built-in", None, None))
    assert refusal(ports.find_port, None).startswith("no board found on USB; plug it in")


def test_two_boards(plug_in):
    with RomLoader("ESP32") as first, RomLoader("ESP8266") as second:
        plug_in((first.port, 0x10C4, 0xEA60), (second.port, 0x1A86, 0x7523))
        line = refusal(ports.find_port, None)
        assert ports.find_port(second.port) == second.port
    assert first.port in line
    assert second.port in line
    assert line.endswith("choose one with --port")
