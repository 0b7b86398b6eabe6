"""The curves' constants, and their comb tables in the layout that comb.h describes."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from .kernels import P521, P25519

TEETH = 5
X25519_COMBS, X25519_SPACING = 5, 10
P521_COMBS, P521_SPACING = 4, 26

Point = tuple[int, int]

# edwards25519, from RFC 7748, section 4.1.
EDWARDS_D = -121665 * pow(121666, -1, P25519) % P25519
EDWARDS_ORDER = 2**252 + 0x14DEF9DEA2F79CD65812631A5CF5D3ED
EDWARDS_BASE = (
    15112221349535400772501151409588531511454012693041857206046113283949847762202,
    46316835694926478169428394003475163141307993866256225615783033603165251855960,
)

# P-521, from FIPS 186-4, appendix D.1.2.5.
P521_ORDER = 2**521 - 2**260 + 0xA51868783BF2F966B7FCC0148F709A5D03BB5C9B8899C47AEBB6FB71E91386409
P521_B = int(
    "051953eb9618e1c9a1f929a21a0b68540eea2da725b99b315f3b8b489918ef109e"
    "156193951ec7e937b1652c0bd3bb1bf073573df883d2c34f1ef451fd46b503f00",
    16,
)
P521_BASE = (
    int(
        "0c6858e06b70404e9cd9e3ecb662395b4429c648139053fb521f828af606b4d3db"
        "aa14b5e77efe75928fe1dc127a2ffa8de3348b3c1856a429bf97e7e31c2e5bd66",
        16,
    ),
    int(
        "11839296a789a3bc0045c8a5fb42c7d1bd998f54449579b446817afbd17273e662"
        "c97ee72995ef42640c550b9013fad0761353c7086a272c24088be94769fd16650",
        16,
    ),
)


def _add_edwards(a: Point, b: Point) -> Point:
    (x1, y1), (x2, y2), p = a, b, P25519
    t = EDWARDS_D * x1 * x2 * y1 * y2 % p
    return (x1 * y2 + y1 * x2) * pow(1 + t, -1, p) % p, (y1 * y2 + x1 * x2) * pow(1 - t, -1, p) % p


def _add_p521(a: Point, b: Point) -> Point:
    (x1, y1), (x2, y2), p = a, b, P521
    rise, run = (3 * x1 * x1 - 3, 2 * y1) if a == b else (y2 - y1, x2 - x1)
    slope = rise * pow(run, -1, p)
    x3 = (slope * slope - x1 - x2) % p
    return x3, (slope * (x1 - x3) - y1) % p


@dataclass
class _Group:
    add: Callable[[Point, Point], Point]
    negate: Callable[[Point], Point]

    def doublings(self, point: Point, count: int) -> list[Point]:
        points = [point]
        for _ in range(count):
            points.append(self.add(points[-1], points[-1]))
        return points

    def total(self, points: Iterable[Point]) -> Point:
        result, *rest = points
        for point in rest:
            result = self.add(result, point)
        return result

    def combs(self, powers: list[Point], count: int, spacing: int) -> list[Point]:
        """`powers[i]` is the point that bit i of the scalar adds or takes away."""
        entries = []
        for comb in range(count):
            *lower, top = powers[comb * TEETH * spacing :: spacing][:TEETH]
            sums = [top]
            for tooth in lower:
                sums = [self.add(s, term) for term in (self.negate(tooth), tooth) for s in sums]
            entries += sums
        return entries


def _array(name: str, numbers: Iterable[int], words_each: int) -> str:
    rows = (
        "    " + " ".join(f"{number >> 32 * i & 0xFFFFFFFF:#010x}," for i in range(words_each))
        for number in numbers
    )
    return "\n".join([f"static const uint32_t {name}[] = {{", *rows, "};\n"])


def x25519() -> str:
    p = P25519
    group = _Group(_add_edwards, lambda point: (-point[0] % p, point[1]))
    bits = X25519_COMBS * TEETH * X25519_SPACING
    powers = group.doublings(EDWARDS_BASE, EDWARDS_ORDER.bit_length())
    # A clamped key is 8b + top, where b has that many bits and the top is one of two numbers. The
    # combs sum (2b - (2^bits - 1)) * 4B, and the start makes up the rest.
    starts: list[int] = []
    for top in (2**254, 2**254 + 2**253):
        start = (
            (top + 4 * (2**bits - 1)) * pow(2, 1 - X25519_SPACING, EDWARDS_ORDER) % EDWARDS_ORDER
        )
        x, y = group.total(power for i, power in enumerate(powers) if start >> i & 1)
        starts += x, y, x * y % p
    half = pow(2, -1, p)
    entries = [
        coordinate % p
        for x, y in group.combs(powers[2:], X25519_COMBS, X25519_SPACING)
        for coordinate in ((y + x) * half, (y - x) * half, EDWARDS_D * x * y)
    ]
    return (
        f"#define COMBS {X25519_COMBS}\n#define COMB_SPACING {X25519_SPACING}\n"
        + _array("comb_starts", starts, 8)
        + _array("comb_entries", entries, 8)
    )


def p521() -> str:
    # No addition meets equal points while these hold: see "Exceptional cases" in
    # docs/internals/curves.md.
    if P521_ORDER % 32 > 16 or P521_ORDER >> (TEETH - 1) * P521_SPACING + 1 & 1:
        raise ValueError("some scalar would make the last addition of P-521 a doubling")
    group = _Group(_add_p521, lambda point: (point[0], -point[1] % P521))
    powers = group.doublings(P521_BASE, 520)
    entries = [
        coordinate
        for point in group.combs(powers, P521_COMBS, P521_SPACING)
        for coordinate in point
    ]
    return (
        f"#define COMBS {P521_COMBS}\n#define COMB_SPACING {P521_SPACING}\n"
        + _array("group_order", [P521_ORDER], 17)
        + _array("curve_b", [P521_B], 17)
        + _array("comb_start", powers[520 - (P521_SPACING - 1)], 17)
        + _array("comb_entries", entries, 17)
    )
