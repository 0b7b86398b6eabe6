"""The cipher benchmark's targets: what they count, what they check, and what they refuse."""

import shutil
from dataclasses import replace

import pytest
from tools.records.known_answers import computed

from sealmote.lab.bench.ciphers import build
from sealmote.lab.bench.ciphers.catalogue import LWCRYPTO, algorithms
from sealmote.lab.bench.ciphers.checks import CounterCheck
from sealmote.lab.bench.ciphers.known_answers import known_answer, known_answers
from sealmote.lab.bench.ciphers.measure import measure, measurements
from sealmote.lab.bench.ciphers.plan import Plan
from sealmote.lab.bench.ciphers.script import run_cases
from sealmote.lab.bench.targets import TARGETS
from sealmote.support.errors import UserError

LOOPS = {
    "atmega128": 200_005,
    "atmega2560": 200_006,
    "msp430": 198_405,
    "cortex-m3": 200_002,
    "lx106": 200_002,
    "rv32": 200_002,
}


def rows(target, workload, *names, **options):
    chosen = [algorithms()[name] for name in names]
    found = measurements(Plan([workload], chosen, **options), workload, TARGETS.get(target, target))
    return [row for _, its_rows in found for row in its_rows]


@pytest.mark.parametrize(("name", "length"), LOOPS.items())
def test_the_counter_gives_a_loop_its_known_length(name, length):
    target = TARGETS[name]
    xtea = algorithms()["xtea"]
    program = build.Program(build.Port(target), build.lwcrypto(), xtea, target.optimisation)
    check = CounterCheck(target)
    run_cases(target, program.path, [check])
    assert target.cost(check.ticks.number) == length


def test_a_counter_that_is_off_by_one_is_refused():
    with pytest.raises(UserError, match="counts 200,001 instructions in a loop of 200,002"):
        rows(replace(TARGETS["rv32"], measuring_cost=3), "panahi", "xtea")


@pytest.mark.parametrize("target", TARGETS)
def test_the_triathlon_counts_only_what_each_scenario_uses(target):
    first, second = rows(target, "triathlon", "xtea", optimisations=[TARGETS[target].optimisation])
    assert (first.phase, second.phase) == ("scenario-1", "scenario-2")
    assert 100 < second.code_bytes < first.code_bytes < 4000
    assert first.ram_bytes >= 128 + 16 + 8 + first.stack_bytes
    assert second.ram_bytes == 16 + 8 + second.stack_bytes
    if target != "host":  # 32 blocks against 2
        assert 12 < first.cost / second.cost < 20


@pytest.mark.parametrize("target", ["atmega128", "msp430"])
def test_pereira_times_each_kinds_phases(target):
    measured = rows(target, "pereira", "trivium", "blake2s", "ascon-aead128", payloads=[20])
    assert {len(row.samples) for row in measured} == {5}
    costs = {(row.algorithm.kind, row.phase, row.ad_bytes): row.cost for row in measured}
    assert costs["stream", "init", 0] > costs["stream", "encrypt", 0]
    assert costs["digest", "final", 0] > costs["digest", "update", 0]
    assert costs["aead", "encrypt", 20] > costs["aead", "encrypt", 0]


def test_sealcrypto_is_measured_where_it_runs():
    name = "sealcrypto-chacha20-poly1305"
    assert all(row.samples for row in rows("cortex-m3", "seal", name))
    assert {row.absent for row in rows("msp430", "seal", name)} == {
        "sealcrypto needs a 32-bit chip"
    }


def test_what_does_not_fit_has_no_figures():
    measured = rows("atmega128", "panahi", "xtea", payloads=[2048, 4000])
    measured += rows("atmega128", "prisec", "ascon-aead128")
    for row in measured:
        if row.payload_bytes == 2048:
            assert row.samples
            assert 2048 < row.ram_bytes < 4096
        else:
            assert row.absent == "does not fit in 4 KiB of RAM"
            assert (row.cost, row.code_bytes, row.ram_bytes) == (None, None, None)


@pytest.mark.parametrize("direction", ["encrypt", "decrypt"])
def test_a_cipher_that_is_broken_on_one_chip_is_refused_there(tmp_path, direction):
    library = shutil.copytree(LWCRYPTO, tmp_path / "lwcrypto")
    (library / "block" / "unfinished.c").write_text("this does not compile")
    source = library / "block" / "xtea.c"
    function = f"lw_xtea_{direction}"
    source.rename(source.with_suffix(".h"))
    source.write_text(
        f"#define {function} right\n"
        '#include "xtea.h"\n'
        f"#undef {function}\n"
        f"void {function}(const void *schedule, uint8_t *block) {{\n"
        "    right(schedule, block);\n"
        "    block[7] ^= sizeof(int) == 2;\n"
        "}\n"
    )
    assert all(row.samples for row in rows("rv32", "panahi", "xtea", lwcrypto=library))
    with pytest.raises(UserError, match=f"xtea on atmega128 .* wrong answer in .*{direction}"):
        rows("atmega128", "panahi", "xtea", lwcrypto=library)


def test_a_missing_toolchain_names_its_package(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(UserError, match="apt install gcc-avr avr-libc"):
        measure(Plan(["triathlon"], [algorithms()["xtea"]], targets=[TARGETS["atmega128"]]), print)


def test_every_algorithm_has_a_known_answer():
    assert list(known_answers()) == list(algorithms())


def test_the_computed_answers_are_the_host_builds():
    answers = computed()
    assert answers
    assert answers == {name: known_answer(name) for name in answers}
