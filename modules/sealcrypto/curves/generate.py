"""Writes the curves' field kernels and tables: python3 generate.py OUTDIR."""

import sys
from pathlib import Path

from curvegen import emit_c, emit_lx106, kernels, tables, wide, wide_kernels
from curvegen.proof import prove

NOTICE = "// Written by modules/sealcrypto/curves/generate.py. Do not edit.\n"
BY_HAND = ("sc_f25519_add", "sc_f25519_subtract")  # for the lx106, in sums_lx106.h


def main(folder: Path) -> None:
    programs = kernels.all_kernels()
    for program in programs:
        prove(program)
    wide_programs = wide_kernels.all_kernels()
    for program in wide_programs:
        prove(program, wide.WideProof)
    files = {
        "sc_kernels_wide.h": "\n".join(map(wide.function, wide_programs)),
        "sc_kernels_portable.h": "\n".join(map(emit_c.function, programs)),
        "sc_kernels_lx106.h": "\n".join(
            emit_lx106.function(each) for each in programs if each.name not in BY_HAND
        ),
        "sc_x25519_tables.h": tables.x25519(),
        "sc_p521_tables.h": tables.p521(),
    }
    folder.mkdir(parents=True, exist_ok=True)
    for name, text in files.items():
        (folder / name).write_text(NOTICE + text)


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit("usage: python3 generate.py OUTDIR")
    main(Path(sys.argv[1]))
