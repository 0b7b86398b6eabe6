"""Which images are accepted, and when one is built."""

import random
import shutil

import pytest

from host.nodes.flash.firmware_images import OFFSETS, image_for, partition_table
from sealmote.nodes.flash import building, images
from sealmote.nodes.flash.dialogue import Dialogue
from sealmote.nodes.flash.esptool import MEGABYTE, Chip
from sealmote.support.errors import UserError

every_board = pytest.mark.parametrize("board", OFFSETS)
C3 = Chip("ESP32_C3", 4 * MEGABYTE)


def obtain(chip, given):
    return images.obtain(chip, given, True, Dialogue(yes=True))


@pytest.fixture
def good(tmp_path_factory):
    return lambda board: image_for(board, tmp_path_factory)


@pytest.fixture
def refusal(tmp_path):
    def refuse(board, data):
        file = tmp_path / "given.bin"
        file.write_bytes(data)
        with pytest.raises(UserError, match=r"\A[^\n]*given\.bin [^\n]+; [^\n]+\Z") as caught:
            obtain(Chip(board, 4 * MEGABYTE), file)
        return str(caught.value)

    return refuse


@every_board
def test_an_image_suits_its_own_chip_alone(board, good, refusal):
    assert obtain(Chip(board, 4 * MEGABYTE), good(board)) == good(board)
    for other in OFFSETS.keys() - {board}:
        line = refusal(other, good(board).read_bytes())
        assert f"is for an {board}; use an image for the {other}".replace("_", "-") in line


@every_board
def test_a_truncated_image(board, good, refusal):
    data = good(board).read_bytes()
    boundaries = [0x7000, 0x8000, 0x8C00, 0x9000, 0xF000, 0x10000]
    ends = [*range(40), *boundaries, *range(len(data) - 50, len(data))]
    for end in ends + random.Random(1).sample(range(len(data)), 50):
        assert "is truncated; download or build it again" in refusal(board, data[:end]), end


@every_board
def test_a_flipped_bit_in_any_part(board, good, refusal):
    data = good(board).read_bytes()
    for position in (5, 100, 0x8004 - OFFSETS[board], len(data) - 5000, len(data) - 1):
        damaged = bytearray(data)
        damaged[position] ^= 0x10
        assert "is damaged" in refusal(board, damaged), position


@pytest.mark.parametrize("data", [b"<!DOCTYPE html>", b"\x7fELF\1\1", b"UF2\n", b"\xe9t\xe9"])
def test_another_kind_of_file(data, refusal):
    assert "is not an ESP firmware image" in refusal("ESP32", data * 100)


def test_an_application_without_its_bootloader(good, refusal):
    data = good("ESP32").with_name("application.bin").read_bytes()
    assert "has no bootloader and partition table" in refusal("ESP32", data)


@every_board
def test_an_image_that_is_too_large(board, good, refusal):
    data, room = good(board).read_bytes(), 4 * MEGABYTE - OFFSETS[board]
    assert "is larger than the board's 4 MB" in refusal(board, data.ljust(room + 1, b"\xff"))
    assert "would overwrite the board's files" in refusal(board, data.ljust(room, b"\xff"))


def test_partitions_beyond_the_flash(good, refusal):
    data = good("ESP32_S3").read_bytes().replace(partition_table(), partition_table(8 * MEGABYTE))
    assert "is laid out for 8 MB of flash" in refusal("ESP32_S3", data)


def test_a_path_that_is_no_file(tmp_path):
    for path in (tmp_path, tmp_path / "absent.bin"):
        with pytest.raises(UserError, match=r"cannot read .*; check the path"):
            obtain(C3, path)


@pytest.fixture
def sources(tmp_path, monkeypatch, good):
    """A tree whose build copies result.bin, and notes each call."""
    top = tmp_path / "my sources"
    (top / "modules").mkdir(parents=True)
    (top / "result.bin").write_bytes(good("ESP32_C3").read_bytes())

    def build(board, output, _):
        with (top / "calls").open("a") as calls:
            print(board, file=calls)
        shutil.copy(top / "result.bin", output)

    monkeypatch.setattr(building, "INPUTS", {"modules": top / "modules"})
    monkeypatch.setattr(building, "plan", lambda board, extras: " ".join([board, *extras]))
    monkeypatch.setattr(building, "build", build)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    return top


def test_a_build_is_kept_until_a_source_changes_or_it_is_damaged(sources):
    def builds():
        assert obtain(C3, None).read_bytes() == (sources / "result.bin").read_bytes()
        return (sources / "calls").read_text().split().count("ESP32_C3")

    assert (builds(), builds()) == (1, 1)
    (sources / "modules" / "new.c").write_text("int x;")
    assert (builds(), builds()) == (2, 2)
    (sources / "modules" / "new.c").write_text("int y;")
    assert builds() == 3
    obtain(C3, None).write_bytes(b"")
    assert builds() == 4


def test_a_lab_node_never_gets_the_image_that_was_built_for_a_home(sources):
    lab = images.obtain(C3, None, True, Dialogue(yes=True), {"lab"})
    assert obtain(C3, None) != lab
    assert str(lab) in images.needs("ESP32_C3", None, True, {"lab"})[0]
    assert (sources / "calls").read_text().splitlines() == ["ESP32_C3 lab", "ESP32_C3"]


def test_a_built_image_is_checked_too(sources):
    (sources / "result.bin").write_bytes((sources / "result.bin").read_bytes()[:-1])
    with pytest.raises(UserError, match="is truncated"):
        obtain(C3, None)


def test_another_micropython_is_another_build(sources, tmp_path, monkeypatch):
    header = tmp_path / "micropython" / "py" / "mpconfig.h"
    header.parent.mkdir(parents=True)
    monkeypatch.setenv("MICROPY_DIR", str(header.parents[1]))
    header.write_text("#define MICROPY_VERSION_MINOR 25")
    older = obtain(C3, None)
    header.write_text("#define MICROPY_VERSION_MINOR 26")
    assert obtain(C3, None) != older


def test_a_builds_refusal_offers_a_given_image(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    monkeypatch.setenv("MICROPY_DIR", str(tmp_path))
    with pytest.raises(UserError, match=r"not a MicroPython checkout; .*an image with --image\Z"):
        obtain(C3, None)


def test_which_boards_get_a_build(monkeypatch):
    monkeypatch.delenv("MICROPY_DIR", raising=False)
    assert [board for board in OFFSETS if images.builds(board, False)] == ["ESP8266"]
    assert all(images.builds(board, True) for board in OFFSETS)
    monkeypatch.setenv("MICROPY_DIR", "micropython")
    assert all(images.builds(board, False) for board in OFFSETS)
