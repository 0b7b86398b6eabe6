"""Our compiled field code against Python's integers, with limbs at the bounds that are proved."""

import itertools
import struct

import pytest

from .curve_generator import kernels, wide_kernels
from .implementations import WIDE_CURVE_BUILDS


class Layout:
    """How a build holds its elements."""

    def __init__(self, source, limb_format):
        self.limb_format = limb_format
        self.kernels = {kernel.name.removeprefix("sc_"): kernel for kernel in source.all_kernels()}
        self.fields = {
            "f25519": (kernels.P25519, 32, source.TIGHT_25519, source.LOOSE_25519),
            "f521": (kernels.P521, 68, source.TIGHT_521, source.TIGHT_521),
        }
        self.positions = {  # of the limbs, by their number
            len(kernel.result): list(map(kernel.position, range(len(kernel.result))))
            for kernel in self.kernels.values()
        }

    def pack(self, limbs):
        return struct.pack(f"<{len(limbs)}{self.limb_format}", *limbs)

    def value(self, limbs):
        return sum(limb << at for limb, at in zip(limbs, self.positions[len(limbs)], strict=True))

    def limbs_of(self, number, count):
        starts = self.positions[count]
        lower = [number % (1 << end) >> start for start, end in itertools.pairwise(starts)]
        return [*lower, number >> starts[-1]]

    def unpack_within(self, data, bounds):
        limbs = struct.unpack(f"<{len(bounds)}{self.limb_format}", data)
        assert all(low <= x <= high for x, (low, high) in zip(limbs, bounds, strict=True)), limbs
        return self.value(limbs)


NARROW = Layout(kernels, "h")
WIDE = Layout(wide_kernels, "i")


@pytest.fixture
def layout(curve_build):
    return WIDE if curve_build.name in WIDE_CURVE_BUILDS else NARROW


def extremes(bounds):
    """An integer's ends, or elements with runs of limbs at each end, as Karatsuba splits them."""
    if not isinstance(bounds, list):
        return bounds
    runs = (1, 5, 10, len(bounds))
    return [
        [ends[(i // run + first) % 2] for i, ends in enumerate(bounds)]
        for run, first in itertools.product(runs, (0, 1))
    ]


def draw(bounds, rng):
    if isinstance(bounds, list):
        pick = rng.choice([rng.choice, lambda ends: rng.randint(*ends)])
        return [pick(ends) for ends in bounds]
    return rng.randint(*bounds)


@pytest.mark.parametrize("name", NARROW.kernels)
def test_kernel(curve_build, layout, rng, name):
    kernel = layout.kernels[name]
    parameters = kernel.parameters.values()
    cases = list(itertools.product(*map(extremes, parameters)))
    cases += [[draw(bounds, rng) for bounds in parameters] for _ in range(100)]
    for case in cases:
        elements = [layout.pack(item) for item in case if isinstance(item, list)]
        integers = [item for item in case if isinstance(item, int)]
        output = curve_build.call(name, elements[0], elements[-1], *integers)
        expected = kernel.meaning(*(layout.value(x) if isinstance(x, list) else x for x in case))
        assert (layout.unpack_within(output, kernel.result) - expected) % kernel.prime == 0, case


@pytest.mark.parametrize("field", NARROW.fields)
def test_reduction_gives_the_least_residue(curve_build, layout, rng, field):
    prime, size, _, bounds = layout.fields[field]
    near_multiples = [k * prime + d for k in (-1, 0, 1) for d in range(-20, 21)]
    cases = [layout.limbs_of(number, len(bounds)) for number in near_multiples]
    cases += extremes(bounds) + [draw(bounds, rng) for _ in range(100)]
    for limbs in cases:
        words = curve_build.call(f"{field}_to_words", layout.pack(limbs))
        assert words == (layout.value(limbs) % prime).to_bytes(size, "little"), limbs


@pytest.mark.parametrize("field", NARROW.fields)
def test_loading_gives_a_tight_element(curve_build, layout, field):
    prime, size, bounds, _ = layout.fields[field]
    bits = prime.bit_length()
    for number in 0, 2**bits - 1, *(1 << bit for bit in range(bits)):
        limbs = curve_build.call(f"{field}_from_words", number.to_bytes(size, "little"))
        assert layout.unpack_within(limbs, bounds) == number


@pytest.mark.parametrize("field", NARROW.fields)
def test_inversion(curve_build, layout, rng, field):
    prime, size, _, _ = layout.fields[field]
    powers = [1 << bit for bit in range(0, prime.bit_length(), 13)]
    numbers = [0, 2, prime // 2, prime // 2 + 1, *powers, *(prime - power for power in powers)]
    for number in numbers + [rng.randrange(prime) for _ in range(60)]:
        inverse = curve_build.call(f"{field}_invert", number.to_bytes(size, "little"))
        assert int.from_bytes(inverse, "little") == (number and pow(number, -1, prime))
