"""What `make` installs and leaves out, with stand-ins for apt, the compilers and the venv."""

import re
import shutil
import subprocess

import pytest

from support import ROOT

REAL = "awk cat dirname echo env grep head make mkdir sed sh sort touch xargs find"
NOTE = 'echo "${0##*/} $*" >>"$CALLS"\n'
APT = {
    "id": "echo 0",
    "dpkg-query": "exit 1",
    "apt-get": 'case $1 in indextargets) echo "$ARCHIVE" | grep /debian/ ;; *) ' + NOTE + "esac",
    "apt-cache": 'case $2 in chromium|*xtensa*) ;; *) echo "Version: 1" ;; esac',
}
DEBIAN, UBUNTU = "file:/mirror/debian/", "file:/mirror/ubuntu/"


class Machine:
    """A checkout whose Python packages are installed, and in which nothing is built."""

    def __init__(self, folder):
        self.top, self._bin, self._calls = folder / "checkout", folder / "bin", folder / "calls"
        for name in ("make", "tools"):
            shutil.copytree(ROOT / name, self.top / name)
        for name in ("Makefile", "pyproject.toml", "requirements.lock"):
            shutil.copy(ROOT / name, self.top)
        for name in ("modules", "host"):
            (self.top / name).symlink_to(ROOT / name)
        for name in ("sealmote", "pytest", "python"):
            self._script(self.top / ".venv/bin" / name, NOTE)
        (self.top / ".venv/installed").touch()
        # No download: the real script asks apt's helper by its full path.
        self._script(
            self.top / "tools/fetch-debian-source", "echo 'error: no source here' >&2; exit 1"
        )
        self._script(self.top / "tools/conda-program", "echo 'error: no conda here' >&2; exit 1")
        self._script(self.top / "tools/fetch-python-source", "exit 1")
        self._bin.mkdir()
        for name in REAL.split():
            (self._bin / name).symlink_to(shutil.which(name))

    def _script(self, path, text):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(f"#!/bin/sh\n{text}\n")
        path.chmod(0o755)

    def make(self, archive, *words):
        """With no `archive` there is no apt, as on macOS. Also returns the stand-ins' calls."""
        for name, text in APT.items() if archive else ():
            self._script(self._bin / name, text)
        self._calls.write_text("")
        environment = {"PATH": str(self._bin), "CALLS": self._calls, "ARCHIVE": archive or ""}
        done = subprocess.run(
            ["make", *words], cwd=self.top, env=environment, capture_output=True, text=True
        )
        return done, self._calls.read_text()

    def installs(self, archive, goal):
        """The packages of the first install, which comes before any build."""
        first = re.search(r"--no-install-recommends (.*)", self.make(archive, goal)[1])
        return set(first[1].split())


@pytest.fixture
def machine(tmp_path):
    return Machine(tmp_path)


def test_each_target_installs_only_its_own_needs(machine):
    python = {"ca-certificates", "git", "python3", "python3-venv"}
    assert machine.installs(DEBIAN, "lint") == python
    assert machine.installs(DEBIAN, "load") == python | {"mosquitto"}
    demo = machine.installs(DEBIAN, "demo")
    assert {"mosquitto", "gcc-xtensa-lx106", "qemu-user"} < demo
    assert not [name for name in demo if re.search("chromium|avr|riscv|clang|mbedtls|system", name)]
    listed = re.findall(r"^[a-z]+ +(.*)", (ROOT / "tools/packages.txt").read_text(), re.MULTILINE)
    assert machine.installs(DEBIAN, "test") == set(" ".join(listed).split())


def test_every_need_is_of_a_real_target_and_a_real_group(machine):
    rules = machine.make(None, "-pn", "help")[0].stdout
    needs = dict(re.findall(r"^needs\.(\S+) := (.*)", rules, re.MULTILINE))
    assert len(needs) > 10
    assert [goal for goal in needs if f"\n{goal}:" not in rules] == []
    groups = re.findall(r"^[a-z]+", (ROOT / "tools/packages.txt").read_text(), re.MULTILINE)
    assert set(" ".join(needs.values()).split()) | {"python"} <= {*groups, "all"}


def test_ubuntu_gets_the_packages_that_it_has(machine):
    assert "chromium" in machine.installs(DEBIAN, "setup") - machine.installs(UBUNTU, "setup")
    assert "mosquitto" in machine.installs(UBUNTU, "setup")
    assert "archive has no chromium" in machine.make(UBUNTU, "setup")[0].stderr


@pytest.mark.parametrize("archive", [UBUNTU, None], ids=["Ubuntu", "no apt"])
def test_without_debian_the_demo_and_the_tests_run_and_say_what_is_left_out(machine, archive):
    done, calls = machine.make(archive, "demo")
    assert done.returncode == 0, done.stderr
    assert "Left out: build/bin/micropython-esp8266 (error: no source here)" in done.stdout
    assert calls.endswith("sealmote demo\n")

    done, calls = machine.make(archive, "test")
    assert done.returncode == 0, done.stderr
    assert "Left out: conformance-harnesses" in done.stdout
    assert calls.endswith(" --leave-out\n")


@pytest.mark.parametrize(
    ("archive", "words"), [(DEBIAN, ["demo"]), (DEBIAN, ["test"]), (UBUNTU, ["test", "COMPLETE=1"])]
)
def test_on_debian_and_in_ci_a_failed_build_is_a_failure(machine, archive, words):
    done, calls = machine.make(archive, *words)
    assert done.returncode
    assert not re.search("^(pytest|sealmote)", calls, re.MULTILINE)


def test_ci_refuses_a_skip(machine):
    assert "COMPLETE=1" in (ROOT / ".ci/run").read_text()
    _, calls = machine.make(UBUNTU, "test", "COMPLETE=1", "build=echo")
    assert calls.endswith(" --no-skips\n")
