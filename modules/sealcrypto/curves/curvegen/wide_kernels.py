"""The arithmetic of both fields in 32-bit limbs, for cores with a wide multiply."""

from collections.abc import Callable, Iterable
from operator import add, mul, sub

from .kernels import FACTOR_521, FACTOR_25519, P521, P25519
from .program import Bounds, Interval, Program, Value
from .wide import ROUGH_BITS, rough_total, total

Limbs = list[Value]
Columns = list[list[Value]]  # the terms of each

# 10 limbs, of 26 and 25 bits in turn. The final carry comes to rest in limb 1.
LIMB_BITS_25519 = 25.5
_EVEN, _ODD = 2**26 - 1, 2**25 - 1
TIGHT_25519: Bounds = [(0, _EVEN), (-(2**9), _ODD + 2**9), *[(0, _EVEN), (0, _ODD)] * 4]
LOOSE_25519: Bounds = [(-_EVEN - 18, _EVEN + 18), (-_ODD - 2**10, _ODD + 2**10)]
LOOSE_25519 += [(-_EVEN, _EVEN), (-_ODD, _ODD)] * 4
_COLUMNS_AT_ONCE = 5  # their sums and factors fill RISC-V's registers

# 18 limbs, of which the last has 28 bits. A column needs all 64 bits, so no limb may be negative.
LIMB_BITS_521 = 29
MASK = (1 << LIMB_BITS_521) - 1
TIGHT_521: Bounds = [(0, MASK), (0, MASK + 128), *[(0, MASK)] * 15, (0, 2**28 - 1)]


def _product_521(program: Program) -> Columns:
    """Column 18 weighs 2^522 = 2, so a term that lies there is doubled and goes to the first."""
    a = program.limbs("a")
    squaring = "b" not in program.parameters
    b = a if squaring else program.limbs("b")
    doubled: dict[Value, Value] = {}

    def twice(limb: Value) -> Value:
        if limb not in doubled:
            doubled[limb] = limb + limb
        return doubled[limb]

    size = len(a)
    columns: Columns = [[] for _ in range(size)]
    for i in range(size):
        for j in range(i if squaring else 0, size):
            left = twice(a[i]) if squaring and i != j else a[i]
            right = twice(b[j]) if i + j >= size else b[j]
            columns[(i + j) % size].append(left * right)
    return columns


def _carry(columns: Columns, top_bits: int, *, signed: bool) -> tuple[Limbs, Value]:
    """Returns a limb for each column, and what overflows the last."""
    limbs: Limbs = []
    carry: list[Value] = []
    for terms in columns:
        bits = top_bits if terms is columns[-1] else LIMB_BITS_521
        limb, *carry = total(carry + terms).split(bits, signed=signed)
        limbs.append(limb)
    return limbs, carry[0]


def _store(program: Program, limbs: Limbs) -> None:
    for index, limb in enumerate(limbs):
        program.store(index, limb)


def _tighten_25519(program: Program, columns: Iterable[list[Value]]) -> None:
    limbs: Limbs = []
    carry, high, gap = program.constant(0), None, 0
    for index, terms in enumerate(columns):
        rest, high = rough_total([*terms, high << gap] if high else terms, carry)
        bits = program.position(index + 1) - program.position(index)
        limb, carry = rest.split(bits, signed=False)
        limbs.append(limb)
        gap = ROUGH_BITS - bits
    assert high is not None
    low, high = (high * (1 << gap) + carry).split(26)
    first, carry = (limbs[0] + low * 19).split(26)
    _store(program, [first, limbs[1] + carry + high * 19, *limbs[2:]])


