"""Where a node begins, in the folder that holds its node.json.

The rest of the node is imported late, so that `suite.load` finds the heap in one piece.
"""

import gc
import json
import sys

from sealnode import Stop, const, suite
from sealnode import settings as node_json

if False:
    from typing import Any

    from sealnode.app import App
    from sealnode.boards import Board
    from sealnode.settings_types import Settings

# Each boot writes flash and uses up session numbers, so a node that keeps crashing goes slowly.
_CRASH_PAUSE_MS = const(10_000)


def find_board(settings: "Settings") -> "Board":
    if "ways" in settings:
        from sealnode.roaming import resume

        resume(settings)
    if sys.implementation.name == "cpython":
        from sealnode.boards.cpython import CPythonBoard

        return CPythonBoard(settings)
    runtime = "host"
    if sys.platform.startswith("esp"):
        runtime = "emulated"
        try:
            import emulator
        except ImportError:
            if "battery" in settings:
                from sealnode.boards.battery import BatteryBoard

                return BatteryBoard(settings)
            from sealnode.boards.esp import EspBoard

            return EspBoard(settings)
        if emulator.modelled_clock(0):
            from sealnode.boards.timed import TimedBoard

            return TimedBoard(settings)
    from sealnode.boards.micropython import MicroPythonBoard

    return MicroPythonBoard(runtime)


def why_started(settings: "Settings", board: "Board") -> "tuple[str, bytes]":
    """The cause, and what a deep sleep left."""
    from sealnode import rtc_memory

    message = rtc_memory.take(board, settings["seed"])
    kind, content = message[:1], message[1:]
    started = content.decode() if kind == rtc_memory.CRASH else board.reset_cause()
    return started, content if kind == rtc_memory.SLEEP else b""


def run_boot(
    settings: "Settings", board: "Board", app: "App | None" = None
) -> "dict[str, int] | None":
    """All that a chip does from one reset to the next. Gives a summary when a limit is reached."""
    started, slept = why_started(settings, board)
    if settings["lab"]:
        from sealnode import lab

        return lab.run(settings, board, started, slept)
    if settings["profile"] != "sealed":
        raise Stop("only a lab node may send readings unsealed")
    if not settings["deep_sleep"]:
        from sealnode.node import Node

        node = Node(settings, board, started, None, app)
        node.run()
        return node.summary()

    from sealnode.sleeper import Sleeper

    sleeper = Sleeper(settings, board, started, slept, app)
    sleeper.run()
    summary = sleeper.summary()
    # A run with a time limit goes on waking while it holds readings, for as long as others drain.
    late_ms = board.now_ms() - settings["duration_ms"] if "duration_ms" in settings else -1
    draining = summary["held"] and 0 <= late_ms < settings["drain_ms"]
    count = settings.get("count")
    if (sleeper.sampler.finished and not draining) or (count and summary["taken"] >= count):
        return summary
    sleeper.sleep()
    return None


def supervise(settings: "Settings", board: "Board", app: "App | None" = None) -> "dict[str, int]":
    """A run with a limit has someone watching it, so only an endless one survives a crash."""
    while True:
        try:
            if summary := run_boot(settings, board, app):
                return summary
        except Exception as error:
            gc.collect()
            node_json.go_back(settings, error)
            if isinstance(error, ImportError):  # as when node.json needs what the board lacks
                raise Stop("%s: flash the node again" % error)
            is_limited = "count" in settings or "duration_ms" in settings or "replay" in settings
            if is_limited or isinstance(error, Stop):
                raise
            _restart(settings, board, "crash: %s: %s" % (type(error).__name__, error))


def _restart(settings: "Settings", board: "Board", reason: str) -> None:
    from sealnode import rtc_memory

    print(reason)
    rtc_memory.leave(board, settings["seed"], rtc_memory.CRASH + reason[:100].encode())
    if settings["deep_sleep"]:
        board.deep_sleep(max(settings["interval_ms"], _CRASH_PAUSE_MS))
        return
    for _ in range(_CRASH_PAUSE_MS // 250):
        board.service()
        board.sleep_ms(250)
    board.restart()


def __getattr__(name: str) -> "Any":
    """`start.Node`, for the benchmarks."""
    if name != "Node":
        raise AttributeError(name)
    from sealnode.node import Node

    return Node


def main(settings: "Settings | None" = None) -> None:
    """The code that came by cable gives `settings` to the code that an update brought."""
    board = None
    try:
        try:
            if not settings:
                settings = node_json.chosen()
                if __name__ not in sys.modules:
                    from sealnode.start import main as updated

                    updated(settings)
                    node_json.go_back(settings, Stop("its code has ended"))
                    return
            suite.load(settings)
            board = find_board(settings)
            if "app" in settings or "no_bme280" in settings:
                from sealnode.app.loading import run

                run(settings, board)
            else:
                print(json.dumps(supervise(settings, board)))
            node_json.go_back(settings, Stop("its program has ended"))
        finally:
            if board:
                board.release()
    except KeyboardInterrupt:
        pass
    except SystemExit as ending:
        node_json.go_back(settings, ending)
        raise
    except Exception as error:
        gc.collect()
        node_json.go_back(settings, error)
        # Said here, since a node that is out of memory may fail to import any more.
        kind = "" if isinstance(error, Stop) else type(error).__name__ + ": "
        print("stopped: %s%s" % (kind, error))
        from sealnode.stopping import halt

        halt(bool(settings and settings["deep_sleep"]))
