"""Sealmote in a clean virtual environment, outside the checkout."""

import subprocess
import sys
from pathlib import Path

from . import ROOT

UV = str(Path(sys.executable).with_name("uv"))


def install(folder, source, extras=""):
    """`source` is "wheel" or "git". Returns the folder of the environment's programs."""

    def uv(*words):
        subprocess.run([UV, "-q", *words], check=True, cwd=folder)

    if source == "wheel":
        uv("build", "--wheel", "--out-dir", folder, ROOT)
        (wheel,) = folder.glob("*.whl")
        package = f"{wheel}{extras}"
    else:
        package = f"sealmote{extras} @ git+{ROOT.as_uri()}"
    programs = folder / "venv" / "bin"
    uv("venv", "--python", sys.executable, "venv")
    # Only ready-made wheels at the locked versions, so nothing is compiled.
    locked = [line.rstrip(" \\") for line in (ROOT / "requirements.lock").read_text().splitlines()]
    (folder / "pins").write_text("\n".join(line for line in locked if "==" in line))
    binary = ["--only-binary", ":all:"]
    if source == "git":
        binary += ["--no-binary", "sealmote"]
    if extras:
        binary += ["--no-binary", "esptool"]  # pure Python, but published only as source
    uv("pip", "install", "--python", programs / "python", "-c", "pins", *binary, package)
    return programs
