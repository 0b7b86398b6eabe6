"""A home can be rescued from a disk that has turned read-only."""

import csv
import os
import subprocess

import pytest

from sealmote.home.folder import Home
from support.commands import command, exported, report
from support.mounts import OWN_MOUNTS, can_mount

READ_ONLY = 'mount --bind -o ro "$0" "$0" && ! touch "$0/x" 2>/dev/null && exec "$@"'
# The nearest thing where mounts are not allowed. Modes don't prove that nobody else is writing, so
# `backup` still wants its lock.
UNWRITABLE = (
    'chmod -R a-w "$0" && chmod -R u+w "$0/run" && ! touch "$0/x" 2>/dev/null && "$@"'
    ' && chmod -R u+w "$0"'
)
# Root obeys modes only without this capability.
OBEYING_MODES = ["setpriv", "--bounding-set=-dac_override"] if os.geteuid() == 0 else []


@pytest.mark.parametrize("ending", ["stop", "kill"])
def test_every_reading_can_be_exported_and_backed_up(home, serve, tmp_path, ending):
    shell = [*OBEYING_MODES, "sh", "-c", UNWRITABLE]
    if can_mount(tmp_path):
        shell = [*OWN_MOUNTS, "sh", "-c", READ_ONLY]

    def read_only(*words):
        full = [*shell, home.folder, *command(home, *words)]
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
