"""Runs an enrolled node on this machine, as a child process in the folder nodes/NAME."""

import asyncio
import dataclasses
import json
import logging
import shutil
import subprocess
from collections.abc import AsyncIterator, Callable, Mapping
from contextlib import asynccontextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any

from sealnode import counters, packing
from sealnode.boards.linux_i2c import LinuxI2c
from sealnode.settings_types import NodeFile, RunChanges

from ..home.folder import Home
from ..home.keys import Key, KeyFile
from ..home.manifests import Place, Target
from ..home.node_code import XTENSAWIN, native_package
from ..home.provisioning import APP_FOLDER, app_files, encode, node_file
from ..home.runtimes import Runtime
from ..home.settings import Bus, NodeSettings
from ..support import processes
from ..support.errors import UserError
from ..support.files import write_private
from ..support.folders import SOURCES
from . import cabling, replay
from .exporting import CARRIED
from .flash import library
from .node_process import NodeProcess

_CLEAR = (SOURCES / "firmware" / "scripts" / "files.py").read_text() + "clear(%r, [])"
_CTRL_C = ("--ctrl-c", "on")
_FLASH = "flash.img"
_REPLAY = "replay.bin"
_NO_CHANGES: RunChanges = {}


@dataclasses.dataclass(frozen=True)
class Limits:
    """A run ends at the first limit that it meets, or when its replay does."""

    interval_s: float | None = None
    count: int | None = None
    seconds: float | None = None
    replay: Path | None = None


def prepare(
    home: Home, name: str, runtime: Runtime, limits: Limits, changes: RunChanges = _NO_CHANGES
) -> tuple[Path, list[str]]:
    """Fills the node's folder. Returns it, and the interpreter's command up to its script.

    `changes` replace what its node.json would hold.
    """
    program = str(runtime.program())
    node = home.node(name)
    app = app_files(home, node)
    if node.bme280 and not limits.replay:
        _check_bus(name, node, runtime)
    folder = home.node_folder(name).resolve()
    folder.parent.mkdir(mode=0o700, exist_ok=True)
    folder.mkdir(mode=0o700, exist_ok=True)
    if limits.replay:
        replay.convert(limits.replay, folder / _REPLAY)

    key = _claim_key(home, name, runtime, folder)
    if key.holder != CARRIED or not (content := _as_updated(folder)):
        content = _install(home, name, key, runtime, limits)
        shutil.rmtree(folder / APP_FOLDER, ignore_errors=True)
        _write(folder, app)
    content = {**content, **changes}
    # Another testbed has no observer of ours to hear a classic node describe itself.
    content["introduce"] = not home.settings().classic.key_server
    if limits.interval_s is not None:
        content["interval_ms"] = round(limits.interval_s * 1000)
    if limits.count is not None:
        content["count"] = limits.count
    if limits.seconds is not None:
        content["duration_ms"] = round(limits.seconds * 1000)
    if limits.replay:
        content["replay"] = _REPLAY
    write_private(folder / "node.json", encode(content))

    if not runtime.is_emulated:
        return folder, [program]
    files = ["node.json", _REPLAY] if limits.replay else ["node.json"]
    if runtime is Runtime.ESP32:
        extras = packing.extras_for(node.lab, simulated=True)  # as `flash` copies them
        files += _write(folder, native_package("xtensawin") | library.node_files(extras))
    return folder, [*_emulator(runtime, *files, *app), *(_CTRL_C if "watched" in changes else ())]


def _install(home: Home, name: str, key: Key, runtime: Runtime, limits: Limits) -> NodeFile:
    """A start in the observer's home is like a cable: it gives all, and drops earlier updates."""
    node, folder, is_copied = home.node(name), home.node_folder(name), runtime is Runtime.ESP32
    place = Place.EXPORTED if key.holder == CARRIED else Place.HERE
    target = Target(
        place, node.updates, node.lab, runtime.is_emulated, is_copied, XTENSAWIN * is_copied
    )
    interval = {} if limits.interval_s is None else {"interval_ms": round(limits.interval_s * 1000)}
    mark, manifest = cabling.describe(home, name, key, target, interval)
    if place is Place.EXPORTED:
        return {**node_file(home, name, key, home.settings().network.address), "mark": mark}
    shutil.rmtree(folder / "updates", ignore_errors=True)
    if runtime.is_emulated:
        _on_emulator(runtime, folder, _CLEAR % ["updates", APP_FOLDER[:-1]])
    with home.editing():
        cabling.note(home, name, mark, manifest)
    return {**node_file(home, name, key), "mark": mark}


def _as_updated(folder: Path) -> NodeFile | None:
    """Once an exported node has kept an update, its small home's settings are out of date."""
    with suppress(OSError, ValueError):
        content: NodeFile = json.loads((folder / "node.json").read_bytes())
        if "update" in content:
            content.pop("count", None)
            content.pop("duration_ms", None)
            content.pop("replay", None)
            return content
    return None


