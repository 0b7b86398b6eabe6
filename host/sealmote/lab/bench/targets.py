"""The machines that a benchmark can run on: how to compile for each, run it and read its cost."""

import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

from ...support.errors import UserError

KNOWN_LOOP_INSTRUCTIONS = 200_002
MEASURING_INSTRUCTIONS = 2  # the call, and one read of the counter
_RUN_LIMIT_S = 120


@dataclass(frozen=True)
class Target:
    name: str
    caption: str
    prefix: str
    packages: str
    flags: str
    firmware_flags: str  # what MicroPython's port for this chip compiles a user module with
    sources: str
    link: str
    emulator: str = ""
    ticks_per_instruction: float = 1

    @property
    def unit(self) -> str:
        return "instructions" if self.emulator else "nanoseconds"

    def require_tools(self) -> None:
        needs = {"make": "make", f"{self.prefix}gcc": self.packages}
        if self.emulator:
            needs[self.emulator.split()[0]] = "qemu-system-misc"
        for program, packages in needs.items():
            if not shutil.which(program):
                raise UserError(f"{program} is missing; on Debian, run `apt install {packages}`")

    def run(self, program: Path) -> tuple[int, int, bytes]:
        """The job's cost in this target's unit, its bytes of stack, and its output."""
        try:
            done = subprocess.run(
                [*self.emulator.split(), program],
                stdin=subprocess.DEVNULL,
                capture_output=True,
                text=True,
                timeout=_RUN_LIMIT_S,
            )
        except subprocess.TimeoutExpired:
            raise UserError(f"{program} did not finish in {_RUN_LIMIT_S} s") from None
        fields = done.stdout.split()
        if done.returncode or len(fields) != 4:
            raise UserError(f"{program} stopped with status {done.returncode} {done.stderr[:200]}")
        loop, ticks, stack = (int(field, 16) for field in fields[:3])
        if self.emulator and self._cost(loop) != KNOWN_LOOP_INSTRUCTIONS:
            raise UserError(
                f"this QEMU counts {self._cost(loop):,} instructions in a loop of"
                f" {KNOWN_LOOP_INSTRUCTIONS:,}; QEMU 7.2 is known to count exactly"
            )
        return self._cost(ticks), stack, bytes.fromhex(fields[3])

    def _cost(self, ticks: int) -> int:
        if not self.emulator:
            return ticks
        return round(ticks / self.ticks_per_instruction) - MEASURING_INSTRUCTIONS

    def sizes(self, program: Path) -> tuple[int, int]:
        """Bytes of code, and of constants."""
        listing = subprocess.check_output([f"{self.prefix}size", "-A", program], text=True)
        rows = (line.split() for line in listing.splitlines() if line.startswith("."))
        sections = {row[0]: int(row[1]) for row in rows}
        return sections[".text"], sections.get(".rodata", 0) + sections.get(".data.rel.ro", 0)


LX106 = Target(
    name="lx106",
    caption="Instructions on an emulated lx106 (ESP8266). Nothing here ran on a chip.",
    prefix="xtensa-lx106-elf-",
    packages="gcc-xtensa-lx106 picolibc-xtensa-lx106-elf",
    flags="-mlongcalls -mtext-section-literals",
    firmware_flags="-Os -fno-inline-functions -mforce-l32 -D__ets__ -DICACHE_FLASH -DNDEBUG",
    sources="lx106.S lx106_division.c",
    link="-nostdlib -Tharness/lx106.ld -L/usr/lib/xtensa-lx106-elf/lib -lc -lgcc",
    emulator="qemu-system-xtensa -M sim -cpu lx106 -display none -semihosting"
    " -icount shift=6,sleep=off -kernel",
    ticks_per_instruction=2.56,  # 64 ns of virtual time, at CCOUNT's 40 MHz
)
RV32 = Target(
    name="rv32",
    caption="Instructions on an emulated rv32imc (ESP32-C3). Nothing here ran on a chip.",
    prefix="riscv64-unknown-elf-",
    packages="gcc-riscv64-unknown-elf picolibc-riscv64-unknown-elf",
    flags="-march=rv32imc -mabi=ilp32 --specs=picolibc.specs",
    firmware_flags="-Os -DNDEBUG",
    sources="rv32.S",
    link="-nostartfiles -Tharness/rv32.ld",
    emulator="qemu-system-riscv32 -M virt -bios none -display none -monitor none -serial stdio"
    " -icount shift=0,sleep=off -kernel",
)
HOST = Target(
    name="host",
    caption="Time on this computer, in nanoseconds. It varies from run to run.",
    prefix="",
    packages="build-essential",
    flags="",
    firmware_flags="-Os -DNDEBUG",
    sources="host.c",
    link="-Wl,-z,now",  # lazy binding would run the dynamic linker on the measured stack
)
TARGETS = {target.name: target for target in (LX106, RV32, HOST)}
