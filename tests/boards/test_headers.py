"""Each board's header, over MicroPython's own generic one."""

import os
import subprocess
from pathlib import Path

import pytest

from sealmote.nodes.flash.building import PORTS
from support import BUILD, ROOT

TOP = Path(os.environ.get("MICROPY_DIR") or BUILD / "src/micropython")


@pytest.mark.parametrize(("board", "port"), PORTS.items())
def test_it_can_be_included_twice(board, port):
    """As ports/esp8266/modespnow.c does, through mpconfigport.h."""
    include = f'#include "{ROOT}/boards/{board}/mpconfigboard.h"\n'
    command = ["cpp", "-P", "-Werror", "-DMICROPY_ESP8266_2M", f"-I{TOP}/ports/{port}"]
    source = f"{include}{include}MICROPY_HW_BOARD_NAME\n"
    assert subprocess.check_output(command, input=source, text=True).strip() == '"Sealmote node"'
