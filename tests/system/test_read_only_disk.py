"""A home can be rescued from a disk that has turned read-only."""

import csv
import subprocess

import pytest

from sealmote.home.folder import Home
from support.commands import command, exported, report
from support.mounts import OWN_MOUNTS, can_mount

READ_ONLY = 'mount --bind -o ro "$0" "$0" && ! touch "$0/x" 2>/dev/null && exec "$@"'


@pytest.mark.parametrize("ending", ["stop", "kill"])
def test_every_reading_can_be_exported_and_backed_up(home, serve, tmp_path, ending):
    if not can_mount(tmp_path):
        pytest.skip("this system gives users no mounts of their own")

    def read_only(*words):
        full = [*OWN_MOUNTS, "sh", "-c", READ_ONLY, home.folder, *command(home, *words)]
        result = subprocess.run(full, capture_output=True, text=True)
        assert result.returncode == 0, result.stderr
        return result.stdout

    home.add_node("attic", {})
    report(home, "node", "run", "attic", "--interval", 0, "--count", 3)
    getattr(serve, ending)()
    assert (home.folder / "store.sqlite-wal").exists() == (ending == "kill")

    rows = list(csv.DictReader(read_only("export").splitlines()))
    read_only("backup", tmp_path / "copy")
    copy = Home.open(tmp_path / "copy")
    assert len(rows) == 3
    assert exported(copy) == rows
    assert copy.key_file("attic") == home.key_file("attic")
