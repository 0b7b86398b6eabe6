import itertools

from . import oracle
from .curve_generator import kernels, tables
from .oracle import check

P, B, N = kernels.P521, tables.P521_B, tables.P521_ORDER
BAD_POINT = "ValueError: peer is not a valid point"
BAD_SCALAR = "ValueError: private is out of range"

# The bits of a scalar that choose the last entry that key generation adds.
LAST_TEETH = [2 << tooth * tables.P521_SPACING for tooth in range(tables.TEETH)]


def encode(number):
    return number.to_bytes(66)


def point(x, y):
    return b"\x04" + encode(x) + encode(y)


def first_point_from(x, step=1):
    while True:
        square = (x**3 - 3 * x + B) % P
        y = pow(square, (P + 1) // 4, P)
        if y * y % P == square:
            return x, y
        x += step


PEER = oracle.p521_public(encode(N // 3))
PRIVATE = encode(N // 7)


def test_random_keys(library, rng):
    for offset in range(4):
        private, other = (encode(rng.randrange(1, N)) for _ in range(2))
        check(library, "p521_public", private, offset=offset)
        check(library, "p521", private, oracle.p521_public(other), offset=offset)


def test_extreme_scalars(library):
    for k in 1, 2, 3, N // 2, N // 2 + 1, 2**520 - 1, 2**520, 2**520 + 1, 2**520 // 3, N - 1:
        check(library, "p521_public", encode(k))
        check(library, "p521", encode(k), PEER)


def test_scalars_nearest_to_a_doubling_in_the_last_window(library):
    """A last digit d would double for the key n + 2d. See docs/internals/curves.md."""
    for k in *range(N - 30, N, 2), 14, 18:  # an even key k is worked as n - k
        check(library, "p521", encode(k), PEER)


def test_scalars_nearest_to_a_doubling_in_the_last_comb(library):
    """Keys that differ from n only in the last digit, so the last sum starts as it would for n."""
    flips = [sum(teeth) for teeth in itertools.product(*((0, tooth) for tooth in LAST_TEETH))]
    valid = [N ^ flip for flip in flips if N ^ flip < N]
    assert valid
    for k in valid:
        check(library, "p521_public", encode(k))
        check(library, "p521_public", encode(N - k))
    assert library.refusal("p521_public", encode(N ^ sum(LAST_TEETH))) == BAD_SCALAR  # doubles


def test_scalars_out_of_range_are_refused(library):
    for k in 0, N, N + 1, N + 14, 2**521 - 1, 2**521 + 1, 2**528 - 1:  # n + 14 would double
        assert library.refusal("p521_public", encode(k)) == BAD_SCALAR, k
        assert library.refusal("p521", encode(k), PEER) == BAD_SCALAR, k


def test_peers_with_extreme_coordinates(library):
    alternate_limbs = sum(0x1FFF << 26 * i for i in range(20))
    starts = [(0, 1), (P - 1, -1), (2**520, 1), (2**520 - 1, -1), (alternate_limbs, 1)]
    for index, (x, y) in enumerate(itertools.starmap(first_point_from, starts)):
        check(library, "p521", PRIVATE, point(x, P - y if index % 2 else y))


def test_a_secret_of_zero_is_valid(library):
    """The curve has a point with x = 0, and unlike X25519's it has full order."""
    peer = point(*first_point_from(0))
    assert library.call("p521", encode(1), peer) == bytes(66)


def test_points_off_the_curve_are_refused(library, rng):
    x, y = tables.P521_BASE
    peers = [point(0, 0), point(x, 0), point(0, y), point(y, x), point(x, y + 1), bytes(133)]
    peers += [point(x ^ 1 << bit, y) for bit in range(0, 528, 31)]
    peers += [point(x, y ^ 1 << bit) for bit in range(0, 528, 31)]
    peers += [point(rng.randrange(P), rng.randrange(P)) for _ in range(8)]
    for peer in peers:
        assert library.refusal("p521", PRIVATE, peer) == BAD_POINT, peer.hex()


def test_other_encodings_of_a_valid_point_are_refused(library):
    x, y = first_point_from(0)
    peers = [point(x + P, y), point(x + 2 * P, y), point(x, y + P), point(x + 2**521, y)]
    peers += [bytes([prefix]) + point(x, y)[1:] for prefix in (0, 2, 3, 5, 6, 7, 0x84)]
    for peer in peers:
        assert library.refusal("p521", PRIVATE, peer) == BAD_POINT, peer.hex()


def test_a_bad_key_is_reported_before_a_bad_peer(library):
    assert library.refusal("p521", encode(0), point(1, 1)) == BAD_SCALAR
    assert library.refusal("p521", encode(N), bytes(133)) == BAD_SCALAR
