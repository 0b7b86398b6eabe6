"""The machines that the catalogue runs on: how to compile for each, and how to run the result."""

import shutil
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from ....support.errors import UserError
from .. import targets as shared

HARNESS = Path(__file__).resolve().parent / "harness"
SHARED_HARNESS = HARNESS.parents[1] / "harness"
KIB = 1024


@dataclass(frozen=True)
class Target:
    name: str
    unit: Literal["cycles", "instructions", "nanoseconds"]
    caption: str
    needs: tuple[tuple[str, str], ...]  # programs or files, each with its Debian packages
    compiler: tuple[str, ...]
    linker: tuple[str, ...]
    port: tuple[Path, ...]  # start-up, the counter, output, and what the C library lacks
    ram_bytes: int
    simulator: Literal["simavr", "mspdebug", "qemu", "none"]
    libraries: tuple[str, ...] = ()
    optimisation: str = "-O2"  # for every workload but the Triathlon, which tries several
    runs_sealcrypto: bool = True  # it is written for 32 bits or more
    emulator: tuple[str, ...] = ()  # QEMU's command, which the program's path completes
    ticks_per_unit: float = 1
    measuring_cost: int = 0  # what the counter adds: the call, and reading it
    known_loop_cost: int | None = None  # by the chip's manual; a clock has no count to check

    def require_tools(self) -> None:
        for need, packages in (*self.needs, ("gcc", "build-essential")):
            if not (Path(need).exists() if need.startswith("/") else shutil.which(need)):
                raise UserError(f"{need} is missing; on Debian, run `apt install {packages}`")

    def cost(self, ticks: int) -> int:
        return round(ticks / self.ticks_per_unit) - self.measuring_cost


def _avr(chip: str, ram_kib: int, return_cycles: int) -> Target:
    compiler = ("avr-gcc", f"-mmcu={chip}")
    return Target(
        name=chip,
        unit="cycles",
        caption=f"Cycles on an AT{chip[2:]} simulated by simavr. Nothing here ran on a chip.",
        needs=(
            ("avr-gcc", "gcc-avr avr-libc"),
            ("/usr/lib/avr/include/avr/io.h", "avr-libc"),
            ("/usr/include/simavr/sim_avr.h", "libsimavr-dev"),
        ),
        compiler=compiler,
        linker=compiler,
        port=(HARNESS / "avr.S",),
        ram_bytes=ram_kib * KIB,
        simulator="simavr",
        runs_sealcrypto=False,
        measuring_cost=return_cycles + 1,  # ICALL takes one cycle less than RET, and STS two
        known_loop_cost=1 + 8 * 25_000 + return_cycles,
    )


def _from_shared(target: shared.Target, ram_kib: int) -> Target:
    """Compiled as MicroPython's port for the chip compiles a user module."""
    optimisation, *firmware_flags = target.firmware_flags.split()
    compiler = (f"{target.prefix}gcc", *target.flags.split())
    link = [flag.replace("-Tharness", f"-T{SHARED_HARNESS}") for flag in target.link.split()]
    return Target(
        name=target.name,
        unit="instructions",
        caption=target.caption,
        needs=((compiler[0], target.packages), (target.emulator.split()[0], "qemu-system-misc")),
        compiler=(*compiler, *firmware_flags),
        linker=compiler,
        libraries=tuple(link),
        port=tuple(SHARED_HARNESS / name for name in target.sources.split()),
        ram_bytes=ram_kib * KIB,
        optimisation=optimisation,
        simulator="qemu",
        emulator=tuple(target.emulator.split()),
        ticks_per_unit=target.ticks_per_instruction,
        measuring_cost=shared.MEASURING_INSTRUCTIONS,
        known_loop_cost=shared.KNOWN_LOOP_INSTRUCTIONS,
    )


_CLANG = (("clang", "clang"), ("ld.lld", "lld"))
_LIBC = HARNESS / "libc"
_CLANG_ALONE = ("clang", "-nostdlibinc", "-isystem", str(_LIBC))

MSP430 = Target(
    name="msp430",
    unit="cycles",
    caption="Cycles on an MSP430F1611 simulated by mspdebug. Nothing here ran on a chip.",
    needs=(*_CLANG, ("make", "make"), ("/usr/include/usb.h", "libusb-dev")),  # to build mspdebug
    compiler=(*_CLANG_ALONE, "--target=msp430"),
    linker=("ld.lld", "--nmagic", f"-T{HARNESS / 'msp430.ld'}"),
    port=(HARNESS / "msp430.S", _LIBC / "msp430.S", _LIBC / "msp430.c", _LIBC / "string.c"),
    ram_bytes=10 * KIB,
    simulator="mspdebug",
    runs_sealcrypto=False,
    measuring_cost=8,
    known_loop_cost=2 + 62 * 3_200 + 3,
)
CORTEX_M3 = Target(
    name="cortex-m3",
    unit="instructions",
    caption="Instructions on an emulated Cortex-M3. Nothing here ran on a chip.",
    needs=(*_CLANG, ("qemu-system-arm", "qemu-system-arm")),
    compiler=(*_CLANG_ALONE, "--target=thumbv7m-none-eabi", "-fomit-frame-pointer"),
    linker=("ld.lld", "--nmagic", f"-T{HARNESS / 'cortex_m3.ld'}"),
    port=(HARNESS / "cortex_m3.S", _LIBC / "cortex_m3.S", _LIBC / "string.c"),
    ram_bytes=96 * KIB,  # the Triathlon's SAM3X8E
    simulator="qemu",
    emulator=(
        *("qemu-system-arm", "-M", "mps2-an385", "-display", "none", "-monitor", "none"),
        *("-serial", "stdio", "-semihosting", "-icount", "shift=7,sleep=off", "-kernel"),
    ),
    ticks_per_unit=3.2,  # 128 ns of virtual time, at the timer's 25 MHz
    measuring_cost=shared.MEASURING_INSTRUCTIONS,
    known_loop_cost=shared.KNOWN_LOOP_INSTRUCTIONS,
)
HOST = Target(
    name="host",
    unit="nanoseconds",
    caption=shared.HOST.caption,
    needs=(),
    compiler=("gcc", "-DHOSTED"),
    linker=("gcc",),
    libraries=(shared.HOST.link,),
    port=(HARNESS / "host.c",),
    ram_bytes=32 * KIB * KIB,  # what the harness sets aside
    simulator="none",
)
TARGETS = {
    target.name: target
    for target in (
        _avr("atmega128", ram_kib=4, return_cycles=4),
        _avr("atmega2560", ram_kib=8, return_cycles=5),
        MSP430,
        CORTEX_M3,
        _from_shared(shared.LX106, ram_kib=80),
        _from_shared(shared.RV32, ram_kib=400),
        HOST,
    )
}
