"""Each board's manifest, through MicroPython's own manifest tool."""

import ast
import importlib.util
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from sealmote.nodes.flash import library
from support import BUILD, ROOT

TOP = Path(os.environ.get("MICROPY_DIR") or BUILD / "src/micropython")
BOARDS = {"ESP8266": "esp8266", "ESP32": "esp32", "ESP32_S3": "esp32", "ESP32_C3": "esp32"}
BUILT_IN = {"binascii", "errno", "gc", "json", "machine", "micropython", "network", "os"}
BUILT_IN |= {"esp", "esp32", "sealcrypto", "select", "socket", "struct", "sys", "time"}
BUILT_IN |= {"hashlib", "math"}
DRIVERS = "bundle-networking", "dht", "ds18x20", "neopixel", "onewire"
RESEARCH = "lab|classic|plain|simulation|replay|weather"
EXTRAS = {
    "lab": "lab protocol/plain classic/__init__ classic/client classic/clock"
    " classic/node classic/wire",
    "simulation": "simulation/__init__ simulation/chip simulation/replay simulation/weather",
}


def node_imports(body, package):
    """The modules that importing this one imports, at once and always."""
    for statement in body:
        if isinstance(statement, ast.Import):
            yield from (alias.name for alias in statement.names)
        elif isinstance(statement, ast.ImportFrom):
            base = importlib.util.resolve_name(
                "." * statement.level + (statement.module or ""), package
            )
            yield base
            for name in (f"{base}.{alias.name}" for alias in statement.names):
                if (ROOT / "firmware" / f"{name.replace('.', '/')}.py").exists():
                    yield name


@pytest.fixture(scope="module")
def work(tmp_path_factory):
    folder = tmp_path_factory.mktemp("manifests")
    (folder / "lib/micropython").mkdir(parents=True)
    umqtt = next(TOP.glob("lib/micropython-lib/micropython/umqtt.simple"), BUILD / "src/umqtt")
    (folder / "lib/micropython/umqtt.simple").symlink_to(umqtt)
    # Debian's source has no micropython-lib. These are the names that the ports' manifests require.
    for name in DRIVERS:
        assert f'require("{name}")' in (TOP / "ports/esp8266/boards/manifest.py").read_text()
        (package := folder / "lib/micropython" / name).mkdir()
        (package / "manifest.py").write_text(f"metadata()\nmodule('{name.replace('-', '_')}.py')")
        (package / f"{name.replace('-', '_')}.py").touch()
    return folder


@pytest.mark.parametrize(
    ("board", "extras"),
    [*((board, "") for board in BOARDS), ("ESP8266", "lab"), ("ESP32", "simulation lab")],
)
def test_a_board_freezes_what_it_can_use(work, board, extras):
    port = BOARDS[board]
    build = work / port  # boards of one port share compiled modules
    shutil.copytree(BUILD / "runtimes/esp8266/genhdr", build / "genhdr", dirs_exist_ok=True)
    content = build / f"{board}{len(extras)}.c"
    variables = {"MPY_DIR": TOP, "PORT_DIR": TOP / "ports" / port, "MPY_LIB_DIR": work / "lib"}
    command = [sys.executable, "-B", TOP / "tools/makemanifest.py", "-o", content, "-b", build]
    command += [f"--var={name}={value}" for name, value in variables.items()]
    command += [ROOT / "boards" / board / "manifest.py"]
    environment = {"MICROPY_MPYCROSS": str(BUILD / "runtimes/mpy-cross/mpy-cross")}
    environment["SEALMOTE_EXTRAS"] = extras
    subprocess.run(command, env=environment, check=True)

    files = set(re.findall(r'"([\w/]+)\.py\\0"', content.read_text()))
    assert {"_boot", "flashbdev", "inisetup", "umqtt/simple", "sealnode/start"} <= files
    assert {"asyncio/core", "bundle_networking", "dht", "ds18x20", "onewire"} <= files
    ports = {name for name in files if re.fullmatch(r"sealnode/boards/esp\d+", name)}
    assert ports == {f"sealnode/boards/{port}"}
    assert not files & {"sealnode/boards/cpython", "sealnode/boards/linux_i2c"}
    research = {name.removeprefix("sealnode/") for name in files if re.search(RESEARCH, name)}
    assert research == {name for extra in extras.split() for name in EXTRAS[extra].split()}
    if port == "esp32":
        copied = library.node_files(frozenset(extras.split()))
        assert {f"lib/{name}.mpy" for name in files if name.startswith("sealnode/")} == set(copied)

    frozen = {name.removesuffix("/__init__").replace("/", ".") for name in files}
    assert {"sealnode.boards.esp", "sealnode.boards.buses", "sealnode.links.mqtt"} <= frozen
    for name in (name for name in files if name.startswith("sealnode/")):
        body = ast.parse((ROOT / "firmware" / f"{name}.py").read_text()).body
        needed = set(node_imports(body, name.rpartition("/")[0].replace("/", ".")))
        assert needed <= frozen | BUILT_IN, name
