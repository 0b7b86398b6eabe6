"""Identifies, erases and writes a chip. esptool is GPL, so it is run and never imported."""

import os
import re
import subprocess
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from ...support.errors import UserError
from .ports import Port, check_port

MEGABYTE = 1 << 20
_FAST_BAUD = 460800
_ROM_BAUD = 115200
_ATTEMPTS = 4  # a blank chip resets its own USB every few seconds, until esptool has caught it
# What esptool and pyserial say of a port that has gone, on POSIX and then on Windows.
_PORT_LOST = re.compile(
    "Could not open|serial exception|Input/output error|returned no data|Device not configured"
    "|No such device|Broken pipe|ClearCommError|WriteFile failed|configure port"
)


@dataclass(frozen=True)
class Family:
    name: str  # as Espressif and esptool spell it
    offset: int  # where the ROM looks for an image in flash
    least_flash_bytes: int
    image_id: int | None  # in an image's extended header, which the ESP8266's lacks


FAMILIES = {
    "ESP8266": Family("ESP8266", 0, 2 * MEGABYTE, None),
    "ESP32": Family("ESP32", 0x1000, 4 * MEGABYTE, 0),
    "ESP32_S3": Family("ESP32-S3", 0, 4 * MEGABYTE, 9),
    "ESP32_C3": Family("ESP32-C3", 0, 4 * MEGABYTE, 5),
}
_USE_ANOTHER = "use an ESP8266, ESP32, ESP32-S3 or ESP32-C3"


@dataclass(frozen=True)
class Chip:
    board: str  # a key of FAMILIES, and a folder of boards/
    flash_bytes: int


class _LinkError(UserError):
    """The chip answered, and then the exchange went wrong."""


def identify(link: Port) -> Chip:
    """Restarts the board, and leaves its flash as it was."""
    output = _run(link, ["flash-id"])
    port = link.name
    connected = re.search(r"^Connected to (\S+) on ", output, re.MULTILINE)
    if not connected:
        raise UserError("esptool did not name the chip; install esptool 5")
    name = connected[1]
    board = name.replace("-", "_")
    if board not in FAMILIES:
        raise UserError(f"the chip on {port} is an {name}, which is not supported; {_USE_ANOTHER}")
    size = re.search(r"^Detected flash size: (\d+)([KM])B", output, re.MULTILINE)
    if not size:
        raise UserError(
            f"the flash of the {name} on {port} does not answer;"
            " disconnect everything from the board's pins and try again"
        )
    flash_bytes = int(size[1]) * (MEGABYTE if size[2] == "M" else 1024)
    least = FAMILIES[board].least_flash_bytes
    if flash_bytes < least:
        raise UserError(
            f"the {name} on {port} has {size[1]} {size[2]}B of flash;"
            f" use a board with {least // MEGABYTE} MB or more"
        )
    return Chip(board, flash_bytes)


def write(port: Port, chip: Chip, image: Path, progress: Callable[[float], None]) -> None:
    """Erases only the sectors that the image covers, and has the chip hash what it stored.

    Progress runs from 0 to 1, and starts again if the link needs a lower speed.
    """
    family = FAMILIES[chip.board]
    # The ESP8266 learns its flash size from the image's header, so esptool must patch that.
    size = "detect" if chip.board == "ESP8266" else "keep"
    command = ["write-flash", "--flash-size", size, hex(family.offset), str(image.absolute())]

    def report(line: str) -> None:
        if percent := re.search(r"Writing at .*?([\d.]+) ?%", line):
            progress(float(percent[1]) / 100)

    try:
        _run(port, ["--chip", family.name, "--baud", str(_FAST_BAUD), *command], report)
    except _LinkError:
        _run(port, ["--chip", family.name, "--baud", str(_ROM_BAUD), *command], report)


def erase(port: Port, chip: Chip) -> None:
    """The whole flash, with the filesystem and any key in it."""
    _run(port, ["--chip", FAMILIES[chip.board].name, "erase-flash"])


def _run(port: Port, arguments: list[str], report: Callable[[str], None] | None = None) -> str:
    """Each command is safe to repeat, and is repeated if the port goes from under it."""
    for _ in range(_ATTEMPTS):
        name = port.wait()
        status, output = _esptool(name, arguments, report)
        if not status:
            return output
        if port.is_present() and port.name == name and not _PORT_LOST.search(output):
            break
    raise _fault(name, output)


def _esptool(
    port: str, arguments: list[str], report: Callable[[str], None] | None
) -> tuple[int, str]:
    # -P: a file called esptool.py in the current folder is not the program.
    command = [sys.executable, "-P", "-u", "-m", "esptool", "--port", port, *arguments]
    plain = {"NO_COLOR": "1", "TERM": "dumb", "COLUMNS": "1000", "PYTHONIOENCODING": "utf-8"}
    lines = []
    with subprocess.Popen(
        command,
        env=os.environ | plain,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        errors="replace",
    ) as process:
        assert process.stdout
        try:
            for line in process.stdout:
                lines.append(line)
                if report:
                    report(line)
        except BaseException:
            process.kill()
            raise
    return process.returncode, "".join(lines)


def _fault(port: str, output: str) -> UserError:
    text = " ".join(output.split())
    if "No module named esptool" in text:
        return UserError("esptool is not installed; install Sealmote with its [flash] extra")
    if "Could not open" in text:
        check_port(port)
        return UserError(f"cannot open {port}; check that it is there and no other program has it")
    if other := re.search(r"This chip is ([\w-]+), not ([\w-]+)", text):
        return UserError(
            f"the chip on {port} is an {other[1]}, not an {other[2]};"
            " check which board is plugged in and try again"
        )
    if "Failed to autodetect chip type" in text:
        return UserError(f"the chip on {port} is of an unknown kind; {_USE_ANOTHER}")
    if "Failed to connect" in text:
        return UserError(
            f"no bootloader answers on {port}; hold the board's BOOT (or FLASH) button,"
            " press its reset button, and try again"
        )
    if re.search(r"Secure (Download Mode|Boot)|flash encryption", text, re.IGNORECASE):
        return UserError(
            f"the chip on {port} is locked by secure boot or flash encryption; use another board"
        )
    if "MD5 of file does not match" in text:
        return _LinkError(
            f"the flash on {port} does not hold what was written;"
            " try another USB cable or power supply, then another board"
        )
    reason = re.search(r"error occurred: (.+?)(?: Note:| For troubleshooting|$)", text)
    cause = (reason[1] if reason else text[-120:])[:160].rstrip(".")
    return _LinkError(f"esptool failed on {port} ({cause}); try again with another USB cable")
