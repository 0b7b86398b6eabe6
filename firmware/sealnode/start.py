"""Where a node begins, in the folder that holds its node.json.

The rest of the node is imported late, so that `suite.load` finds the heap in one piece.
"""

import gc
import json
import sys

from . import Stop, const, settings, suite

if False:
    from typing import Any

    from .boards import Board

# Each boot writes flash and uses up session numbers, so a node that keeps crashing goes slowly.
_CRASH_PAUSE_MS = const(10_000)


def find_board(given: "dict[str, Any]") -> "Board":
    if sys.implementation.name == "cpython":
        from .boards.cpython import CPythonBoard

        return CPythonBoard(given)
    runtime = "host"
    if sys.platform.startswith("esp"):
        runtime = "emulated"
        try:
            import emulator  # noqa: F401
        except ImportError:
            from .boards.esp import EspBoard

            return EspBoard(given)
    from .boards.micropython import MicroPythonBoard

    return MicroPythonBoard(runtime)


def live(given: "dict[str, Any]", board: "Board") -> "dict[str, int] | None":
    """All that a chip does from one reset to the next. Gives a summary when a limit is reached."""
    from . import kept

    message = kept.take(board, given["seed"])
    kind, content = message[:1], message[1:]
    started = content.decode() if kind == kept.CRASH else board.reset_cause()
    if given["lab"]:
        from . import lab

        return lab.live(given, board, started)
    if given["profile"] != "sealed":
        raise Stop("only a lab node may send readings unsealed")
    if not given["deep_sleep"]:
        from .node import Node

        node = Node(given, board, started)
        node.run()
        return node.summary()

    from .sleeper import Sleeper

    sleeper = Sleeper(given, board, started, content if kind == kept.SLEEP else b"")
    sleeper.run()
    summary = sleeper.summary()
    # A run with a time limit goes on waking while it holds readings, for as long as others drain.
    late_ms = board.now_ms() - given["duration_ms"] if "duration_ms" in given else -1
    draining = summary["held"] and 0 <= late_ms < given["drain_ms"]
    if (sleeper.sampler.finished and not draining) or summary["taken"] == given.get("count"):
        return summary
    sleeper.sleep()
    return None


def supervise(given: "dict[str, Any]", board: "Board") -> "dict[str, int]":
    """A run with a limit has someone watching it, so only an endless one survives a crash."""
    while True:
        try:
            if summary := live(given, board):
                return summary
        except Stop:
            raise
        except Exception as error:
            if "count" in given or "duration_ms" in given or "replay" in given:
                raise
            gc.collect()
            _restart(given, board, "crash: %s: %s" % (type(error).__name__, error))


def _restart(given: "dict[str, Any]", board: "Board", reason: str) -> None:
    from . import kept

    print(reason)
    kept.leave(board, given["seed"], kept.CRASH + reason[:100].encode())
    if given["deep_sleep"]:
        board.deep_sleep(max(given["interval_ms"], _CRASH_PAUSE_MS))
        return
    for _ in range(_CRASH_PAUSE_MS // 250):
        board.service()
        board.sleep_ms(250)
    board.restart()


def __getattr__(name: str) -> "Any":
    """`start.Node`, for the benchmarks."""
    if name != "Node":
        raise AttributeError(name)
    from .node import Node

    return Node


def main() -> None:
    given = board = None
    try:
        try:
            given = settings.load()
            suite.load(given)
            board = find_board(given)
            print(json.dumps(supervise(given, board)))
        finally:
            if board:
                board.release()
    except KeyboardInterrupt:
        pass
    except Exception as error:
        gc.collect()
        # Said here, since a node that is out of memory may fail to import any more.
        kind = "" if isinstance(error, Stop) else type(error).__name__ + ": "
        print("stopped: %s%s" % (kind, error))
        from .stopping import halt

        halt(bool(given and given["deep_sleep"]))


def probe() -> None:
    """Prints which sensor answers, for `sealmote flash`."""
    given = settings.load()
    suite.load(given)
    from .protocol.backlog import Backlog
    from .sampler import Sampler

    board = find_board(given)
    try:
        sampler = Sampler(given, board, Backlog(1))
        sampler.poll(board.now_ms())
    finally:
        board.release()
    print(json.dumps({"sensor": sampler.sensor, "fault": sampler.fault}))
