"""The node's modules for one board. `port` names a real chip's port, and is None elsewhere."""

# ruff: noqa: F821

from runpy import run_path

files = run_path("../firmware/sealnode/packing.py")["files"](options.port)
package("sealnode", files, base_path="../firmware")
