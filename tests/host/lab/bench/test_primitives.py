import functools
import json
import re
import subprocess
import sys

import pytest
from tools.records.primitives import RECORD

from sealmote.lab.bench.primitives import jobs, measure, peers
from sealmote.lab.bench.targets import HOST, LX106, RV32, TARGETS
from sealmote.lab.bench.toolchain import ToolError, compile_object
from sealmote.support.errors import UserError
from support import BUILD

CODE_CAPS = {"chacha20": 1250, "chacha20-poly1305": 3000, "sha256": 2500}
CODE_CAPS |= {f"aes{bits}-ctr": 4000 for bits in (128, 192, 256)}
CODE_CAPS |= {f"aes{bits}-gcm-keyed": 6600 for bits in (128, 256)}
MLKEM = "mlkem768-keygen", "mlkem768-decapsulate"
MLKEM_STACK = {"lx106": 4096, "rv32": 4400}
TABLE_CAPS = {"x25519-keygen": 8 * 1024, "p521-keygen": 10 * 1024}


@functools.cache
def measured(target):
    return {row["job"]: row for row in measure.ours(TARGETS[target], list(jobs.JOBS))}


def over(target, column, caps):
    found = {job: measured(target)[job][column] for job in caps}
    return {job: (found[job], cap) for job, cap in caps.items() if found[job] > cap}


@pytest.mark.parametrize("target", ["lx106", "rv32"])
def test_counts_and_sizes_keep_their_limits(target):
    record = json.loads(RECORD.read_text())[target]
    limits = {
        "instructions": {job: record[job] * 1.03 for job in jobs.JOBS},
        "stack_bytes": {job: 3 * 1024 for job in jobs.JOBS}
        | dict.fromkeys(MLKEM, MLKEM_STACK[target]),
        "const_bytes": TABLE_CAPS,
        "code_bytes": CODE_CAPS if target == "lx106" else {},
    }
    broken = {column: over(target, column, caps) for column, caps in limits.items()}
    assert not any(broken.values()), broken


def test_x25519_on_rv32_meets_its_target():
    assert over("rv32", "instructions", {"x25519-shared": 1_600_000}) == {}


def test_the_whole_module_fits_80_kb_of_flash():
    layout = (BUILD / "runtimes/esp8266/firmware.map").read_text().split("Linker script and")[1]
    section = r"^ \.(?:text|literal|rodata|data|irom)\S*\s+0x\w+\s+(0x\w+) \S*/sealcrypto\S*\.o$"
    assert 16 * 1024 < sum(int(size, 16) for size in re.findall(section, layout, re.M)) <= 80 * 1024


def test_a_wrong_answer_is_refused(monkeypatch):
    monkeypatch.setitem(jobs.JOBS, "sha256", ("sha256", (b"another message",)))
    with pytest.raises(UserError, match="wrong answer for sha256"):
        measure.ours(LX106, ["sha256"])


def test_a_peer_builds_and_gives_the_count_that_a_trace_gave():
    (row,) = peers.measured(LX106, peers.BEARSSL, ["sha256"])
    assert (row["instructions"], row["opt"]) == (11_326, "-Os")


def test_a_changed_header_is_rebuilt_and_its_fault_is_named(tmp_path):
    for name, header in (("sound", ""), ("broken", "#error the header changed\n")):
        folder = tmp_path / name
        folder.mkdir()
        (folder / "settings.h").write_text(header)
        (folder / "library.c").write_text('#include "settings.h"\n')
    compile_object(["gcc"], tmp_path / "sound/library.c", ())
    with pytest.raises(ToolError) as failure:
        compile_object(["gcc"], tmp_path / "broken/library.c", ())
    assert failure.value.cause.endswith("the header changed")


def test_the_host_gives_time_and_no_count():
    command = ["bench", "primitives", "--target", HOST.name, "--job", "sha256", "--no-peers"]
    output = subprocess.check_output([sys.executable, "-m", "sealmote", *command, "--json"])
    (row,) = json.loads(output)
    assert row["nanoseconds"] > 0
    assert "instructions" not in row


def test_a_missing_compiler_names_its_package(monkeypatch):
    monkeypatch.setattr("shutil.which", lambda program: not program.endswith("gcc"))
    with pytest.raises(UserError, match="apt install gcc-riscv64-unknown-elf"):
        measure.ours(RV32, ["sha256"])


def test_an_unknown_job_lists_the_known_ones():
    with pytest.raises(UserError, match="no job 'md5'; choose among x25519-shared"):
        jobs.choose(["md5"])
