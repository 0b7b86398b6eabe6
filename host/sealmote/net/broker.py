"""The broker that a home runs when it names none: Mosquitto if it is installed, else amqtt."""

import asyncio
import logging
import os
import re
import shutil
import subprocess
import tempfile
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from importlib import metadata
from pathlib import Path
from typing import Any

from ..support import processes
from ..support.errors import UserError
from ..support.listening import local_address, raise_file_limit, reserved
from .mqtt import Broker

_log = logging.getLogger(__name__)
_START_S = 10
_RESTART_PAUSE_S = 1
_NOBODY = 65534
_MOSQUITTO_SETTINGS = Path(__file__).with_name("mosquitto.conf").read_text()


@asynccontextmanager
async def own_broker(address: str, port: int) -> AsyncIterator[Broker]:
    with reserved(address, port, "--mqtt-port") as (address, port):
        raise_file_limit()  # which Mosquitto inherits
        program = find_mosquitto()
        running = _mosquitto(program, address, port) if program else _amqtt(address, port)
        async with running as description:
            yield Broker(local_address(address), port, description)


def find_mosquitto() -> str | None:
    """SEALMOTE_MOSQUITTO names the program, and chooses amqtt when it is empty."""
    named = os.environ.get("SEALMOTE_MOSQUITTO")
    if named is None:  # Debian puts it in sbin, which is not on a user's path
        path = os.pathsep.join([*os.get_exec_path(), "/usr/sbin", "/usr/local/sbin"])
        return shutil.which("mosquitto", path=path)
    if named and not shutil.which(named):
        raise UserError(f"SEALMOTE_MOSQUITTO names {named}, which is not a program; unset it")
    return named or None


@asynccontextmanager
async def _mosquitto(program: str, address: str, port: int) -> AsyncIterator[str]:
    usage = subprocess.run([program, "-h"], capture_output=True, text=True, check=False).stdout
    version = re.search(r"version (\S+)", usage)
    # Mosquitto would drop root by itself, and that would cut the tether.
    as_root = os.name == "posix" and os.geteuid() == 0
    user: dict[str, Any] = (
        {"user": _NOBODY, "group": _NOBODY, "extra_groups": []} if as_root else {}
    )

    with tempfile.TemporaryDirectory(prefix="sealmote-") as folder:
        settings = Path(folder, "mosquitto.conf")
        settings.write_text(_MOSQUITTO_SETTINGS.format(port=port, address=address))
        settings.chmod(0o644)
        os.chmod(folder, 0o755)
        command = processes.tethered([program, "-c", str(settings)])

        async def start() -> asyncio.subprocess.Process:
            # A session of its own, so that Ctrl-C stops the observer before its broker.
            return await asyncio.create_subprocess_exec(
                *command, stderr=subprocess.DEVNULL, start_new_session=True, **user
            )

        process = await start()

        async def keep_running() -> None:
            nonlocal process
            while True:
                _log.warning("Mosquitto ended with status %d; restarting it", await process.wait())
                await asyncio.sleep(_RESTART_PAUSE_S)
                process = await start()

        try:
            await _await_listening(process, local_address(address), port)
            async with processes.in_background(keep_running()):
                yield f"mosquitto {version[1]}" if version else "mosquitto"
        finally:
            await processes.end(process)


async def _await_listening(process: asyncio.subprocess.Process, host: str, port: int) -> None:
    deadline = asyncio.get_running_loop().time() + _START_S
    while process.returncode is None and asyncio.get_running_loop().time() < deadline:
        with suppress(OSError):
            _, writer = await asyncio.open_connection(host, port)
            writer.close()
            return
        await asyncio.sleep(0.02)
    raise UserError(
        f"Mosquitto did not start on port {port}; to do without it, set SEALMOTE_MOSQUITTO="
    )


@asynccontextmanager
async def _amqtt(address: str, port: int) -> AsyncIterator[str]:
    import amqtt.broker

    for noisy in ("amqtt", "transitions"):  # they log each client that leaves as an error
        logging.getLogger(noisy).setLevel(logging.CRITICAL)
    server = amqtt.broker.Broker(
        {
            "listeners": {"default": {"type": "tcp", "bind": f"{address}:{port}"}},
            "session_expiry_interval": 0,  # or it keeps every client that ever came
            "plugins": {
                "amqtt.plugins.authentication.AnonymousAuthPlugin": {"allow_anonymous": True}
            },
        }
    )
    await server.start()
    if not address.startswith("127."):
        _log.warning("amqtt sets no limit on what a stranger may send; install Mosquitto")
    try:
        yield f"amqtt {metadata.version('amqtt')}"
    finally:
        await server.shutdown()
