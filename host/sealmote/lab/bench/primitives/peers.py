"""The other libraries: mbedTLS and BearSSL, which are built here, and two that are recorded."""

import csv
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from .. import debian_source
from ..common import BY_DESIGN, Row
from ..targets import LX106, Target
from .measure import Build, measure, ours

_OPTIMISATIONS = ("-O2 -fno-schedule-insns", "-O2", "-Os")
_TABLES = "no: data-dependent table index"
_BRANCHES = "no: data-dependent branches"
_UNKNOWN = "unknown: not checked in this run"
_TRACED = "yes: equal branch and address traces (recorded)"


@dataclass(frozen=True)
class Variant:
    name: str
    jobs: tuple[str, ...]
    sources: str  # patterns of file names, less ".c"
    flags: str
    constant_time: str
    on_lx106: str  # what an earlier comparison of traces on that core found


@dataclass(frozen=True)
class Peer:
    name: str
    version: str
    tarball: str
    sha256: str
    header_folders: tuple[str, ...]
    variants: tuple[Variant, ...]


_CTR = ("aes128-ctr", "aes192-ctr", "aes256-ctr")
_GCM = ("aes128-gcm", "aes256-gcm", "aes128-gcm-keyed", "aes256-gcm-keyed")
_X25519, _P521 = ("x25519-shared", "x25519-keygen"), ("p521-shared", "p521-keygen")
_AEAD = ("chacha20-poly1305",)


def _bearssl_variants() -> Iterator[Variant]:
    yield Variant("chacha20_ct", ("chacha20",), "chacha20_ct", "", BY_DESIGN, _TRACED)
    yield Variant("sha2small", ("sha256",), "sha2small dec32be enc32be", "", BY_DESIGN, _TRACED)
    for aes, timing in (("aes_ct", (BY_DESIGN, _TRACED)), ("aes_big", (_TABLES, _TABLES))):
        files = f"{aes} {aes}_enc {aes}_ctr aes_common"
        yield Variant(aes, _CTR, files, f"-DAES=br_{aes}", *timing)
        for ghash in ("ghash_ctmul32", "ghash_ctmul"):
            untraced = (aes, ghash) == ("aes_ct", "ghash_ctmul")
            flags = f"-DAES=br_{aes} -DGHASH=br_{ghash}"
            on_lx106 = _UNKNOWN if untraced else timing[1]
            yield Variant(
                f"{aes}+{ghash}", _GCM, f"{files} gcm {ghash}", flags, timing[0], on_lx106
            )
    # Wide multiplies bring 64-bit additions, which GCC compiles to branches on the lx106.
    for poly, bits, traced in (
        ("poly1305_ctmul32", 15, _TRACED),
        ("poly1305_ctmul", 31, _BRANCHES),
    ):
        flags = f"-DPOLY1305=br_{poly}_run"
        yield Variant(poly, _AEAD, f"chacha20_ct {poly}", flags, BY_DESIGN, traced)
        files, flags = f"ccopy ec_c25519_m{bits}", f"-DX25519=br_ec_c25519_m{bits}"
        yield Variant(f"m{bits}", _X25519, files, flags, BY_DESIGN, traced)
        files = f"ccopy ec_prime_i{bits} ec_secp* i{bits}_* i32_div32"
        yield Variant(f"i{bits}", _P521, files, f"-DP521=br_ec_prime_i{bits}", BY_DESIGN, traced)


def _mbedtls_variants() -> Iterator[Variant]:
    def variant(name: str, jobs: tuple[str, ...], files: str, flags: str, traced: str) -> Variant:
        elsewhere = _TABLES if "aes" in files else _UNKNOWN
        return Variant(name, jobs, f"platform_util constant_time {files}", flags, elsewhere, traced)

    gcm, curves = "aes gcm block_cipher", "bignum bignum_core ecp ecp_curves"
    yield variant("default", ("chacha20",), "chacha20", "", _TRACED)
    yield variant("default", _AEAD, "chacha20 chachapoly poly1305", "", _BRANCHES)
    yield variant("default", ("sha256",), "sha256", "", _TRACED)
    yield variant("ROM tables", _CTR, "aes", "", _TABLES)
    yield variant("ROM tables+4-bit GHASH table", _GCM, gcm, "", _TABLES)
    yield variant("ROM tables+8-bit GHASH table", _GCM, gcm, "-DMBEDTLS_GCM_LARGE_TABLE", _TABLES)
    yield variant("default", _X25519, curves, "-DMBEDTLS_ECP_DP_CURVE25519_ENABLED", _BRANCHES)
    name, flags = "NIST_OPTIM window 4 fixed-point comb", "-DMBEDTLS_ECP_DP_SECP521R1_ENABLED"
    yield variant(name, _P521, curves, flags, _BRANCHES)


BEARSSL = Peer(
    "bearssl",
    "0.6",
    "bearssl_0.6+dfsg.1.orig.tar.xz",
    "102a625bd8f6155260867a50c508df8d8c3f796985dd744df1a68e5cd1a79004",
    ("inc", "src"),
    tuple(_bearssl_variants()),
)
MBEDTLS = Peer(
    "mbedtls",
    "3.6.6",
    "mbedtls_3.6.6.orig.tar.bz2",
    "8fb65fae8dcae5840f793c0a334860a411f884cc537ea290ce1c52bb64ca007a",
    ("include",),
    tuple(_mbedtls_variants()),
)


def measured(target: Target, peer: Peer, jobs: Sequence[str]) -> Iterator[Row]:
    """A row for each variant of each job, at the compiler setting that suits it best."""
    root = debian_source.fetch(peer.name, peer.tarball, peer.sha256, "--no-peers skips it")
    folders = [root / name for name in peer.header_folders]
    for variant in peer.variants:
        if not (wanted := [job for job in variant.jobs if job in jobs]):
            continue
        sources = [
            file
            for pattern in variant.sources.split()
            for folder in ("src/*", "library")
            for file in sorted(root.glob(f"{folder}/{pattern}.c"))
        ]
        constant_time = variant.on_lx106 if target is LX106 else variant.constant_time
        labels = peer.name, peer.version, variant.name, constant_time
        flag_sets = (f"{level} {variant.flags}".split() for level in _OPTIMISATIONS)
        runs = (measure(target, Build(*labels, sources, folders, f), wanted) for f in flag_sets)
        for rows in zip(*runs, strict=True):
            yield min(rows, key=lambda row: row[target.unit])


def recorded(jobs: Sequence[str]) -> Iterator[Row]:
    """Arduino Crypto (Rhys Weatherley) and Monocypher (Loup Vaillant) on the lx106."""
    with Path(__file__).with_name("recorded_lx106.csv").open() as file:
        for row in csv.DictReader(file):
            if row["job"] in jobs:
                yield {key: int(text) if text.isdigit() else text for key, text in row.items()}


def compared(target: Target, jobs: Sequence[str]) -> list[Row]:
    """For each job, our row and then the peers', the fastest first."""
    our_rows = ours(target, jobs)
    rows = [row for peer in (BEARSSL, MBEDTLS) for row in measured(target, peer, jobs)]
    rows += recorded(jobs) if target is LX106 else []
    rows.sort(key=lambda row: row[target.unit])
    return sorted(our_rows + rows, key=lambda row: jobs.index(row["job"]))
