"""A SIGKILL leaves a whole store, with every reading that a node saw acknowledged."""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from support.killed_store import CAN_HOOK


def test_a_kill_before_each_write_and_at_random_moments():
    # A sync makes no difference to what a kill leaves, and in memory it costs nothing.
    with tempfile.TemporaryDirectory(dir="/dev/shm" if os.path.isdir("/dev/shm") else None) as at:
        result = subprocess.run(
            [sys.executable, "-m", "support.killed_store", at, "30"],
            cwd=Path(__file__).parents[1],
            capture_output=True,
            text=True,
        )
    assert result.returncode == 0, result.stderr[-3000:]
    kills = json.loads(result.stdout)
    if CAN_HOOK:  # otherwise there were only the kills at random moments
        assert kills.keys() == {"creation", "commit", "checkpoint", "stop"}
        assert min(kills.values()) >= 5
