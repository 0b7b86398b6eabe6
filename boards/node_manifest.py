"""The node's modules for one board. `port` names a real chip's port, and is None elsewhere.

A chip gets lab or simulation code only if SEALMOTE_EXTRAS names it, as in "lab simulation".
"""

# ruff: noqa: F821

import os
from runpy import run_path

extras = os.environ.get("SEALMOTE_EXTRAS", "").split()
files = run_path("../firmware/sealnode/packing.py")["files"](options.port, extras)
package("sealnode", files, base_path="../firmware")
