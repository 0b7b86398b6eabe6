"""Runs the outputs that follow the store in a process of their own, so that none delays an ACK.

Threads would not do: one that is catching up would hold Python's lock against the observer.
"""

import asyncio
import dataclasses
import json
import logging
import os
import subprocess
import sys
import threading
from collections.abc import AsyncIterator
from contextlib import ExitStack, asynccontextmanager
from pathlib import Path

from ..home.folder import Home
from ..net.mqtt import Broker
from ..store import cursors, database
from ..support import processes
from ..support.errors import UserError
from ..support.extras import require
from ..support.logs import start_logging
from .exposure import warning_of_exposure
from .feed import Feed
from .following import Follower, Output
from .home_assistant import service as home_assistant

_log = logging.getLogger(__name__)
_RESTART_PAUSE_S = 5
_LAST_PAGE_S = 2


def outputs_of(home: Home) -> list[Output]:
    settings = home.settings()
    found: list[Output] = [Feed(home, settings.feed)] if settings.feed else []
    if settings.postgres:
        require("postgres", "psycopg")
        from .postgres.output import Postgres

        found.append(Postgres(home, settings.postgres))
    return found


@asynccontextmanager
async def forwarding(home: Home, nodes_broker: Broker) -> AsyncIterator[None]:
    """The store exists by now, and retention has not begun."""
    home_assistant.check(home)
    names = [output.name for output in outputs_of(home)]
    with database.reading(home.store_file) as db:
        known = cursors.positions(db)
    if known.keys() != set(names):
        with database.changing(home.store_file) as db:
            cursors.keep_only(db, names)
        for name in known.keys() - names:
            _log.warning("[%s] has left the settings, so retention no longer waits for it", name)
    if not (names or home.settings().home_assistant):
        yield
        return

    async def start() -> asyncio.subprocess.Process:
        command = processes.tethered([sys.executable, "-m", __name__, str(home.folder)])
        child = await asyncio.create_subprocess_exec(
            *command, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL, start_new_session=True
        )
        assert child.stdin
        # It may hold a password, so it is no argument.
        child.stdin.write(
            json.dumps(dataclasses.asdict(nodes_broker), default=str).encode() + b"\n"
        )
        return child

    process = await start()

    async def keep_running() -> None:
        nonlocal process
        while True:
            _log.warning("the outputs ended with status %d; restarting them", await process.wait())
            await asyncio.sleep(_RESTART_PAUSE_S)
            process = await start()

    try:
        async with processes.in_background(keep_running()):
            yield
    finally:
        await processes.end(process)


async def _run(home: Home, nodes_broker: Broker) -> None:
    stop, loop = threading.Event(), asyncio.get_running_loop()

    def follow(output: Output) -> None:
        with ExitStack() as stack:
            if isinstance(output, Feed):
                stack.enter_context(
                    warning_of_exposure(output.broker, nodes_broker, output.topics, output.name)
                )
            Follower(home, output, stop).run()

    # Daemons, since a look-up or a statement that hangs cannot be interrupted.
    threads = [threading.Thread(target=follow, args=[o], daemon=True) for o in outputs_of(home)]
    # Standard input ends when `serve` has gone, however it went.
    watcher = threading.Thread(target=os.read, args=[sys.stdin.fileno(), 1], daemon=True)
    with processes.interruption() as interrupted:
        for thread in *threads, watcher:
            thread.start()
        async with home_assistant.publishing(home, nodes_broker):
            while not interrupted.done() and all(each.is_alive() for each in (*threads, watcher)):
                await asyncio.wait([interrupted], timeout=1)
            stop.set()
        for thread in threads:
            await loop.run_in_executor(None, thread.join, _LAST_PAGE_S)


if __name__ == "__main__":
    start_logging(bounded=True)
    fields = json.loads(sys.stdin.readline())
    try:
        asyncio.run(_run(Home(Path(sys.argv[1])), Broker(**fields)))
    except UserError as error:
        sys.exit(f"error: {error}")
