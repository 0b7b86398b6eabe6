"""Straight-line Xtensa code on named values, and a register allocator for it."""

from dataclasses import dataclass, field
from pathlib import Path

# a0 holds a return address and a1 the stack pointer.
REGISTERS = [f"a{number}" for number in range(2, 16)]
# Every frame starts with these, which the call0 convention has a function preserve.
SAVED = ["a0", "a12", "a13", "a14", "a15"]
FRAME_BYTES = 96
# Macros of common/lx106.h, which suit either calling convention.
_ENTER = f'SC_LX106_ENTER({FRAME_BYTES}, "addi a1, a1, -{FRAME_BYTES}\\n")'
_LEAVE = f'SC_LX106_LEAVE("addi a1, a1, {FRAME_BYTES}\\n")'


@dataclass
class Step:
    """`template` is an instruction, with {0} for the result and {1} onwards for the operands."""

    result: str
    template: str
    operands: tuple[str, ...]


@dataclass
class Block:
    """Steps in the order that they run. Each value is assigned once."""

    steps: list[Step] = field(default_factory=list)

    def add(self, template: str, *operands: str) -> str:
        self.steps.append(Step(f"v{len(self.steps)}", template, operands))
        return self.steps[-1].result

    def xor(self, first: str, *others: str) -> str:
        for other in others:
            first = self.add("xor {0}, {1}, {2}", first, other)
        return first

    def mask(self, value: str, mask: str) -> str:
        return self.add("and {0}, {1}, {2}", value, mask)

    def shift(self, value: str, left: int) -> str:
        """A negative count, down to -15, shifts right."""
        return self.add(f"{'slli' if left > 0 else 'srli'} {{0}}, {{1}}, {abs(left)}", value)

    def load(self, pointer: str, index: int) -> str:
        return self.add(f"l32i {{0}}, {{1}}, {4 * index}", pointer)

    def load_frame(self, offset: int) -> str:
        return self.add(f"l32i {{0}}, a1, {offset}")


class Allocator:
    """When registers run out, spills the value whose next use is furthest off (Belady's rule)."""

    def __init__(self, inputs: dict[str, str], spill_offsets: range) -> None:
        self.registers = dict(inputs)
        self.lines: list[str] = []
        self._spilled: dict[str, int] = {}
        self._free_offsets = list(spill_offsets)
        self._uses: dict[str, list[int]] = {}

    def run(self, block: Block, outputs: list[str], targets: list[str] | None = None) -> list[str]:
        """Returns the outputs' registers, which are `targets` if those are given."""
        for time, values in enumerate([*(step.operands for step in block.steps), outputs]):
            for value in values:
                self._uses.setdefault(value, []).append(time)
        wanted = dict(zip(outputs, targets, strict=True)) if targets else {}
        for step in block.steps:
            sources = self._fetch(step.operands)
            for value in step.operands:
                self._use(value)
            register = self._claim(step.result, (), wanted.get(step.result))
            self.lines.append(step.template.format(register, *sources))
            if step.result not in self._uses:  # a store
                del self.registers[step.result]
        self._fetch(tuple(outputs))
        for value, target in wanted.items():
            self._move(value, target)
        return [self.registers[value] for value in outputs]

    def _use(self, value: str) -> None:
        self._uses[value].pop(0)
        if not self._uses[value]:
            del self.registers[value]
            if value in self._spilled:
                self._free_offsets.insert(0, self._spilled.pop(value))

    def _fetch(self, values: tuple[str, ...]) -> list[str]:
        for value in values:
            if value not in self.registers:
                self.lines.append(f"l32i {self._claim(value, values)}, a1, {self._spilled[value]}")
        return [self.registers[value] for value in values]

    def _claim(self, value: str, keep: tuple[str, ...], preferred: str | None = None) -> str:
        if len(self.registers) == len(REGISTERS):
            candidates = (held for held in self.registers if held not in keep)
            victim = max(candidates, key=lambda held: self._uses[held][0])
            register = self.registers.pop(victim)
            if victim not in self._spilled:
                self._spilled[victim] = self._free_offsets.pop(0)
                self.lines.append(f"s32i {register}, a1, {self._spilled[victim]}")
        taken = set(self.registers.values())
        free = [register for register in REGISTERS if register not in taken]
        self.registers[value] = preferred if preferred in free else free[0]
        return self.registers[value]

    def _move(self, value: str, target: str) -> None:
        if self.registers[value] == target:
            return
        for held, register in self.registers.items():
            if register == target:
                self._move(held, next(r for r in REGISTERS if r not in self.registers.values()))
        self.lines.append(f"mov {target}, {self.registers[value]}")
        self.registers[value] = target


def function(name: str, body: list[str]) -> list[str]:
    return [
        ".align 4",
        f".global {name}",
        f".type {name}, @function",
        f"{name}:",
        _ENTER,
        *(f"s32i {register}, a1, {4 * i}" for i, register in enumerate(SAVED)),
        *body,
        *(f"l32i {register}, a1, {4 * i}" for i, register in enumerate(SAVED)),
        _LEAVE,
        f".size {name}, . - {name}",
    ]


def write_header(path: Path, lines: list[str]) -> None:
    """As top-level assembly in C, so that a build needs no rule for assembly files."""
    section = f'.pushsection .text.sc_{path.stem}, \\"ax\\", @progbits'
    text = "".join(
        f"    {line}\n" if line in (_ENTER, _LEAVE) else f'    "{line}\\n"\n'
        for line in [section, *lines, ".popsection"]
    )
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"// Written by aes_generate.py.\n__asm__(\n{text});\n")
