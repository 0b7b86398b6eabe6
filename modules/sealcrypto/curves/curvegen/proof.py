"""Proves that a kernel keeps its contract for every input within its bounds.

Each value is tracked as an exact polynomial, whose variables are the inputs and the parts of
earlier splits. Additions and products are right modulo 2^32 whatever their size, so a value has to
fit only where it is split or stored. There, interval arithmetic bounds its polynomial.
"""

from __future__ import annotations

from dataclasses import dataclass

from .program import Interval, Program, Value


class ProofError(Exception):
    """A kernel can overflow, or computes the wrong thing."""


@dataclass
class Polynomial:
    terms: dict[tuple[int, ...], int]  # sorted variables -> coefficient

    def __add__(self, other: Polynomial) -> Polynomial:
        terms = dict(self.terms)
        for variables, coefficient in other.terms.items():
            terms[variables] = terms.get(variables, 0) + coefficient
            if not terms[variables]:
                del terms[variables]
        return Polynomial(terms)

    def __sub__(self, other: Polynomial) -> Polynomial:
        return self + other.times(-1)

    def __mul__(self, other: Polynomial) -> Polynomial:
        terms: dict[tuple[int, ...], int] = {}
        for left, a in self.terms.items():
            for right, b in other.terms.items():
                variables = tuple(sorted(left + right))
                terms[variables] = terms.get(variables, 0) + a * b
        return Polynomial(terms)

    def times(self, factor: int) -> Polynomial:
        return Polynomial({variables: c * factor for variables, c in self.terms.items()})


class Proof:
    storable: Interval = (-(2**15), 2**15 - 1)
    signed_register: Interval = (-(2**31), 2**31 - 1)
    unsigned_register: Interval = (0, 2**32 - 1)

    def __init__(self, program: Program) -> None:
        self.program = program
        self.ranges: list[Interval] = []  # of each variable
        self.known: dict[Value, Polynomial] = {}
        self.stored: dict[int, Polynomial] = {}
        self.lows: dict[tuple[Value, int], int] = {}  # (what was split, where) -> variable
        self.definitions: list[tuple[int, Polynomial]] = []  # low = whole - high * 2^bits
        self.inputs = [
            [self.variable(r) for r in (bounds if isinstance(bounds, list) else [bounds])]
            for bounds in program.parameters.values()
        ]

    def element(self, limbs: list[Polynomial]) -> Polynomial:
        position = self.program.position
        return sum((limb.times(1 << position(i)) for i, limb in enumerate(limbs)), Polynomial({}))

    def variable(self, interval: Interval) -> Polynomial:
        self.ranges.append(interval)
        return Polynomial({(len(self.ranges) - 1,): 1})

    def within(self, value: Value, limit: Interval, what: str) -> Interval:
        least = most = 0
        for variables, coefficient in self.known[value].terms.items():
            corners = [coefficient]
            for variable in variables:
                corners = [corner * end for corner in corners for end in self.ranges[variable]]
            least += min(corners)
            most += max(corners)
        if least < limit[0] or most > limit[1]:
            raise ProofError(f"{self.program.name}: {what} spans {least, most}, outside {limit}")
        return least, most

    def evaluate(self, value: Value) -> Polynomial:
        operands, number = value.operands, value.number
        terms = [self.known[operand] for operand in operands]
        match value.operation:
            case "argument":
                return self.element(self.inputs[number - 1]) if number else Polynomial({})
            case "constant":
                return Polynomial({(): number})
            case "load":
                return self.inputs[operands[0].number - 1][number]
            case "store":
                self.within(operands[1], self.storable, f"limb {number}")
                self.within(operands[1], self.program.result[number], f"limb {number}")
                self.stored[number] = terms[1]
                return terms[1]
            case "add":
                return terms[0] + terms[1]
            case "subtract":
                return terms[0] - terms[1]
            case "multiply":
                return terms[0] * terms[1]
            case "double_add":
                return terms[0].times(2) + terms[1]
            case "shift_left":
                return terms[0].times(1 << number)
            case "low":
                self.lows[operands[0], number] = len(self.ranges)
                return self.variable((0, (1 << number) - 1))
            case "high" | "high_unsigned":
                signed = value.operation == "high"
                register = self.signed_register if signed else self.unsigned_register
                least, most = self.within(operands[0], register, "a column")
                high = self.variable((least >> number, most >> number))
                low = self.lows[operands[0], number]
                self.definitions.append((low, terms[0] - high.times(1 << number)))
                return high
        raise ProofError(f"{self.program.name}: these registers have no {value.operation}")

    def check_meaning(self) -> None:
        program = self.program
        expected = program.meaning(*map(self.element, self.inputs))
        assert isinstance(expected, Polynomial)
        error = self.element([self.stored[i] for i in range(len(program.result))]) - expected
        for low, definition in reversed(self.definitions):
            error += definition.times(error.terms.pop((low,), 0))
        if any(coefficient % program.prime for coefficient in error.terms.values()):
            raise ProofError(f"{program.name}: the result is wrong modulo the prime")


def prove(program: Program, rules: type[Proof] = Proof) -> None:
    proof = rules(program)
    for value in program.values:
        if any(v.operation == "load" and v.number in proof.stored for v in value.operands):
            raise ProofError(f"{program.name}: reads a limb that `out` may have overwritten")
        proof.known[value] = proof.evaluate(value)
    proof.check_meaning()
