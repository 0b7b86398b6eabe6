"""The model's formula, on programs whose instructions can be counted by hand."""

import subprocess

import pytest

from sealmote.lab.bench import cycle_model
from sealmote.lab.bench.supply import Supply
from sealmote.lab.bench.targets import LX106, PORTS
from sealmote.support.errors import UserError
from support.commands import report

FRAME = """
    .section .rodata
    .balign 32
table: .space 64
    .text
    .align 4
address: .word table
    .global main
main:
    mov a15, a0
    l32r a14, address
    call0 job
    movi a2, 0
    jx a15
    .balign 32
job:
"""
# Each reads a3, which was just loaded.
USES = [
    "add.n a4, a3, a5",
    " add a4, a5, a3",
    " addi a4, a3, 100",
    " addi.n a4, a3, 1",
    " mov.n a4, a3",
    " s32i.n a3, a1, 0",
    " s8i a3, a1, 0",
    " and a4, a5, a3",
    " slli a4, a3, 20",
    " srai a4, a3, 20",
    " srli a4, a3, 2",
    " extui a4, a3, 20, 4",
    " neg a4, a3",
    " ssl a3",
    " sll a4, a3",
    " srl a4, a3",
    " sra a4, a3",
    " src a4, a3, a5",
    " nsau a4, a3",
    " moveqz a4, a5, a3",
    " addx4 a4, a3, a5",
    " wsr a3, sar",
]
# None does, though each has a 3 in a field where others name a register.
NO_USES = [
    "movi a3, 800",
    " movi.n a3, 3",
    " addi a3, a4, 3",
    " srli a4, a5, 3",
    " slli a3, a4, 29",
    " ssai 3",
    " extui a4, a5, 3, 4",
    " mov.n a3, a4",
    " l8ui a3, a1, 3",
    " rsr a3, sar",
    " addi.n a4, a5, 3",
]


@pytest.fixture
def built(tmp_path):
    def build(body):
        source, program = tmp_path / "job.S", tmp_path / "job.elf"
        source.write_text(f"{FRAME} .begin no-transform\n{body}\n ret\n .end no-transform\n")
        command = [*LX106.compiler, source, PORTS / "lx106.S", *LX106.link_flags, "-o", program]
        subprocess.run(command, check=True)
        return program

    return build


@pytest.mark.parametrize(
    ("body", "instructions", "jumps", "load_uses", "multiplies"),
    [
        ("movi a2, 1000\n1: addi a2, a2, -1\n bnez a2, 1b", 2001, 999, 0, 0),
        ("j 1f\n1: movi a2, 0\n bnez a2, 1b\n beqz a2, 2f\n nop\n2:", 4, 2, 0, 0),
        ("mull a2, a3, a4\n mul16u a2, a3, a4\n mul16s a2, a3, a4", 3, 0, 0, 3),
        ("".join(f"l32i a3, a1, 0\n{use}\n" for use in USES), 2 * len(USES), 0, len(USES), 0),
        ("".join(f"l32i.n a3, a1, 0\n{o}\n" for o in NO_USES), 2 * len(NO_USES), 0, 0, 0),
        ("l16si a3, a14, 0\n nop\n mull a3, a3, a3\n l16ui a3, a14, 0\n1: bnez a3, 1b", 5, 0, 1, 1),
        ("l8ui a3, a14, 0\n add a3, a3, a3\n" * 3001, 6002, 0, 3001, 0),
    ],
    ids=["loop", "jumps", "multiplies", "uses", "no uses", "a gap", "across QEMU's blocks"],
)
def test_the_cycles_are_exactly_the_formula(
    built, body, instructions, jumps, load_uses, multiplies
):
    instructions, jumps = instructions + 1, jumps + 1  # the return
    assert cycle_model.count(built(body), 80, "job", in_flash=False) == {
        "instructions": instructions,
        "taken_jumps": jumps,
        "load_uses": load_uses,
        "multiplies": multiplies,
        "cache_misses": 0,
        "cycles": instructions + 2 * jumps + load_uses + multiplies,
    }


@pytest.mark.parametrize(("mhz", "cycles_a_miss"), [(80, 288), (160, 576)])
@pytest.mark.parametrize(("lines", "misses"), [(512, 1 + 512 + 1), (2048, 1 + 3 * 2048 + 3)])
def test_code_misses_once_if_it_fits_the_cache_and_always_if_not(
    built, mhz, cycles_a_miss, lines, misses
):
    # A line before the loop, its body three times, and a line after the body.
    body = "movi a2, 3\n j 1f\n .balign 32\n1:" + " nop.n\n" * 16 * lines
    found = cycle_model.count(built(body + "addi a2, a2, -1\n beqz a2, 2f\n j 1b\n2:"), mhz, "job")
    assert found["cache_misses"] == misses
    assert (
        found["cycles"] == found["instructions"] + 2 * found["taken_jumps"] + misses * cycles_a_miss
    )


def test_constants_go_through_the_cache_too(built):
    program = built("l32i a3, a14, 0\n l32i a3, a14, 28\n l32i a3, a14, 32\n l32i a3, a1, 0")
    assert cycle_model.count(program, 80, "job")["cache_misses"] == 1 + 2


def test_the_command_gives_time_and_energy(built, home):
    program = built("movi a2, 2000\n1: addi a2, a2, -1\n bnez a2, 1b")
    options = "--function", "job", "--in-ram", "--mhz", "160", "--milliamps", "80"
    found = report(home, "bench", "program", program, *options)
    assert found["cycles"] == 8002
    assert found["milliseconds"] == pytest.approx(8002 / 160_000)
    assert found["microjoules"] == pytest.approx(8002 / 160_000 * 80 * 3.3)
    assert "Modelled" in found["source"]


def test_what_cannot_be_modelled_is_refused(built, tmp_path):
    program = built("nop")
    for path, function, message in [
        (tmp_path / "job.S", None, "not an ELF program for the lx106"),
        (program, "work", "has no function 'work'"),
        (program, "known_loop", "never calls known_loop"),
    ]:
        with pytest.raises(UserError, match=message):
            cycle_model.count(path, 80, function)


def test_each_kind_of_count_becomes_a_time_and_says_how():
    rows = [
        {"modelled_cycles": 16_000, "instructions": 1},
        {"target": "atmega128", "cycles": 8_000},
        {"instructions": 8_000},
        {"nanoseconds": 5},
    ]
    Supply(8, 10, 5).add_to(rows, "lx106")
    assert [(row["milliseconds"], row["microjoules"], row["time_from"]) for row in rows] == [
        (2, 100, "modelled cycles"),
        (1, 50, "simulated cycles"),
        (pytest.approx(1.3), pytest.approx(65), "instructions x 1.3"),
        (None, None, None),
    ]
