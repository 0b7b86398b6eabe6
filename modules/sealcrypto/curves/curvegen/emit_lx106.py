"""Emits a kernel as Xtensa assembly, wrapped in a top-level `asm` statement.

The code has no branch and no literal pool, and every address is an argument or the stack pointer
plus a constant. When registers run out, the value whose next use is furthest gives way.
"""

from collections import Counter, defaultdict, deque
from typing import NamedTuple

from .program import Program, Value
from .schedule import schedule

_SCRATCH = [f"a{number}" for number in range(2, 12)]  # arguments arrive in the first of these
_PRESERVED = ["a0", "a12", "a13", "a14", "a15"]
_MAX_SLOTS = 256  # what the offset of l32i reaches
_NEVER = 1 << 30

_INSTRUCTIONS = {
    "add": "add {to}, {0}, {1}",
    "subtract": "sub {to}, {0}, {1}",
    "multiply": "mull {to}, {0}, {1}",
    "double_add": "addx2 {to}, {0}, {1}",
    "shift_left": "slli {to}, {0}, {number}",
    "low": "extui {to}, {0}, 0, {number}",
    "high": "srai {to}, {0}, {number}",
    "high_unsigned": "srli {to}, {0}, {number}",
    "store": "s16i {1}, {0}, {offset}",
}


def _add_immediate(register: str, number: int) -> list[str]:
    low = (number + 128) % 256 - 128
    steps = ("addmi", number - low), ("addi", low)
    return [f"{name} {register}, {register}, {part}" for name, part in steps if part]


def _constant(register: str, number: int) -> list[str]:
    """An assembler would turn a `movi` of over 12 bits into a load from a literal pool."""
    shift = max(0, number.bit_length() - 11)
    lines = [f"movi {register}, {number >> shift}"]
    if shift:
        lines.append(f"slli {register}, {register}, {shift}")
    return lines + _add_immediate(register, number % (1 << shift))


class Body(NamedTuple):
    frame_bytes: int
    opening: list[str]  # makes the frame, under the call0 ABI
    work: list[str]
    closing: list[str]


class _Allocator:
    def __init__(self, program: Program, order: list[Value], preserved: list[str]) -> None:
        self.program = program
        self.preserved = preserved
        arguments = [value for value in program.values if value.operation == "argument"]
        self.registers = dict(zip(arguments, _SCRATCH, strict=False))
        self.free = (_SCRATCH[len(arguments) :] + preserved)[::-1]
        self.slots: dict[Value, int] = {}
        self.free_slots: list[int] = []
        self.slot_count = len(preserved)
        self.lines: list[tuple[str, int | None]] = []  # with the stack slot that it addresses
        self.overwritten: set[int] = set()  # limbs, since `out` may be an input too
        self.uses: dict[Value, deque[int]] = defaultdict(deque)
        self.limbs: dict[Value, set[Value]] = defaultdict(set)  # still needed, by pointer
        for time, value in enumerate(order):
            for operand in value.operands:
                self.uses[operand].append(time)
                if operand.operation == "load":
                    self.limbs[operand.operands[0]].add(operand)

        self.lines += [(f"s32i {register}", slot) for slot, register in enumerate(preserved)]
        for value in order:
            self.execute(value)
        self.lines += [(f"l32i {register}", slot) for slot, register in enumerate(preserved)]

    def next_use(self, value: Value) -> int:
        if limbs := self.limbs.get(value):
            absent = (self.uses[limb][0] for limb in limbs if limb not in self.registers)
            return min(absent, default=_NEVER)
        return self.uses[value][0]

    def take_register(self, keep: tuple[Value, ...]) -> str:
        if self.free:
            return self.free.pop()
        victim = max((value for value in self.registers if value not in keep), key=self.next_use)
        register = self.registers.pop(victim)
        if victim.operation not in ("constant", "load") and victim not in self.slots:
            if not self.free_slots:
                self.free_slots.append(self.slot_count)
                self.slot_count += 1
            self.slots[victim] = self.free_slots.pop()
            self.lines.append((f"s32i {register}", self.slots[victim]))
        return register

    def fetch(self, value: Value, keep: tuple[Value, ...]) -> str:
        if value in self.registers:
            return self.registers[value]
        if value.operation == "load":
            if value.number in self.overwritten:
                raise ValueError(f"{self.program.name}: loads a limb after `out` may have changed")
            pointer = self.fetch(value.operands[0], keep)
            register = self.take_register(keep)
            self.lines.append((f"l16si {register}, {pointer}, {2 * value.number}", None))
        elif value.operation == "constant":
            register = self.take_register(keep)
            self.lines += [(line, None) for line in _constant(register, value.number)]
        else:
            register = self.take_register(keep)
            self.lines.append((f"l32i {register}", self.slots[value]))
        self.registers[value] = register
        return register

    def release(self, value: Value) -> None:
        if value in self.registers:
            self.free.append(self.registers.pop(value))
        if value in self.slots:
            self.free_slots.append(self.slots.pop(value))
        if value.operation == "load":
            pointer = value.operands[0]
            self.limbs[pointer].remove(value)
            if not self.limbs[pointer]:
                self.release(pointer)

    def execute(self, value: Value) -> None:
        sources = [self.fetch(operand, value.operands) for operand in value.operands]
        for operand in value.operands:
            self.uses[operand].popleft()
            if not self.uses[operand]:
                self.release(operand)
        if value.operation == "store":
            self.overwritten.add(value.number)
        else:
            self.registers[value] = self.take_register(())
        line = _INSTRUCTIONS[value.operation].format(
            *sources, to=self.registers.get(value), number=value.number, offset=2 * value.number
        )
        self.lines.append((line, None))

    def body(self) -> Body:
        if self.slot_count > _MAX_SLOTS:
            raise ValueError(f"{self.program.name}: spills more than {_MAX_SLOTS} words")
        # The busiest slots go first, where a load or a store takes two bytes instead of three.
        traffic = Counter(slot for _, slot in self.lines if slot is not None)
        offsets = {slot: 4 * rank for rank, (slot, _) in enumerate(traffic.most_common())}
        frame = -(-self.slot_count // 4) * 16
        return Body(
            frame,
            _add_immediate("a1", -frame),
            [text if slot is None else f"{text}, a1, {offsets[slot]}" for text, slot in self.lines],
            _add_immediate("a1", frame),
        )


def instructions(program: Program) -> Body:
    """Saving the preserved registers pays only in a large kernel, so this tries both ways."""
    order = schedule(program)
    bodies = (_Allocator(program, order, extra).body() for extra in ([], _PRESERVED))
    return min(bodies, key=lambda body: len(body.opening + body.work + body.closing))


def _literal(*lines: str) -> str:
    return '"' + "".join(line + "\\n" for line in lines) + '"'


def function(program: Program) -> str:
    """common/lx106.h has the macros that enter and leave it."""
    name, body = program.name, instructions(program)
    pieces = [
        _literal(f'.pushsection .text.{name}, \\"ax\\", @progbits', ".balign 4"),
        _literal(f".global {name}", f".type {name}, @function", f"{name}:"),
        f"SC_LX106_ENTER({body.frame_bytes}, {_literal(*body.opening)})",
        *map(_literal, body.work),
        f"SC_LX106_LEAVE({_literal(*body.closing)})",
        _literal(f".size {name}, . - {name}", ".popsection"),
    ]
    return "\n    ".join(["__asm__(", *pieces]) + ");\n"
