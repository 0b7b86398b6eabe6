"""Groups of calls that differ only in their secrets, and so must look alike."""

from random import Random

from cryptography.hazmat.primitives.asymmetric import ec, mlkem, x25519
from cryptography.hazmat.primitives.ciphers.aead import AESGCM, ChaCha20Poly1305
from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat

from constant_time.probes import Call, Secret

P521_ORDER = int(
    "1" + "f" * 65 + "a51868783bf2f966b7fcc0148f709a5d03bb5c9b8899c47aebb6fb71e91386409", 16
)
X25519_ORDER = 2**252 + 27742317777372353535851937790883648493
P521_PEER = (
    ec.derive_private_key(3**300, ec.SECP521R1())
    .public_key()
    .public_bytes(Encoding.X962, PublicFormat.UncompressedPoint)
)
X25519_PEER = (
    x25519.X25519PrivateKey.from_private_bytes(bytes(range(32)))
    .public_key()
    .public_bytes(Encoding.Raw, PublicFormat.Raw)
)
NONCE = bytes(range(12))
IV = bytes(range(16))
AD = b"associated data, over a block"
AEADS = [(ChaCha20Poly1305, 32), (AESGCM, 16), (AESGCM, 24), (AESGCM, 32)]
# A message's length and its offset: empty, short, whole blocks, and ragged at either alignment.
SHAPES = [(0, 0), (5, 3), (128, 0), (211, 0), (211, 1)]
BAD_TAG = "error InvalidTag"


def secrets(*lengths):
    """Tuples of secrets: each a repeated byte, and then random."""
    for byte in b"\x00\xff\x80\x01":
        yield tuple(Secret([byte] * length) for length in lengths)
    for seed in range(8):
        yield tuple(map(Secret, map(Random(seed).randbytes, lengths)))


def flipped(data, index, mask):
    changed = bytearray(data)
    changed[index] ^= mask
    return bytes(changed)


def aead_groups(cipher, key_length, length):
    pairs = list(secrets(key_length, length))
    sealed = [(key, cipher(key).encrypt(NONCE, text, AD)) for key, text in pairs]
    forged = [
        (key, flipped(data, index, mask))
        for key, data in sealed[::4]
        for index, mask in [(0, 1), (-1, 0xFF), *((i - 16, 1 << i % 8) for i in range(16))]
    ]
    forged += [(key, data[:-16] + bytes(16)) for key, data in sealed]
    for label, direction, inputs, reply in [
        ("encrypt", "encrypt", pairs, "ok"),
        ("decrypt", "decrypt", sealed, "ok"),
        ("forged", "decrypt", forged, BAD_TAG),
    ]:
        name = f"{cipher.__name__}_{direction}"
        calls = [Call(name, (key, NONCE, Secret(data), AD), reply=reply) for key, data in inputs]
        yield f"{cipher.__name__}-{8 * key_length}-{label}", calls


def symmetric_groups(length):
    yield "sha256", [Call("sha256", message) for message in secrets(length)]
    for size in (32, 100):  # a key over a block is hashed first
        yield f"hmac-{size}", [Call("hmac_sha256", pair) for pair in secrets(size, length)]
    wanted = length.to_bytes(4, "big")
    yield "hkdf", [Call("hkdf_sha256", (*pair, AD, wanted)) for pair in secrets(32, 66)]
    for name, size in [("chacha20", 32), ("aes_ctr", 16), ("aes_ctr", 24), ("aes_ctr", 32)]:
        calls = [Call(name, (key, IV, text)) for key, text in secrets(size, length)]
        yield f"{name}-{8 * size}", calls
    for cipher, size in AEADS:
        yield from aead_groups(cipher, size, length)


def curve_groups():
    # Clamping leaves 5 * order - 1 as it is, and it is -1 in the group.
    numbers = [Random(0).getrandbits(256), 0, 2**256 - 1, 5 * X25519_ORDER - 1, 2**256 // 3]
    keys = [Secret(number.to_bytes(32, "little")) for number in numbers]
    yield "x25519_public", [[Call("x25519_public", (key,)) for key in keys]]
    calls = [Call("x25519", (key, X25519_PEER)) for key in keys]
    low_order = Call("x25519", (keys[0], bytes(32)), reply="error ValueError: peer")
    yield "x25519", [[*calls, low_order]]

    valid = [Random(0).randrange(1, P521_ORDER), 1, 2, 2**520 - 1, P521_ORDER - 1]
    replies = dict.fromkeys(valid, "ok") | dict.fromkeys([0, 2**528 - 1], "error ValueError: priv")
    for name, peer in [("p521_public", ()), ("p521", (P521_PEER,))]:
        calls = [
            Call(name, (Secret(number.to_bytes(66, "big")), *peer), reply=reply)
            for number, reply in replies.items()
        ]
        yield name, [calls]


def mlkem_groups():
    """The seed's first half gives the matrix, which is public and takes its own time."""
    seeds = [Secret(bytes(range(32)) + rest) for (rest,) in list(secrets(32))[:4]]
    public = mlkem.MLKEM768PrivateKey.from_seed_bytes(bytes(seeds[0])).public_key()
    sound = [public.encapsulate()[1] for _ in seeds]
    altered = [flipped(sound[0], 0, 1), flipped(sound[0], -1, 0x80), b"\xff" * 1088, bytes(1088)]
    pairs = zip(seeds * 2, map(Secret, sound + altered), strict=True)
    yield "MLKEM768_decapsulate", [[Call("MLKEM768_decapsulate", pair) for pair in pairs]]
    given = [(public.public_bytes_raw(), random) for (random,) in list(secrets(32))[:6]]
    yield "mlkem768_encapsulate", [[Call("mlkem768_encapsulate", pair) for pair in given]]


# Only the C lets the secret vector vary under one matrix.
MLKEM_NOISE = [Call("mlkem768_with_noise", (bytes(32), *each)) for each in secrets(32, 1088)][:6]


def all_groups():
    groups = dict(curve_groups()) | dict(mlkem_groups())
    for length, offset in SHAPES:
        for label, calls in symmetric_groups(length):
            groups.setdefault(label, []).append([call._replace(offset=offset) for call in calls])
    return groups


GROUPS = all_groups()