def _multiply_25519(program: Program) -> None:
    a = program.limbs("a")
    squaring = "b" not in program.parameters
    b = a if squaring else program.limbs("b")

    def product(i: int, j: int) -> Value:
        """Two odd limbs land a bit above their column, and column 10 weighs 2^255 = 19."""
        left, right = 1 + i * j % 2, 19 if i + j >= 10 else 1
        if squaring and i != j:
            if i == 0:  # twice limb 0 is too large for a first factor
                return a[j] * 2 * a[0]
            left, right = 2, left * right
        return (a[i] * left) * (b[j] * right)

    def columns() -> Iterable[list[Value]]:
        for first in range(0, 10, _COLUMNS_AT_ONCE):
            block: dict[int, list[Value]] = {first + k: [] for k in range(_COLUMNS_AT_ONCE)}
            for i in range(10):
                for k, terms in block.items():
                    if not squaring or i <= (k - i) % 10:
                        terms.append(product(i, (k - i) % 10))
            yield from block.values()

    _tighten_25519(program, columns())


def _add_25519(program: Program) -> None:
    # Taking p off centres the sum on zero, which makes it as small as a difference.
    for index, (a, b) in enumerate(zip(program.limbs("a"), program.limbs("b"), strict=True)):
        part = P25519 % (1 << program.position(index + 1)) >> program.position(index)
        program.store(index, a + b - part)


def _subtract_25519(program: Program) -> None:
    for index, (a, b) in enumerate(zip(program.limbs("a"), program.limbs("b"), strict=True)):
        program.store(index, a - b)


def _add_scaled_25519(program: Program) -> None:
    pairs = zip(program.limbs("a"), program.limbs("b"), strict=True)
    _tighten_25519(program, ([a << 0, program.integer("k") * b] for a, b in pairs))


def _tighten_521(program: Program, columns: Columns, *, signed: bool) -> None:
    limbs, overflow = _carry(columns, 28, signed=signed)
    first, carry = total([limbs[0], overflow]).split(LIMB_BITS_521)
    _store(program, [first, limbs[1] + carry, *limbs[2:]])


def _multiply_521(program: Program) -> None:
    _tighten_521(program, _product_521(program), signed=False)


def _combine_521(program: Program) -> None:
    pairs = zip(program.limbs("a"), program.limbs("b"), strict=True)
    columns = [[a * program.integer("j"), b * program.integer("k")] for a, b in pairs]
    # Adding 32p = 2^526 - 32 keeps the total positive, and so the overflow too.
    columns[0].append(program.constant(-32))
    columns[-1].append(program.constant(32 << 28))
    _tighten_521(program, columns, signed=True)


def all_kernels() -> list[Program]:
    programs = []

    def kernel(
        name: str,
        body: Callable[[Program], None],
        meaning: Callable[..., object],
        result: Bounds,
        **parameters: Bounds | Interval,
    ) -> None:
        element, prime = ("sc_f521", P521) if result is TIGHT_521 else ("sc_f25519", P25519)
        name = f"{element}_{name}"
        bits = LIMB_BITS_521 if result is TIGHT_521 else LIMB_BITS_25519
        programs.append(Program(name, element, prime, parameters, result, meaning, limb_bits=bits))
        body(programs[-1])

    tight, loose, k = TIGHT_25519, LOOSE_25519, FACTOR_25519
    kernel("multiply", _multiply_25519, mul, tight, a=loose, b=loose)
    kernel("square", _multiply_25519, lambda a: a * a, tight, a=loose)
    kernel("add", _add_25519, add, loose, a=tight, b=tight)
    kernel("subtract", _subtract_25519, sub, loose, a=tight, b=tight)
    kernel("add_scaled", _add_scaled_25519, lambda a, k, b: a + k * b, tight, a=loose, k=k, b=loose)

    tight, k = TIGHT_521, FACTOR_521
    kernel("multiply", _multiply_521, mul, tight, a=tight, b=tight)
    kernel("square", _multiply_521, lambda a: a * a, tight, a=tight)
    kernel(
        "combine", _combine_521, lambda j, a, k, b: j * a + k * b, tight, j=k, a=tight, k=k, b=tight
    )
    return programs
