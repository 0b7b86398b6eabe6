"""The official firmware, from a mirror on loopback."""

import importlib.metadata
import re

import pytest

from host.nodes.flash.firmware_images import image_for
from sealmote.nodes.flash import images, official
from sealmote.nodes.flash.dialogue import Dialogue
from sealmote.nodes.flash.esptool import MEGABYTE, Chip
from sealmote.support.errors import UserError
from support.mirror import Mirror

NAME = "ESP32_GENERIC-20260406-v1.28.0.bin"


@pytest.fixture
def image(tmp_path_factory):
    return image_for("ESP32", tmp_path_factory).read_bytes()


@pytest.fixture
def mirror(monkeypatch, tmp_path, image):
    with Mirror() as mirror:
        mirror.publish(mirror.adopt(monkeypatch, tmp_path), "ESP32", image)
        yield mirror


@pytest.fixture
def cached(tmp_path):
    return tmp_path / "cache/sealmote/downloads" / NAME


def obtain(board="ESP32", yes=True):
    return images.obtain(Chip(board, 4 * MEGABYTE), None, False, Dialogue(yes))


def failure(mirror, cached):
    """The cause, from the one line that also says what to fetch and where to put it."""
    with pytest.raises(UserError) as caught:
        obtain()
    assert list(cached.parent.iterdir()) == []
    start, end = f"cannot download {mirror.url}/{NAME} (", f"by hand and save it as {cached}"
    line = re.fullmatch(rf"{re.escape(start)}(.+)\); .+{re.escape(end)}", str(caught.value))
    return line[1]


def test_it_is_downloaded_once(mirror, image, cached, capsys):
    assert obtain() == cached
    assert cached.read_bytes() == image
    said = capsys.readouterr().err
    assert f"Needs official MicroPython v1.28.0: {mirror.url}/{NAME}" in said
    assert "100%" in said
    assert obtain(yes=False) == cached
    assert mirror.requests == [NAME]


def test_it_asks_first(mirror):
    with pytest.raises(UserError, match="must be downloaded; give --yes"):
        obtain(yes=False)
    assert mirror.requests == []


def test_needs_changes_nothing(mirror, tmp_path, cached):
    (line,) = images.needs("ESP32", None, False)
    assert line.endswith(f"{mirror.url}/{NAME} (0.1 MB, checked by SHA-256, not cached)")
    assert mirror.requests == []
    assert not (tmp_path / "cache").exists()
    assert images.needs("ESP32", obtain(), False) == []
    assert images.needs("ESP32", None, False)[0].endswith(f"cached as {cached})")


def test_a_wrong_hash(mirror, image, cached):
    mirror.files[NAME] = image[:-1] + bytes([image[-1] ^ 1])
    assert "wrong SHA-256" in failure(mirror, cached)


@pytest.mark.parametrize("announces_length", [True, False])
def test_a_cut_download(mirror, image, cached, announces_length):
    mirror.cut_at, mirror.announces_length = 70_000, announces_length
    assert failure(mirror, cached) == f"it was cut off at 70,000 of {len(image):,} bytes"


def test_a_file_that_is_too_long_or_absent(mirror, image, cached):
    mirror.files[NAME] = image + b"\0"
    assert "larger than the pinned file" in failure(mirror, cached)
    del mirror.files[NAME]
    assert "404" in failure(mirror, cached)


def test_offline_a_file_is_put_there_by_hand(mirror, image, cached):
    mirror.stop()
    assert failure(mirror, cached) == "Connection refused"
    cached.write_bytes(image)
    assert obtain(yes=False) == cached


def test_a_damaged_copy_is_replaced(mirror, image, capsys):
    obtain().write_bytes(image[:-1])
    assert obtain().read_bytes() == image
    assert "had the wrong SHA-256, and was removed" in capsys.readouterr().err


def test_the_real_pins_refuse_a_made_image(mirror, tmp_path_factory):
    name = official.firmware("ESP32_C3").name
    mirror.files[name] = image_for("ESP32_C3", tmp_path_factory).read_bytes()
    with pytest.raises(UserError, match="wrong SHA-256"):
        obtain("ESP32_C3")


def test_a_cache_that_cannot_be_written(mirror, tmp_path):
    (tmp_path / "cache").touch()
    with pytest.raises(UserError, match=r"\Acannot save .*Not a directory"):
        obtain()


@pytest.mark.parametrize("address", ["127.0.0.1/firmware", "http://me:hunter2@127.0.0.1:1/"])
def test_a_bad_mirror_is_refused_and_not_repeated(mirror, monkeypatch, address):
    monkeypatch.setenv("SEALMOTE_FIRMWARE_MIRROR", address)
    with pytest.raises(UserError, match=r"\ASEALMOTE_FIRMWARE_MIRROR must be") as caught:
        obtain()
    assert "hunter2" not in str(caught.value)


def test_the_firmware_and_mpy_cross_are_of_one_release():
    release = official.pins()["release"]
    assert importlib.metadata.version("mpy-cross").split(".")[:2] == release[1:].split(".")[:2]
    for board in ("ESP32", "ESP32_S3", "ESP32_C3"):
        name = board.replace("ESP32", "ESP32_GENERIC")
        assert re.fullmatch(rf"{name}-\d{{8}}-{release}\.bin", official.firmware(board).name)
