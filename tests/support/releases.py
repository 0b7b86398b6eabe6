"""Makes the home offer its nodes other code than they were flashed with."""

from sealmote.home import node_code
from sealmote.home.node_code import native_package
from sealmote.nodes.flash import library
from sealmote.nodes.flash.library import node_files
from sealnode import VERSION, packing


def offer_release(patch, version, architecture="xtensawin", **changed):
    """`changed` has the source of each module of sealnode that is replaced."""
    entry = (packing.FOLDER / "__init__.py").read_text().replace(VERSION, version)
    sources = {"__init__": entry} | changed
    files = {f"lib/sealnode/{name}.py": text.encode() for name, text in sources.items()}
    hidden = {path.replace(".py", ".mpy") for path in files}
    patch.setattr(node_code, "node_digest", lambda _: version)
    patch.setattr(node_code, "native_digest", lambda _: architecture)
    patch.setattr(node_code, "native_package", lambda _: native_package(architecture))
    patch.setattr(
        library,
        "node_files",
        lambda extras: {p: c for p, c in node_files(extras).items() if p not in hidden} | files,
    )
