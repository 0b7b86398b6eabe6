"""The other libraries: mbedTLS and BearSSL, which are built here, and two that are recorded.

variants.csv has each way to build them. Its `sources` are patterns of file names, less ".c". Its
`on_lx106` is what an earlier comparison of traces found on that core, where GCC compiles the
64-bit additions that wide multiplies bring to branches.
"""

import csv
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from .. import debian_source
from ..common import Row
from ..targets import LX106, Target
from .measure import Build, measure, ours

_OPTIMISATIONS = ("-O2 -fno-schedule-insns", "-O2", "-Os")


@dataclass(frozen=True)
class Peer:
    name: str
    version: str
    tarball: str
    sha256: str
    header_folders: tuple[str, ...]


BEARSSL = Peer(
    "bearssl",
    "0.6",
    "bearssl_0.6+dfsg.1.orig.tar.xz",
    "102a625bd8f6155260867a50c508df8d8c3f796985dd744df1a68e5cd1a79004",
    ("inc", "src"),
)
MBEDTLS = Peer(
    "mbedtls",
    "3.6.6",
    "mbedtls_3.6.6.orig.tar.bz2",
    "8fb65fae8dcae5840f793c0a334860a411f884cc537ea290ce1c52bb64ca007a",
    ("include",),
)


def _table(name: str) -> Iterator[dict[str, str]]:
    return csv.DictReader(Path(__file__).with_name(name).read_text().splitlines())


def measured(
    target: Target, peer: Peer, jobs: Sequence[str], mhz: int | None = None
) -> Iterator[Row]:
    """A row for each variant of each job, at the compiler setting that suits it best."""
    root = debian_source.fetch(peer.name, peer.tarball, peer.sha256, "--no-peers skips it")
    folders = [root / name for name in peer.header_folders]
    for variant in _table("variants.csv"):
        wanted = [job for job in variant["jobs"].split() if job in jobs]
        if variant["library"] != peer.name or not wanted:
            continue
        sources = [
            file
            for pattern in variant["sources"].split()
            for folder in ("src/*", "library")
            for file in sorted(root.glob(f"{folder}/{pattern}.c"))
        ]
        constant_time = variant["on_lx106" if target is LX106 else "constant_time"]
        labels = peer.name, peer.version, variant["name"], constant_time
        flag_sets = (f"{level} {variant['flags']}".split() for level in _OPTIMISATIONS)
        runs = (
            measure(target, Build(*labels, sources, folders, f), wanted, mhz) for f in flag_sets
        )
        for rows in zip(*runs, strict=True):
            yield min(rows, key=lambda row: row[target.unit])


def recorded(jobs: Sequence[str]) -> Iterator[Row]:
    """Arduino Crypto (Rhys Weatherley), Monocypher (Loup Vaillant) and mlkem-native."""
    for row in _table("recorded_lx106.csv"):
        if row["job"] in jobs:
            yield {key: int(text) if text.isdigit() else text or None for key, text in row.items()}


def compared(target: Target, jobs: Sequence[str], mhz: int | None = None) -> list[Row]:
    """For each job, our row and then the peers', the fastest first."""
    our_rows = ours(target, jobs, mhz)
    rows = [row for peer in (BEARSSL, MBEDTLS) for row in measured(target, peer, jobs, mhz)]
    rows += recorded(jobs) if target is LX106 else []
    rows.sort(key=lambda row: row[target.unit])
    return sorted(our_rows + rows, key=lambda row: jobs.index(row["job"]))
