"""Runs MicroPython's tools/mpy_ld.py, and corrects or refuses what it would silently get wrong.

    link.py MICROPYTHON_DIR ARGUMENTS_OF_MPY_LD...

On Xtensa it drops the offset from `symbol + offset`, and takes the same offset in two objects'
sections for one address. We correct both, then read back every constant that the code loads. On
RISC-V it damages a store to a fixed address, and accepts absolute addresses. We refuse those.

It also keeps every section that it is given. We drop those that mpy_init cannot reach.
"""

import importlib
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NoReturn

# Relocation types, from each processor's ELF ABI.
XTENSA_INSTRUCTION = 20
RISCV_UNSAFE = {25: "PCREL_LO12_S", 26: "HI20", 27: "LO12_I", 28: "LO12_S"}
XTENSA_CALL_OPCODE = 5
WORD_MASK = 0xFFFFFFFF


def refuse(section: Any, reason: str) -> NoReturn:
    sys.exit(f"error: {section.filename} cannot be linked safely: {reason}")


def number(data: bytes, offset: int, size: int = 4) -> int:
    return int.from_bytes(data[offset : offset + size], "little")


def defined(symbol: Any) -> Any:
    return getattr(symbol, "resolved", symbol)


def relocations(env: Any) -> Iterator[tuple[Any, Any]]:
    return ((section, entry) for section in env.sections for entry in section.reloc)


def literal(pool: Any, offset: int) -> tuple[int, int]:
    """The word that belongs at `offset` in a pool of constants, and the addend within it."""
    stored = number(pool.data, offset)
    for entry in pool.reloc:
        if entry["r_offset"] == offset:
            symbol, addend = defined(entry.sym), entry["r_addend"]
            if addend and symbol.section.name.startswith(".external"):
                refuse(pool, f"it points inside the firmware's {symbol.name}")
            return (symbol.section.addr + symbol["st_value"] + stored + addend) & WORD_MASK, addend
    return stored, 0


def xtensa_loads(env: Any) -> Iterator[tuple[Any, int, int, int]]:
    """For each L32R: its section, the address it reads, the word due there, and its addend."""
    for section, entry in relocations(env):
        if entry["r_info_type"] != XTENSA_INSTRUCTION:
            continue
        symbol = defined(entry.sym)
        offset = symbol["st_value"] + entry["r_addend"]
        address = section.addr + entry["r_offset"]
        instruction = number(env.full_text, address, 3)
        if symbol.section.name.startswith(".literal"):
            source = ((address + 3) & ~3) + 4 * ((instruction >> 8) - 0x10000)
            yield section, source, *literal(symbol.section, offset)
        elif symbol.section is not section:  # the linker leaves every jump as it was assembled
            refuse(section, "it jumps straight into another section")
        elif instruction & 0xF == XTENSA_CALL_OPCODE:
            words = ((instruction >> 6) ^ 0x20000) - 0x20000
            if (address & ~3) + 4 + 4 * words != section.addr + offset:
                refuse(section, f"the call at {entry['r_offset']:#x} misses its target")


def correct_xtensa(env: Any) -> None:
    loads = list(xtensa_loads(env))
    for _, source, due, addend in loads:
        if number(env.full_text, source) == (due - addend) & WORD_MASK:
            env.full_text[source : source + 4] = due.to_bytes(4, "little")
    for section, source, due, _ in loads:
        if source < 0 or number(env.full_text, source) != due:
            refuse(section, f"the constant at {source:#x} is not {due:#x}")


def check_riscv(env: Any) -> None:
    for section, entry in relocations(env):
        if name := RISCV_UNSAFE.get(entry["r_info_type"]):
            refuse(section, f"it has an R_RISCV_{name} relocation")


def drop_unreachable(env: Any) -> None:
    reached: set[Any] = set()
    used: set[str] = set()
    waiting = [env.known_syms["mpy_init"].section]
    while waiting:
        if (section := waiting.pop()) in reached:
            continue
        reached.add(section)
        for symbol in (entry.sym for entry in section.reloc):
            if hasattr(symbol, "section"):
                waiting.append(symbol.section)
            elif symbol.name in env.known_syms:
                waiting.append(env.known_syms[symbol.name].section)
            used.add(symbol.name)
    env.sections = [section for section in env.sections if section in reached]
    env.literal_sections = [section for section in env.literal_sections if section in reached]
    env.unresolved_syms = [symbol for symbol in env.unresolved_syms if symbol.name in used]


def main() -> None:
    sys.path.insert(0, str(Path(sys.argv.pop(1)) / "tools"))
    linker: Any = importlib.import_module("mpy_ld")
    link_objects, build_mpy = linker.link_objects, linker.build_mpy
    checked = []

    def link_and_check(env: Any, *rest: Any, **named: Any) -> None:
        drop_unreachable(env)
        if env.arch.name == "EM_RISCV":
            check_riscv(env)
        for index, section in enumerate(env.sections):
            section.name += f".{index}"  # the linker tells sections apart by name alone
        for section in env.literal_sections:
            section.filename += section.name  # and pools of constants by their file alone
        link_objects(env, *rest, **named)
        if env.arch.name == "EM_XTENSA":
            correct_xtensa(env)
        checked.append(env)

    def write_if_checked(env: Any, *rest: Any, **named: Any) -> None:
        if env not in checked:
            sys.exit("error: this MicroPython's linker cannot be checked; build with 1.25")
        build_mpy(env, *rest, **named)

    linker.link_objects, linker.build_mpy = link_and_check, write_if_checked
    linker.main()


if __name__ == "__main__":
    main()
