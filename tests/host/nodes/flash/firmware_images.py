"""Images with random code, framed by esptool and combined as MicroPython combines them."""

import hashlib
import random
import struct
import subprocess
import sys

from sealnode import packing
from support import BUILD

PORTS = BUILD / "src" / "micropython" / "ports"
OFFSETS = {"ESP8266": 0, "ESP32": 0x1000, "ESP32_S3": 0, "ESP32_C3": 0}
# Each chip's data RAM, instruction RAM and mapped flash.
ADDRESSES = {
    "ESP8266": (0x3FFE8000, 0x40100000, 0x40209000),
    "ESP32": (0x3FFB0000, 0x40080000, 0x400D0020),
    "ESP32_S3": (0x3FC90000, 0x40374000, 0x42000020),
    "ESP32_C3": (0x3FC90000, 0x40380000, 0x42000020),
}


def _python(*arguments):
    subprocess.run([sys.executable, *map(str, arguments)], check=True, capture_output=True)


def _elf(path, board, sizes, text=b""):
    """A 32-bit ELF file with a section of each size, at the chip's addresses."""
    generator = random.Random(board)
    body, sections = b"\0.s\0", [bytes(40), struct.pack("<10I", 1, 3, 0, 0, 52, 4, 0, 0, 1, 0)]
    for address, size in zip(ADDRESSES[board], sizes, strict=False):
        sections.append(struct.pack("<10I", 1, 1, 6, address, 52 + len(body), size, 0, 0, 4, 0))
        body += text + generator.randbytes(size - len(text))
    machine = 243 if board == "ESP32_C3" else 94
    at = 52 + len(body)
    fields = (2, machine, 1, ADDRESSES[board][1], at, at, 0, 52, 32, 1, 40, len(sections), 1)
    header = struct.pack("<16sHHIIIIIHHHHHH", b"\x7fELF\1\1\1", *fields)
    path.write_bytes(header + body + b"".join(sections))
    _python("-m", "esptool", "--chip", board.replace("_", "-"), "elf2image", path)


def partition_table(flash_bytes=4 << 20):
    rows = [(1, 2, 0x9000, 0x6000), (0, 0, 0x10000, 0x1F0000)]
    rows.append((1, 0x81, 0x200000, flash_bytes - 0x200000))
    table = b"".join(struct.pack("<2sBBII20x", b"\xaa\x50", *row) for row in rows)
    return (table + b"\xeb\xeb" + b"\xff" * 14 + hashlib.md5(table).digest()).ljust(0xC00, b"\xff")


def make_image(board, folder, extras=()):
    """Writes folder/firmware.bin. An ESP32's application alone is left in application.bin."""
    image = folder / "firmware.bin"
    # An ESP8266's is ours, so it lists its packages as mpy-tool.py does. The others are stock.
    names = packing.files("esp8266", extras) if board == "ESP8266" else []
    frozen = "".join(f"sealnode/{name}\0" for name in names if "__init__" in name).encode()
    _elf(folder / "application.elf", board, (400, 3000, 50000), frozen)
    if board == "ESP8266":
        parts = sorted(folder.glob("application*-0x*.bin"))
        _python(PORTS / "esp8266" / "makeimg.py", *parts, image)
        return image
    _elf(folder / "bootloader.elf", board, (200, 2000))
    # The ESP32 port's makeimg.py needs ESP-IDF, so its layout is repeated here.
    data = (folder / "bootloader.bin").read_bytes().ljust(0x8000 - OFFSETS[board], b"\xff")
    data += partition_table().ljust(0x8000, b"\xff")
    image.write_bytes(data + (folder / "application.bin").read_bytes())
    return image


_made = {}


def image_for(board, tmp_path_factory):
    """One image a board for the whole run; do not change it."""
    if board not in _made:
        _made[board] = make_image(board, tmp_path_factory.mktemp(board))
    return _made[board]
