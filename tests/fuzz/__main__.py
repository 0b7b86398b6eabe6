"""Fuzzes one target: python -m fuzz NAME CORPUS [libFuzzer's flags]. With no name, lists them."""

import logging
import sys
import tempfile
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["sealmote", "sealnode"], enable_loader_override=False):
    from .targets import TARGETS

if len(sys.argv) == 1:
    print(*TARGETS)
    sys.exit()

name, corpus = sys.argv[1], Path(sys.argv[2])
logging.disable()
# libFuzzer ends the process itself, so whoever set TMPDIR removes this.
with atheris.instrument_imports(include=["sealnode"], enable_loader_override=False):
    target, seeds = TARGETS[name](Path(tempfile.mkdtemp()))
for number, seed in enumerate(seeds):
    (corpus / f"start-{number}").write_bytes(seed)
atheris.Setup([name, *sys.argv[2:]], target)
atheris.Fuzz()
