"""The first release, unpacked from git's history, for what is measured or recorded beside it."""

import subprocess
import tarfile
from io import BytesIO
from pathlib import Path

COMMIT = "fd13c4f"
ROOT = Path(__file__).resolve().parents[1]


def unpacked() -> Path:
    folder = ROOT / "build" / "released"
    if not folder.exists():
        archive = subprocess.check_output(["git", "archive", COMMIT], cwd=ROOT)
        with tarfile.open(fileobj=BytesIO(archive)) as files:
            files.extractall(folder, filter="data")
    return folder


def python_path() -> str:
    """With this as PYTHONPATH, a child runs the release in place of this checkout."""
    return ":".join(str(unpacked() / part) for part in ("host", "firmware", "tests"))
