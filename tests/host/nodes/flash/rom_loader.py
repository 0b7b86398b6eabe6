"""A chip in its bootloader, on a pty: the serial protocol of the ROM loader and of its stub.

It follows Espressif's description of the protocol. The stub's code is received and not run.
Flash is NOR flash: a write only clears bits, and an erase takes whole sectors.
"""

import hashlib
import os
import select
import struct
import threading
import zlib
from dataclasses import dataclass
from functools import reduce
from operator import xor

from support.usb_port import UsbPort

MEGABYTE = 1 << 20
SECTOR = 4096

FLASH_BEGIN = 0x02
MEM_BEGIN, MEM_END, MEM_DATA, SYNC, WRITE_REG, READ_REG, SPI_SET_PARAMS = range(0x05, 0x0C)
SPI_ATTACH = 0x0D
CHANGE_BAUD, DEFLATE_BEGIN, DEFLATE_DATA, DEFLATE_END, MD5, SECURITY_INFO = range(0x0F, 0x15)
ERASE_FLASH = 0xD0
STUB_ONLY = (DEFLATE_BEGIN, DEFLATE_DATA, DEFLATE_END, MD5, ERASE_FLASH)
INVALID_MESSAGE, BAD_CHECKSUM = 0x05, 0x07
MAGIC_REGISTER = 0x40001000
SPI_START = 1 << 18
READ_JEDEC_ID = 0x9F


@dataclass(frozen=True)
class Model:
    spi: int  # the flash controller's address, and two of its registers' offsets
    spi_command: int
    spi_data: int
    magic: int = 0  # older ROMs are known by this word, newer ones by an id
    chip_id: int | None = None


MODELS = {
    "ESP8266": Model(0x60000200, 0x24, 0x40, magic=0xFFF0C101),
    "ESP32": Model(0x3FF42000, 0x24, 0x80, magic=0x00F01D83),
    "ESP32_S3": Model(0x60002000, 0x20, 0x58, chip_id=9),
    "ESP32_C3": Model(0x60002000, 0x20, 0x58, chip_id=5),
    "ESP32_C6": Model(0x60003000, 0x20, 0x58, chip_id=13),
    "UNKNOWN": Model(0x60003000, 0x20, 0x58, chip_id=999),
}


class RefusedError(Exception):
    pass


class RomLoader(UsbPort):
    """`with RomLoader("ESP32") as chip:` serves chip.port. Its attributes inject faults."""

    def __init__(self, board, flash_bytes=4 * MEGABYTE, fill=0xFF):
        self.board, self.model = board, MODELS[board]
        self.flash = bytearray([fill]) * flash_bytes
        self.silent = False
        self.flash_answers = True
        self.fastest_baud = 921600  # above this, data arrives damaged
        self.stuck_address = None  # this byte of flash stays erased
        self.bauds_written_at = []
        self.unfinished = b""  # the start of a frame
        self._reset()
        super().__init__()
        self._stopping = threading.Event()
        self._thread = threading.Thread(target=self._serve, daemon=True)

    def __enter__(self):
        self._thread.start()
        return self

    def __exit__(self, *_):
        self._stopping.set()
        self._thread.join()
        self.close()

    def replugged(self):
        self.unfinished = b""
        self._reset()

    def _reset(self):
        self._stub, self._baud = False, 115200
        self._registers = {MAGIC_REGISTER: self.model.magic}

    def _serve(self):
        while not self._stopping.is_set():
            self.idle()
            if select.select([self.master], [], [], 0)[0] and (received := self.take()):
                self.receive(received)

    def idle(self):
        select.select([self.master], [], [], 0.05)

    def receive(self, received):
        *frames, self.unfinished = (self.unfinished + received).split(b"\xc0")
        for frame in frames:
            packet = frame.replace(b"\xdb\xdc", b"\xc0").replace(b"\xdb\xdd", b"\xdb")
            if len(packet) >= 8 and packet[0] == 0 and not self.silent:
                self._answer(packet)

    def _send(self, packet):
        escaped = packet.replace(b"\xdb", b"\xdb\xdd").replace(b"\xc0", b"\xdb\xdc")
        os.write(self.master, b"\xc0" + escaped + b"\xc0")

    def _answer(self, packet):
        command, length, checksum = struct.unpack_from("<xBHI", packet)
        try:
            if length != len(packet) - 8:
                raise RefusedError(INVALID_MESSAGE)
            value, data = self._perform(command, packet[8:], checksum)
            data += b"\0\0"
        except RefusedError as refusal:
            value, data = 0, bytes([1, *refusal.args])
        if not self._stub and self.board != "ESP8266":
            data += b"\0\0"  # the ESP32s' ROMs give four bytes of status
        for _ in range(8 if command == SYNC else 1):
            self._send(struct.pack("<BBHI", 1, command, len(data), value) + data)
        if command == MEM_END:
            self._stub = True
            self._send(b"OHAI")

    def _perform(self, command, body, checksum):
        words = struct.unpack_from(f"<{min(len(body) // 4, 4)}I", body)
        if command in STUB_ONLY and not self._stub:
            raise RefusedError(INVALID_MESSAGE)
        if command in (MEM_DATA, DEFLATE_DATA):
            garbled = self._baud > self.fastest_baud
            if garbled or reduce(xor, body[16:], 0xEF) != checksum:
                raise RefusedError(BAD_CHECKSUM)

        if command == SYNC:
            self._reset()  # a pty has no DTR or RTS, and esptool pulses them before it syncs
            return 0x20120707, b""
        if command == READ_REG:
            return self._registers.get(words[0], 0), b""
        if command == SECURITY_INFO and self.model.chip_id is not None:
            return 0, struct.pack("<12xII", self.model.chip_id, 0)
        if command == MD5:
            return 0, hashlib.md5(self.flash[words[0] : words[0] + words[1]]).digest()

        if command == WRITE_REG:
            self._write_register(*words[:2])
        elif command == CHANGE_BAUD:
            self._baud = words[0]
        elif command == ERASE_FLASH:
            self._erase(0, len(self.flash))
        elif command == FLASH_BEGIN:  # with no size, it only wakes an ESP8266's flash
            self._erase(words[3], words[0])
        elif command == DEFLATE_BEGIN:
            size, _, _, self._address = words
            self._erase(self._address, size)
            self._inflater, self._sequence = zlib.decompressobj(), 0
            self.bauds_written_at.append(self._baud)
        elif command == DEFLATE_DATA and words[1] == self._sequence:
            self._program(self._inflater.decompress(body[16:]))
            self._sequence += 1
        elif command not in (MEM_BEGIN, MEM_DATA, MEM_END, SPI_ATTACH, SPI_SET_PARAMS, DEFLATE_END):
            raise RefusedError(INVALID_MESSAGE)
        return 0, b""

    def _write_register(self, address, value):
        spi = self.model.spi
        if address != spi or not value & SPI_START:
            self._registers[address] = value
        elif self._registers[spi + self.model.spi_command] & 0xFF == READ_JEDEC_ID:
            winbond = 0x40EF | (len(self.flash).bit_length() - 1) << 16
            self._registers[spi + self.model.spi_data] = winbond if self.flash_answers else 0xFFFFFF

    def _erase(self, address, size):
        if address + size > len(self.flash):
            raise RefusedError(INVALID_MESSAGE)
        for sector in range(address - address % SECTOR, address + size, SECTOR):
            self.flash[sector : sector + SECTOR] = b"\xff" * SECTOR

    def _program(self, data):
        for address, byte in enumerate(data, self._address):
            if address != self.stuck_address:
                self.flash[address] &= byte
        self._address += len(data)
