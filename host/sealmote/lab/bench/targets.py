"""The machines that a benchmark runs on: how to compile for each, and what its counter means."""

import shutil
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from ...support.errors import UserError

PORTS = Path(__file__).resolve().parent / "ports"
KIB = 1024


@dataclass(frozen=True, eq=False)
class Target:
    name: str
    chip: str  # in words, with what stands in for it
    needs: dict[str, str]  # programs or files, each with its Debian packages
    compiler: tuple[str, ...]
    port: tuple[str, ...]  # in PORTS: start-up, the counter, output, and what the C library lacks
    ram_bytes: int
    unit: Literal["cycles", "instructions", "nanoseconds"] = "instructions"
    linker: tuple[str, ...] = ()  # if the compiler does not link
    link_flags: tuple[str, ...] = ()
    firmware_flags: str = ""  # what MicroPython's port adds for a user module
    optimisation: str = "-O2"  # of the ciphers, but in the Triathlon, which tries several
    runs_sealcrypto: bool = True  # it is written for 32 bits or more
    simulator: Literal["simavr", "mspdebug", "qemu", "none"] = "qemu"
    qemu: str = ""  # its program and machine
    ticks_per_unit: float = 1
    measuring_cost: int = 2  # what the counter adds: the call, and reading it
    known_loop_cost: int | None = 200_002  # by the chip's manual; a clock has no count to check

    @property
    def caption(self) -> str:
        if self.unit == "nanoseconds":
            return f"Time on {self.chip}, in nanoseconds. It varies from run to run."
        return f"{self.unit.capitalize()} on {self.chip}. Nothing here ran on a chip."

    def port_sources(self, harness: Path) -> list[Path]:
        return [PORTS / name for name in self.port] or [harness / "host.c"]

    def require_tools(self) -> None:
        for need, packages in (self.needs | HOST.needs).items():
            if not (Path(need).exists() if need.startswith("/") else shutil.which(need)):
                raise UserError(f"{need} is missing; on Debian, run `apt install {packages}`")

    def cost(self, ticks: int) -> int:
        return round(ticks / self.ticks_per_unit) - self.measuring_cost

    def check_counter(self, known_loop_ticks: int) -> None:
        counted, known = self.cost(known_loop_ticks), self.known_loop_cost
        if known is not None and counted != known:
            hint = "; QEMU 7.2 is known to count exactly" if self.qemu else ""
            raise UserError(
                f"the simulator counts {counted:,} {self.unit} in a loop of {known:,}{hint}"
            )


def _avr(chip: str, ram_kib: int, return_cycles: int) -> Target:
    return Target(
        name=chip,
        chip=f"an AT{chip[2:]} simulated by simavr",
        needs={
            "avr-gcc": "gcc-avr avr-libc",
            "/usr/lib/avr/include/avr/io.h": "avr-libc",
            "/usr/include/simavr/sim_avr.h": "libsimavr-dev",
        },
        compiler=("avr-gcc", f"-mmcu={chip}"),
        port=("avr.S",),
        ram_bytes=ram_kib * KIB,
        unit="cycles",
        runs_sealcrypto=False,
        simulator="simavr",
        measuring_cost=return_cycles + 1,  # ICALL takes one cycle less than RET, and STS two
        known_loop_cost=1 + 8 * 25_000 + return_cycles,
    )


_CLANG = {"clang": "clang", "ld.lld": "lld"}
_CLANG_ALONE = ("clang", "-nostdlibinc", "-isystem", str(PORTS / "libc"))
_LX106_LIBC = "/usr/lib/xtensa-lx106-elf/lib"

