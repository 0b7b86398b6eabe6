"""Which commit of Sealmote is running."""

import shutil
import subprocess

from .folders import SOURCES


def source_commit() -> str | None:
    """It ends in "-dirty" if the checkout has changes. An installed package has only a version."""
    if not (SOURCES / ".git").exists() or not shutil.which("git"):
        return None
    command = ["git", "describe", "--always", "--dirty", "--abbrev=40", "--exclude=*"]
    done = subprocess.run(command, cwd=SOURCES, capture_output=True, text=True, check=False)
    return done.stdout.strip() or None
