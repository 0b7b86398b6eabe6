"""`sealmote bench ciphers`, as its users run it."""

import csv

import pytest

from sealmote.cli.bench_ciphers import ciphers
from sealmote.support.errors import UserError
from support.commands import output, report

BASELINE_COLUMNS = (
    "job,library,version,variant,opt,instructions,code_bytes,const_bytes,stack_bytes,constant_time"
)
SAMPLE = ("--algorithm", "ascon*", "--algorithm", "sealcrypto-chacha20-poly1305")


def test_the_default_ranks_and_recommends():
    printed = output(None, "bench", "ciphers", *SAMPLE)
    assert "lx106: 128 bytes, in instructions" in printed
    assert "Nothing here ran on a chip" in printed
    assert "admin, 256 bits or more: sealcrypto-chacha20-poly1305 (" in printed
    assert "constant-time and in the sealed protocol" in printed


def test_json_and_csv_start_with_the_baselines_columns(tmp_path, home):
    rows = report(home, "bench", "ciphers", *SAMPLE, "--output", tmp_path)
    assert {row["library"] for row in rows} == {"lwcrypto", "sealcrypto"}
    assert all(",".join(row).startswith(BASELINE_COLUMNS) for row in rows)
    with (tmp_path / "results.csv").open() as file:
        written = [(int(row["instructions"]), row["cycles"]) for row in csv.DictReader(file)]
    assert written == [(row["instructions"], "") for row in rows]
    assert "Which cipher for my device?" in (tmp_path / "index.html").read_text()


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"target": ["z80"]}, "no target 'z80'; choose among atmega128"),
        ({"workload": ["x"]}, "no workload 'x'"),
        ({"level": ["root"]}, "no level 'root'"),
        ({"level": ["basic"], "workload": ["panahi"]}, "--workload seal"),
        ({"algorithm": ["ascon"]}, "try .*ascon-aead128"),
        ({"algorithm": ["xtea"]}, "take none of those algorithms"),
        *(({"weights": bad}, "--weights") for bad in ("1,1", "0,0,0", "nan,1,1", "-1,2,2", "")),
        ({"port": "x", "target": ["host"]}, "leave out --target"),
        ({"meter": "ct3"}, "name the board with --port"),
    ],
)
def test_a_bad_option_is_named(options, cause):
    with pytest.raises(UserError, match=cause):
        ciphers(**options)
