"""Sources from Debian's archive, which are fetched once and kept in the benchmarks' cache."""

import subprocess
from pathlib import Path

from filelock import FileLock

from ...support.errors import UserError
from ...support.folders import SOURCES, cache


def fetch(package: str, tarball: str, sha256: str, alternative: str) -> Path:
    """`alternative` tells the user how to do without the package."""
    folder = cache() / f"{package}-{sha256[:12]}"
    with FileLock(f"{folder}.lock"):
        if not folder.is_dir():
            script = SOURCES / "tools" / "fetch-debian-source"
            command = ["sh", str(script), package, tarball, sha256, str(folder)]
            done = subprocess.run(command, capture_output=True, text=True)
            if done.returncode:
                reason = done.stderr.removeprefix("error: ").strip()
                raise UserError(f"{package} was not fetched ({alternative}): {reason}")
    return folder
