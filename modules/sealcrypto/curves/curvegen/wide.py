"""Kernels for cores with a wide multiply: what their operations mean, the proof, and the C.

Values have 64 bits. A product takes 32-bit factors, and an addition or a subtraction gives a 32-bit
result. The only 64-bit additions are the two sums, which field_32bit.h does without a carry flag.
"""

from collections.abc import Iterable
from functools import reduce
from operator import add

from .program import Program, Value
from .proof import Polynomial, Proof, ProofError

_WORD = (-(2**31), 2**31 - 1)
_MOST_TERMS = 31  # see sc_sum in field_32bit.h
ROUGH_BITS = 28  # see sc_rough_sum there
_ROUGH_FACTOR = (-(2 ** (ROUGH_BITS - 1)), 2 ** (ROUGH_BITS - 1) - 1)

_EXPRESSIONS = {
    "add": "(uint64_t)(int32_t)((uint32_t){0} + (uint32_t){1})",
    "subtract": "(uint64_t)(int32_t)((uint32_t){0} - (uint32_t){1})",
    "low": "{0} & ((1u << {number}) - 1)",
    "high": "(uint64_t)((int64_t){0} >> {number})",
    "high_unsigned": "{0} >> {number}",
    "rough_high": "(uint64_t)(int32_t){0}.high",
    "rest": "sc_rough_sum_rest(&{0})",
}


def total(terms: Iterable[Value]) -> Value:
    operands = tuple(terms)
    return Value(operands[0].program, "sum", operands)


def rough_total(terms: Iterable[Value], carry: Value) -> tuple[Value, Value]:
    """Returns (rest, high), where terms + carry = rest + high * 2^28, and the rest has 32 bits.

    A term is a product or a left shift. Each is added where it was made, so a kernel can work on
    several sums at once.
    """
    program = carry.program
    column = Value(program, "rough_sum", (carry, *terms))
    rest = Value(program, "rest", (column,), ROUGH_BITS)
    return rest, Value(program, "rough_high", (column,), ROUGH_BITS)


class WideProof(Proof):
    storable = _WORD
    signed_register = (-(2**63), 2**63 - 1)
    unsigned_register = (0, 2**64 - 1)

    def evaluate(self, value: Value) -> Polynomial:
        if value.operation in ("sum", "rough_sum"):
            if len(value.operands) > _MOST_TERMS:
                raise ProofError(f"{self.program.name}: a sum has over {_MOST_TERMS} terms")
            if self.stored:  # the C loads a product's factors only here
                raise ProofError(f"{self.program.name}: a sum follows a store")
            return reduce(add, (self.known[term] for term in value.operands))
        if value.operation == "rest":
            return self.rest(value.operands[0])
        if value.operation == "rough_high":
            return self.rough_high(value.operands[0])
        self.known[value] = super().evaluate(value)
        if value.operation == "multiply":
            for factor in value.operands:
                self.within(factor, _WORD, "a factor")
        elif value.operation in ("add", "subtract"):
            self.within(value, _WORD, "a 32-bit result")
        return self.known[value]

    def rest(self, column: Value) -> Polynomial:
        carry, *terms = column.operands
        operands = [operand for value in self.program.values for operand in value.operands]
        for term in terms:
            if operands.count(term) > 1:  # the C adds it once, where it is made
                raise ProofError(f"{self.program.name}: a rough sum's term is used twice")
            fits = _ROUGH_FACTOR if term.operation == "multiply" else _WORD
            self.within(term.operands[0], fits, "a factor")
        room = 2**32 - (len(terms) << ROUGH_BITS)
        least, most = self.within(carry, (0, room), "a carry")
        self.lows[column, ROUGH_BITS] = len(self.ranges)
        return self.variable((least, most + (len(terms) << ROUGH_BITS) - 1))

    def rough_high(self, column: Value) -> Polynomial:
        rest = self.lows[column, ROUGH_BITS]
        most_rest = self.ranges[rest][1]
        limit = ((_WORD[0] << ROUGH_BITS) + most_rest, _WORD[1] << ROUGH_BITS)
        least, most = self.within(column, limit, "a column")
        high = self.variable((least - most_rest >> ROUGH_BITS, most >> ROUGH_BITS))
        self.definitions.append((rest, self.known[column] - high.times(1 << ROUGH_BITS)))
        return high


def function(program: Program) -> str:
    parameters = ["out", *program.parameters]
    declarations = [f"{program.element} *out"] + [
        f"const {program.element} *{name}" if isinstance(bounds, list) else f"int32_t {name}"
        for name, bounds in program.parameters.items()
    ]
    lines = [f"void {program.name}({', '.join(declarations)}) {{"]
    names: dict[Value, str] = {}

    def name(value: Value, *, is_factor: bool = False) -> str:
        """Loads and products are written where they are used, so that they hold no register."""
        match value.operation:
            case "constant":
                return f"(uint64_t){value.number}"
            case "argument":
                return f"(uint64_t){parameters[value.number]}"
            case "load":
                return f"(uint64_t){parameters[value.operands[0].number]}->limb[{value.number}]"
            case "multiply" if value.operands[1].operation == "constant" and is_factor:
                return "(uint32_t){} * (uint32_t){}".format(*map(name, value.operands))
            case "multiply":
                return "sc_product({}, {})".format(*map(name, value.operands))
        return names[value]

    column_of = {
        term: value
        for value in program.values
        if value.operation == "rough_sum"
        for term in value.operands[1:]
    }
    for value in program.values:
        if column := column_of.get(value):
            if column not in names:
                names[column] = f"v{len(names)}"
                lines.append(f"    sc_rough_sum {names[column]} = {{0, 0}};")
            parts = [f"&{names[column]}", *(name(part, is_factor=True) for part in value.operands)]
            if value.operation == "shift_left":
                parts.append(str(value.number))
            lines.append(f"    sc_rough_sum_{value.operation}({', '.join(parts)});")
            continue
        if value.operation == "rough_sum":
            lines.append(f"    {names[value]}.low += (uint32_t){name(value.operands[0])};")
            continue
        if value.operation in ("constant", "argument", "load", "multiply"):
            continue
        operands = list(map(name, value.operands))
        if value.operation == "store":
            lines.append(f"    out->limb[{value.number}] = (int32_t){operands[1]};")
            continue
        names[value] = new = f"v{len(names)}"
        if value.operation == "sum":
            lines.append(f"    sc_sum {new}_sum = sc_sum_start({operands[0]});")
            lines += [f"    sc_sum_add(&{new}_sum, {term});" for term in operands[1:]]
            expression = f"sc_sum_total(&{new}_sum)"
        else:
            expression = _EXPRESSIONS[value.operation].format(*operands, number=value.number)
        lines.append(f"    uint64_t {new} = {expression};")
    return "\n".join([*lines, "}\n"])
