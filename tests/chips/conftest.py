import json
import shutil
import subprocess
from pathlib import Path

import pytest

from support import BUILD, ESP8266, MICROPYTHON

MPY_CROSS = BUILD / "runtimes" / "mpy-cross" / "mpy-cross"


@pytest.fixture(scope="session")
def standins(tmp_path_factory):
    """Compiled here, because the emulated board has too little heap to do it."""
    compiled = tmp_path_factory.mktemp("chips") / "standins.mpy"
    source = Path(__file__).with_name("standins.py")
    subprocess.run([MPY_CROSS, "-s", source.name, "-o", compiled, source], check=True)
    return compiled


class Chip:
    def __init__(self, name, folder):
        self.name, self._folder = name, folder

    def __call__(self, script, real_clock=False):
        """Runs the script beside the stand-ins, and returns the values that it gave to `show`."""
        start = (
            f"import json\nfrom standins import *\ninstall({real_clock})\n"
            "def show(*values): print(json.dumps(values))\n"
        )
        program = [ESP8266, "--put", "standins.mpy"] if self.name == "esp8266" else [MICROPYTHON]
        result = subprocess.run(
            [*program, "-c", start + script], cwd=self._folder, capture_output=True, text=True
        )
        assert result.returncode == 0, result.stdout + result.stderr
        lines = [line for line in result.stdout.splitlines() if line.startswith("[")]
        return [value for line in lines for value in json.loads(line)]


@pytest.fixture(params=["esp8266", "esp32"])
def chip(request, standins, tmp_path):
    shutil.copy(standins, tmp_path)
    shutil.copy(Path(__file__).with_name("standins_esp32.py"), tmp_path)
    return Chip(request.param, tmp_path)
