"""Builds an mspdebug whose simulator counts cycles as the MSP430x1xx user's guide does.

Neither of Debian's releases does. 0.22 charges for a generated constant as for a read from memory,
which adds a tenth to Speck's time. 0.25 mends that, but takes an absolute address for such a
constant, since both are encoded with the status register, and so drops two cycles from each. We
build 0.25, and correct that one condition. The loop in msp430.S fails on both releases.
"""

import os
import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

from . import debian_source
from .toolchain import cached, run_tool

_TARBALL = "mspdebug_0.25.orig.tar.gz"
_SHA256 = "347b5ae5d0ab0cddb54363b72abe482f9f5d6aedb8f230048de0ded28b7d1503"
_IS_STATUS_REGISTER = "sreg == MSP430_REG_SR"
_CORRECTION = f"({_IS_STATUS_REGISTER} && amode_src != MSP430_AMODE_INDEXED)"


def program() -> Path:
    return cached("mspdebug", (_SHA256, _CORRECTION), _build)


def _build(output: Path) -> None:
    source = debian_source.fetch("mspdebug", _TARBALL, _SHA256, "only msp430 needs it")
    with TemporaryDirectory() as scratch:
        folder = shutil.copytree(source, Path(scratch, "source"))
        simulator = folder / "drivers" / "sim.c"
        simulator.write_text(simulator.read_text().replace(_IS_STATUS_REGISTER, _CORRECTION))
        run_tool("make", "-C", folder, f"-j{os.cpu_count() or 1}", "CC=gcc", "WITHOUT_READLINE=1")
        shutil.copy(folder / "mspdebug", output)
