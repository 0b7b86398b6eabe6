"""A kernel as straight-line operations on 32-bit registers, which wrap."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from math import ceil
from typing import Literal

LIMB_BITS = 13

Interval = tuple[int, int]  # both ends included
Bounds = list[Interval]  # an element's, one for each limb

Operation = Literal[
    "argument",  # the parameter in position `number`: a pointer or a small integer
    "constant",  # number
    "load",  # limb `number` of the element that x points to
    "store",  # y, to limb `number` of the element that x points to
    "add",  # x + y
    "subtract",  # x - y
    "multiply",  # the low 32 bits of x * y
    "double_add",  # 2x + y
    "shift_left",  # x << number
    "low",  # the low `number` bits of x
    "high",  # x >> number, with x read as signed
    "high_unsigned",  # x >> number, with x read as unsigned
    # These are in the 64-bit kernels of wide.py alone.
    "sum",  # of any number of operands
    "rough_sum",  # the same, but it can only be split into the next two
    "rough_high",  # x >> number, or less by under the number of its terms
    "rest",  # what that leaves of x
]


@dataclass(eq=False)
class Value:
    """One operation and its result. Making one appends it to its program."""

    program: Program
    operation: Operation
    operands: tuple[Value, ...] = ()
    number: int = 0

    def __post_init__(self) -> None:
        self.program.values.append(self)

    def _with(self, operation: Operation, other: Value | int) -> Value:
        if isinstance(other, int):
            other = self.program.constant(other)
        return Value(self.program, operation, (self, other))

    def __add__(self, other: Value | int) -> Value:
        return self._with("add", other)

    def __sub__(self, other: Value | int) -> Value:
        return self._with("subtract", other)

    def __mul__(self, other: Value | int) -> Value:
        return self._with("multiply", other)

    def __lshift__(self, bits: int) -> Value:
        return Value(self.program, "shift_left", (self,), bits)

    def double_add(self, other: Value) -> Value:
        return self._with("double_add", other)

    def split(self, bits: int, *, signed: bool = True) -> tuple[Value, Value]:
        """Returns (low, high), where self = low + high * 2^bits."""
        low = Value(self.program, "low", (self,), bits)
        return low, Value(self.program, "high" if signed else "high_unsigned", (self,), bits)


@dataclass
class Program:
    """The C function `void name(element *out, parameters...)`, with its contract.

    A parameter with Bounds is an element, and one with an Interval is an integer. `out` may be the
    same element as any of them. It ends within `result`, and equal to `meaning` modulo `prime`.
    """

    name: str
    element: str
    prime: int
    parameters: dict[str, Bounds | Interval]
    result: Bounds
    meaning: Callable[..., object]
    values: list[Value] = field(default_factory=list)
    limb_bits: float = LIMB_BITS

    def __post_init__(self) -> None:
        self._constants: dict[int, Value] = {}
        self._arguments = {
            name: Value(self, "argument", number=position)
            for position, name in enumerate(["out", *self.parameters])
        }

    def position(self, index: int) -> int:
        """Of a limb's lowest bit. Limbs of 25.5 bits have 26 and 25 in turn."""
        return ceil(self.limb_bits * index)

    def constant(self, number: int) -> Value:
        if number not in self._constants:
            self._constants[number] = Value(self, "constant", number=number)
        return self._constants[number]

    def integer(self, name: str) -> Value:
        return self._arguments[name]

    def limbs(self, name: str) -> list[Value]:
        """Loads an element. Emitters put off each load until the limb is needed."""
        pointer = self._arguments[name]
        return [Value(self, "load", (pointer,), index) for index in range(len(self.result))]

    def store(self, index: int, limb: Value) -> None:
        Value(self, "store", (self._arguments["out"], limb), index)