ATMEGA128 = _avr("atmega128", ram_kib=4, return_cycles=4)
ATMEGA2560 = _avr("atmega2560", ram_kib=8, return_cycles=5)
MSP430 = Target(
    name="msp430",
    chip="an MSP430F1611 simulated by mspdebug",
    needs=_CLANG | {"make": "make", "/usr/include/usb.h": "libusb-dev"},  # to build mspdebug
    compiler=(*_CLANG_ALONE, "--target=msp430"),
    port=("msp430.S", "libc/msp430.S", "libc/msp430.c", "libc/string.c"),
    ram_bytes=10 * KIB,
    unit="cycles",
    linker=("ld.lld", "--nmagic", f"-T{PORTS / 'msp430.ld'}"),
    runs_sealcrypto=False,
    simulator="mspdebug",
    measuring_cost=8,
    known_loop_cost=2 + 62 * 3_200 + 3,
)
CORTEX_M3 = Target(
    name="cortex-m3",
    chip="an emulated Cortex-M3",
    needs=_CLANG | {"qemu-system-arm": "qemu-system-arm"},
    compiler=(*_CLANG_ALONE, "--target=thumbv7m-none-eabi", "-fomit-frame-pointer"),
    port=("cortex_m3.S", "libc/cortex_m3.S", "libc/string.c"),
    ram_bytes=96 * KIB,  # the Triathlon's SAM3X8E
    linker=("ld.lld", "--nmagic", f"-T{PORTS / 'cortex_m3.ld'}"),
    qemu="qemu-system-arm -M mps2-an385 -serial stdio -semihosting -icount shift=7,sleep=off",
    ticks_per_unit=3.2,  # 128 ns of virtual time, at the timer's 25 MHz
)
LX106 = Target(
    name="lx106",
    chip="an emulated lx106 (ESP8266)",
    needs={
        "xtensa-lx106-elf-gcc": "gcc-xtensa-lx106 picolibc-xtensa-lx106-elf",
        "qemu-system-xtensa": "qemu-system-misc",
    },
    compiler=("xtensa-lx106-elf-gcc", "-mlongcalls", "-mtext-section-literals"),
    port=("lx106.S", "lx106_division.c"),
    ram_bytes=80 * KIB,
    link_flags=("-nostdlib", f"-T{PORTS}/lx106.ld", f"-L{_LX106_LIBC}", "-lc", "-lgcc"),
    firmware_flags="-fno-inline-functions -mforce-l32 -D__ets__ -DICACHE_FLASH -DNDEBUG",
    optimisation="-Os",
    qemu="qemu-system-xtensa -M sim -cpu lx106 -semihosting -icount shift=6,sleep=off",
    ticks_per_unit=2.56,  # 64 ns of virtual time, at CCOUNT's 40 MHz
)
RV32 = Target(
    name="rv32",
    chip="an emulated rv32imc (ESP32-C3)",
    needs={
        "riscv64-unknown-elf-gcc": "gcc-riscv64-unknown-elf picolibc-riscv64-unknown-elf",
        "qemu-system-riscv32": "qemu-system-misc",
    },
    compiler=("riscv64-unknown-elf-gcc", "-march=rv32imc", "-mabi=ilp32", "--specs=picolibc.specs"),
    port=("rv32.S",),
    ram_bytes=400 * KIB,
    link_flags=("-nostartfiles", f"-T{PORTS}/rv32.ld"),
    firmware_flags="-DNDEBUG",
    optimisation="-Os",
    qemu="qemu-system-riscv32 -M virt -bios none -serial stdio -icount shift=0,sleep=off",
)
HOST = Target(
    name="host",
    chip="this computer",
    needs={"gcc": "build-essential"},
    compiler=("gcc", "-DHOSTED"),
    port=(),  # each harness has a host.c of its own
    ram_bytes=32 * KIB * KIB,  # what the ciphers' harness sets aside
    unit="nanoseconds",
    link_flags=("-Wl,-z,now",),  # lazy binding would run the dynamic linker on the measured stack
    simulator="none",
    measuring_cost=0,
    known_loop_cost=None,
)
TARGETS = {
    target.name: target for target in (ATMEGA128, ATMEGA2560, MSP430, CORTEX_M3, LX106, RV32, HOST)
}
