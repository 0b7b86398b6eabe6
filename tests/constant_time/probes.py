"""Runs calls under QEMU's plugin or Valgrind: in probe.c, or on the files that we ship."""

import struct
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from support import BUILD, shipped

PROGRAMS = BUILD / "constant-time"
# The emulator, and the prefix of the binutils.
CHIPS = {
    "lx106": (["qemu-xtensa", "-cpu", "lx106"], "xtensa-lx106-elf-"),
    "rv32imc": (["qemu-riscv32"], "riscv64-unknown-elf-"),
}
# The command, the firmware, and the array in which that firmware places native code.
SHIPPED = {
    "xtensawin": (shipped.on_xtensawin, shipped.ESP32_FIRMWARE, "native_code"),
    "rv32imc": (shipped.on_rv32imc, shipped.RV32_FIRMWARE, "gc_heap"),
}


class Secret(bytes):
    """An argument whose value must not show."""


class Long(bytes):
    """An argument too long to send whole, packed for probe.c."""

    def __new__(cls, count, byte, tail=b""):
        return super().__new__(cls, count.to_bytes(4, "big") + bytes([byte]) + tail)


class Call(NamedTuple):
    name: str
    arguments: tuple
    offset: int = 0  # of every buffer, from an aligned address
    reply: str = "ok"  # how the reply must start


class Trace(NamedTuple):
    """The first three are digests. A gap runs between hooks, or from or to an end of the call."""

    branches: int
    addresses: int
    hook_points: int
    instructions: int
    longest_gap: int
    narrow_accesses: int  # of 8 or 16 bits, to the memory that holds the watched code


def request(call):
    secrets = sum(isinstance(value, Secret) << i for i, value in enumerate(call.arguments))
    longs = sum(isinstance(value, Long) << i for i, value in enumerate(call.arguments))
    words = [call.name.encode(), (longs << 8 | secrets).to_bytes(4, "big"), *call.arguments]
    return f"watch {call.offset} {' '.join(word.hex() or '-0' for word in words)}\n"


@contextmanager
def probe(*command):
    """Gives a function from a call to its report's numbers, and the messages before the report."""
    with (
        tempfile.NamedTemporaryFile() as errors,
        open(errors.name) as messages,
        subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=errors, text=True
        ) as process,
    ):

        def watch(call):
            process.stdin.write(request(call))
            process.stdin.flush()
            reply = process.stdout.readline()
            text, _, report = messages.read().rpartition("report ")
            assert reply.startswith(call.reply), f"{call.name}: {reply} {text} {report}"
            return [int(number) for number in report.splitlines()[0].split()], text

        yield watch


def memcheck(program):
    return probe("valgrind", "--quiet", "--error-limit=no", PROGRAMS / program)


def binutil(chip, tool, *arguments):
    command = [CHIPS[chip][1] + tool, *arguments]
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout


def symbols(program):
    """The address and size of each."""
    listing = subprocess.check_output(["nm", "--defined-only", "--print-size", program], text=True)
    rows = [row for row in map(str.split, listing.splitlines()) if len(row) == 4]
    return {name: (int(address, 16), int(size, 16)) for address, size, _, name in rows}


def plugin(begin, end, hook, code, *options):
    numbers = {"begin": begin, "end": end, "hook": hook, "code": code[0], "code_bytes": code[1]}
    settings = [f"{name}={number:x}" for name, number in numbers.items()]
    return ["-plugin", ",".join([str(PROGRAMS / "trace.so"), *settings, *options])]


def traces(chip, calls, *options):
    found = symbols(PROGRAMS / chip)
    marks = [found[name][0] for name in ["watch_begin", "watch_end", "sc_watchdog_hook"]]
    with probe(
        *CHIPS[chip][0], *plugin(*marks, (0, 2**32 - 1), *options), PROGRAMS / chip
    ) as watch:
        return [Trace(*watch(call)[0]) for call in calls]


def shipped_traces(architecture, calls):
    """Of the shipped machine code alone, as MicroPython loads and calls it."""
    command, firmware, code = SHIPPED[architecture]
    found = symbols(firmware)
    options = plugin(found["gc_disable"][0], found["gc_enable"][0], 0, found[code])
    with probe(*command(Path(__file__).with_name("shipped_probe.py"), *options)) as watch:
        return [Trace(*watch(call)[0]) for call in calls]


def first_difference(chip, one, other):
    """The function, file and line at which two calls' traces part."""
    with tempfile.TemporaryDirectory() as folder:
        log = Path(folder) / "log"
        traces(chip, [one], f"log={log}")
        middle = log.stat().st_size
        traces(chip, [one, other], f"log={log}")
        events = memoryview(log.read_bytes())
    halves = (struct.iter_unpack("=II", half) for half in (events[:middle], events[middle:]))
    code = next(a[0] for a, b in zip(*halves, strict=False) if a != b)
    return binutil(chip, "addr2line", "-fipe", PROGRAMS / chip, hex(code)).strip()


def leak(chip, groups):
    """What tells two calls of one group apart, and where. None if nothing does."""
    results = iter(traces(chip, [call for calls in groups for call in calls]))
    for calls in groups:
        first = next(results)
        for call in calls[1:]:
            if (trace := next(results)) != first:
                kind = "branch" if trace.branches != first.branches else "address"
                return f"secret {kind} in {first_difference(chip, calls[0], call)}"
    return None