async def run(home: Home, name: str, runtime: Runtime, limits: Limits) -> dict[str, Any]:
    """Returns the node's own summary, which is empty after a Ctrl-C."""
    log = partial(logging.getLogger(__name__).info, "%s: %s", name)
    with processes.interruption() as interrupted:
        async with running(home, name, runtime, limits, log) as (_, node):
            log(f"running on {runtime}; Ctrl-C stops it")
            await asyncio.wait([node, interrupted], return_when=asyncio.FIRST_COMPLETED)
            if node.done():
                return node.result()
            log("stopped; as in a power cut, readings that were not yet stored are lost")
            return {}


def insist_on_delivery(name: str, summary: Mapping[str, Any]) -> None:
    if undelivered := summary.get("held", 0) + summary.get("dropped", 0):
        raise UserError(
            f"{undelivered} of {name}'s {summary['taken']} readings were not stored;"
            " check that `sealmote serve` is running"
        )


@asynccontextmanager
async def running(
    home: Home,
    name: str,
    runtime: Runtime,
    limits: Limits,
    log: Callable[[str], None],
    changes: RunChanges = _NO_CHANGES,
) -> AsyncIterator[tuple[NodeProcess, asyncio.Task[dict[str, Any]]]]:
    """Yields its process, and a task that gives its own summary. `log` gets its other lines."""
    with home.locked(f"node-{name}", f"{name} is running already; stop it first"):
        _, command = prepare(home, name, runtime, limits, {**changes, "watched": True})
        again = [*_emulator(runtime), *_CTRL_C] if runtime.is_emulated else command
        process = NodeProcess(home, name, runtime.is_emulated, log)
        await process.start(command)
        follower = asyncio.create_task(process.follow(again))
        try:
            yield process, follower
        finally:
            follower.cancel()
            await process.end()


def _write(folder: Path, files: Mapping[str, bytes]) -> list[str]:
    """Returns their paths within `folder`."""
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
    return list(files)


def _emulator(runtime: Runtime, *files: str) -> list[str]:
    puts = [word for file in files for word in ("--put-path", file)]
    return [str(runtime.program()), "--flash", _FLASH, *puts]


def _on_emulator(runtime: Runtime, folder: Path, code: str, *files: str) -> None:
    command = [*_emulator(runtime, *files), "-c", code]
    result = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
    if result.returncode:
        raise UserError(f"the emulated board did not start: {result.stderr.strip()}")


def _check_bus(name: str, node: NodeSettings, runtime: Runtime) -> None:
    """A node that names a bus must never report simulated readings in its place."""
    if node.bus in (None, Bus.SIMULATED):
        return
    if node.bus is not Bus.I2C or runtime is not Runtime.CPYTHON:
        raise UserError(
            f'{name} has bus = "{node.bus}", but on this machine only --runtime cpython reads a'
            ' sensor, and only on "i2c"; change one, or set bus = "simulated"'
        )
    try:
        LinuxI2c(node.i2c_device).close()
    except OSError as error:
        raise UserError(str(error)) from None


def _claim_key(home: Home, name: str, runtime: Runtime, folder: Path) -> Key:
    """The node's key, or a new one if the old one's counters are elsewhere or gone."""
    emulated = runtime.is_emulated
    holder = "emulated" if emulated else "host"
    with home.editing():
        key_file = home.key_file(name)
        if not key_file.keys:
            raise UserError(f"{name} has no key; give it one with `sealmote node add {name}`")
        key = key_file.keys[-1]
        if any(each.holder == "board" for each in key_file.keys):
            raise UserError(f"{name}'s key is on a board; enrol another node to run here")
        if not key.holder and home.has_heard(name, key):
            raise UserError(
                f"another program has used {name}'s key; enrol another node to run here"
            )
        counters_path = folder / (_FLASH if emulated else counters.file_name(key.generation))
        if key.holder == CARRIED:
            if emulated:
                raise UserError(f"{name} was exported to run on this machine; drop --runtime")
            if not (counters_path.exists() or _as_updated(folder)):
                raise UserError(
                    f"{counters_path} is missing; export {name} again from the observer's home"
                )
            return key
        # With two, a new key is on its way, and the node may have the counters of either.
        if key.holder == holder and counters_path.exists() and len(key_file.keys) == 1:
            return key

        key = home.unused_key(name)
        key = dataclasses.replace(key, holder=holder)
        # Counters first: a crash between the two leaves a key that was never used.
        fresh = folder / counters.file_name(key.generation)
        write_private(fresh, counters.encode(boot=0, reserved=0))
        if emulated:
            (folder / _FLASH).unlink(missing_ok=True)
            try:
                _on_emulator(runtime, folder, "pass", fresh.name)
            finally:
                fresh.unlink()
        KeyFile(key.generation, (key,)).save(home.key_path(name))
    return key
