"""Checks that a firmware image is whole and suits the chip."""

import hashlib
import struct
from functools import reduce
from operator import xor
from pathlib import Path

from ...support.errors import ContentError, UserError
from .esptool import FAMILIES, MEGABYTE, Chip

_MAGIC = 0xE9
_CHECKSUM_SEED = 0xEF
_MOST_SEGMENTS = 16
_ESP8266_RAM = range(0x3FFE8000, 0x40110000)
_ESP8266_LENGTH_AT = 0x8FFC  # MicroPython's makeimg.py puts the length here, and an MD5 last
_ESP8266_FILESYSTEM_AT = MEGABYTE
_PARTITION_TABLE_AT = 0x8000
_PARTITION_TABLE_BYTES = 0xC00
_PARTITION = struct.Struct("<2sBxII20x")  # magic, type, offset, size
_APPLICATION = 0
_AGAIN = "download or build it again"
_TRUNCATED = f"is truncated; {_AGAIN}"
_DAMAGED = f"is damaged (a checksum is wrong); {_AGAIN}"
_USE_COMBINED = "use the firmware.bin of a MicroPython build"


def check(chip: Chip, image: Path) -> None:
    room = chip.flash_bytes - FAMILIES[chip.board].offset
    try:
        with image.open("rb") as file:
            data = file.read(room + 1)
    except OSError as error:
        raise UserError(f"cannot read {image} ({error.strerror}); check the path") from None
    try:
        _check_family(chip, data)
        if len(data) > room:
            raise ContentError(
                f"is larger than the board's {chip.flash_bytes // MEGABYTE} MB of flash;"
                " use a smaller image"
            )
        filesystem_at = _check_esp8266(data) if chip.board == "ESP8266" else _check_idf(chip, data)
        if FAMILIES[chip.board].offset + len(data) > filesystem_at:
            raise ContentError(f"would overwrite the board's files; {_USE_COMBINED}")
    except ContentError as error:
        raise UserError(f"{image} {error}") from None


def _take(data: bytes, start: int, length: int) -> bytes:
    if start + length > len(data):
        raise ContentError(_TRUNCATED)
    return data[start : start + length]


def _number(data: bytes, start: int, length: int) -> int:
    return int.from_bytes(_take(data, start, length), "little")


def _check_family(chip: Chip, data: bytes) -> None:
    if _number(data, 0, 1) != _MAGIC or not 0 < _number(data, 1, 1) <= _MOST_SEGMENTS:
        raise ContentError(f"is not an ESP firmware image; {_USE_COMBINED}")
    # Where the ESP8266 has its first segment's address, the others have pin settings.
    image_id = None if _number(data, 8, 4) in _ESP8266_RAM else _number(data, 12, 2)
    family = FAMILIES[chip.board]
    if image_id != family.image_id:
        names = {other.image_id: f"an {other.name}" for other in FAMILIES.values()}
        raise ContentError(
            f"is for {names.get(image_id, 'another chip')}; use an image for the {family.name}"
        )


def _check_segments(data: bytes, header_bytes: int) -> int:
    """Returns where they end: after the checksum, which closes a 16-byte block."""
    position, checksum = header_bytes, _CHECKSUM_SEED
    for _ in range(_number(data, 1, 1)):
        length = _number(data, position + 4, 4)
        checksum = reduce(xor, _take(data, position + 8, length), checksum)
        position += 8 + length
    position |= 15
    if _number(data, position, 1) != checksum:
        raise ContentError(_DAMAGED)
    return position + 1


def _check_esp8266(data: bytes) -> int:
    """Returns the flash address that the image must not pass."""
    _check_segments(data, 8)
    length = _number(data, _ESP8266_LENGTH_AT, 4)
    if not _ESP8266_LENGTH_AT < length <= _ESP8266_FILESYSTEM_AT:
        raise ContentError(f"is not MicroPython; {_USE_COMBINED}")
    # The first four bytes are left out, because esptool changes them.
    if _take(data, length, 16) != hashlib.md5(data[4:length], usedforsecurity=False).digest():
        raise ContentError(_DAMAGED)
    return _ESP8266_FILESYSTEM_AT


def _check_idf_program(chip: Chip, data: bytes) -> None:
    _check_family(chip, data)
    end = _check_segments(data, 24)
    has_digest = data[23] == 1
    if has_digest and _take(data, end, 32) != hashlib.sha256(data[:end]).digest():
        raise ContentError(_DAMAGED)


def _check_idf(chip: Chip, data: bytes) -> int:
    """Bootloader, partition table, application. Returns where the application's partition ends."""
    offset = FAMILIES[chip.board].offset
    _check_idf_program(chip, data)
    table = _take(data, _PARTITION_TABLE_AT - offset, _PARTITION_TABLE_BYTES)
    partitions: list[tuple[int, int, int]] = []
    for index, (magic, kind, start, size) in enumerate(_PARTITION.iter_unpack(table)):
        at = index * _PARTITION.size
        if magic == b"\xaa\x50":
            partitions.append((kind, start, start + size))
            continue
        digest = hashlib.md5(table[:at], usedforsecurity=False).digest()
        if magic == b"\xeb\xeb" and table[at + 16 : at + 32] != digest:
            raise ContentError(_DAMAGED)
        break
    applications = [(start, end) for kind, start, end in partitions if kind == _APPLICATION]
    if not applications:
        raise ContentError(f"has no bootloader and partition table; {_USE_COMBINED}")
    needed = max(end for _, _, end in partitions)
    if needed > chip.flash_bytes:
        raise ContentError(
            f"is laid out for {-(-needed // MEGABYTE)} MB of flash;"
            f" use an image for the board's {chip.flash_bytes // MEGABYTE} MB"
        )
    start, end = min(applications)
    _check_idf_program(chip, data[start - offset :])
    return end
