"""The proof of the wide kernels refuses what would go wrong in their C."""

import pytest

from .curve_generator import program, proof, wide, wide_kernels


def too_many_terms(kernel, a):
    wide.total([a] * 32)


def wide_factor(kernel, a):
    return a * a * a


def wide_addition(kernel, a):
    return a * a + a


def column_overflow(kernel, a):
    wide.total([a * a] * 8).split(29)


def late_sum(kernel, a):
    square = a * a
    kernel.store(0, a)
    wide.total([square])


def wide_rough_factor(kernel, a):
    wide.rough_total([a * a], kernel.constant(0))


def rough_overflow(kernel, a):
    low, _ = a.split(27)
    wide.rough_total([low * a for _ in range(5)], kernel.constant(0))


def too_many_rough_terms(kernel, a):
    wide.rough_total([a << 0 for _ in range(17)], kernel.constant(0))


def reused_term(kernel, a):
    wide.rough_total([a << 0] * 2, kernel.constant(0))


def negative_carry(kernel, a):
    wide.rough_total([a << 0], kernel.constant(-1))


@pytest.mark.parametrize(
    ("body", "complaint"),
    [
        (too_many_terms, "over 31 terms"),
        (wide_factor, "a factor spans"),
        (wide_addition, "a 32-bit result spans"),
        (column_overflow, "a column spans"),
        (late_sum, "a sum follows a store"),
        (wide_rough_factor, "a factor spans"),
        (rough_overflow, "a column spans"),
        (too_many_rough_terms, "a carry spans"),
        (reused_term, "used twice"),
        (negative_carry, "a carry spans"),
    ],
)
def test_a_faulty_kernel_is_refused(body, complaint):
    bounds = [(0, 2**30)]
    kernel = program.Program("faulty", "single", 8191, {"a": bounds}, bounds, lambda a: a)
    body(kernel, *kernel.limbs("a"))
    with pytest.raises(proof.ProofError, match=complaint):
        proof.prove(kernel, wide.WideProof)


@pytest.mark.parametrize("kernel", wide_kernels.all_kernels(), ids=lambda kernel: kernel.name)
def test_a_kernel_is_proved_for_its_own_meaning_alone(kernel, monkeypatch):
    proof.prove(kernel, wide.WideProof)
    monkeypatch.setattr(kernel, "meaning", lambda *inputs: inputs[-1])
    with pytest.raises(proof.ProofError, match="wrong modulo the prime"):
        proof.prove(kernel, wide.WideProof)
