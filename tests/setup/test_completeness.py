"""The plug-in that accounts for what a run left out, in runs of its own."""

import os
import subprocess
import sys

import pytest

from support import BUILD, ROOT

LACKING = f"""
import subprocess
def test_program(): subprocess.run(["no-such-compiler"])
def test_build(): open("{BUILD}/no-such-file")
def test_runtime(): assert 1 == 0, "error: the esp8266 runtime is not built; run make"
def test_fault(): open("no-such-file")
"""


@pytest.fixture
def run(tmp_path):
    def run(source, *options, reference=None):
        (tmp_path / "test_it.py").write_text(source)
        # So that the default place, beside the checkout, is empty.
        (tmp_path / "nowhere.py").write_text(
            "import pathlib, support\nsupport.ROOT = pathlib.Path('checkout').resolve()\n"
        )
        environment = os.environ | {
            "PYTHONPATH": f"{tmp_path}{os.pathsep}{ROOT / 'tests'}",
            "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1",
            "SEALMOTE_REFERENCE": str(reference or ""),
        }
        plugins = ["-p", "nowhere", "-p", "support.completeness"]
        command = [sys.executable, "-m", "pytest", "-q", "-ra", *plugins, *options]
        return subprocess.run(
            command, cwd=tmp_path, env=environment, capture_output=True, text=True
        )

    return run


@pytest.mark.parametrize(
    ("source", "workers"),
    [
        ("def test_b(): pytest.skip('no')", ["-p", "xdist.plugin", "-n", "1"]),
        ("pytest.importorskip('no_such_module')", []),
    ],
)
def test_a_skip_can_be_refused(run, tmp_path, source, workers):
    (tmp_path / "test_other.py").write_text("def test_a(): pass")
    assert run(f"import pytest\n{source}").returncode == 0
    done = run(f"import pytest\n{source}", "--no-skips", *workers)
    assert done.returncode == 1
    assert "skipped under --no-skips" in done.stdout


def test_outside_data_is_read_where_it_is_and_neither_skips_nor_fails_elsewhere(run, tmp_path):
    source = "def test_a(): pass\ndef test_b(reference): assert (reference / 'data').is_dir()"
    done = run(source, "--no-skips")
    assert done.returncode == 0
    assert "absent, so their tests were not collected" in done.stdout
    assert "1 passed, 1 deselected" in done.stdout

    outside = tmp_path / "outside"
    assert "correct SEALMOTE_REFERENCE" in run(source, reference=outside).stderr
    (outside / "data").mkdir(parents=True)
    (outside / "data/SOURCES.md").touch()
    assert "2 passed" in run(source, reference=outside).stdout


def test_only_the_want_of_a_program_is_left_out_and_only_when_allowed(run):
    assert "4 failed" in run(LACKING).stdout
    printed = run(LACKING, "--leave-out").stdout
    assert "1 failed, 3 skipped" in printed
    for name in ("no-such-compiler", "build/no-such-file", "the esp8266 runtime"):
        assert f"left out: needs {name}\n" in printed
