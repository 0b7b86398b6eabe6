"""The two ends of a trial."""

import os

from sealnode.protocol.backlog import Backlog
from sealnode.update import folder

if False:
    from sealnode.node import Node

_MOST_READINGS = 255


def keep(node: "Node") -> None:
    settings = node._settings
    try:
        settings["trial"][0].keep()
    except OSError as error:
        settings["trial"][0].fail("it could not be saved: %s" % error)
    settings["trial"].clear()
    print("update: kept")
    node._describe()
    try:
        folder.sweep(settings)
        for name in os.listdir("."):
            # A later key's counters stay, since the same key may be sent again.
            if (
                name.startswith("counters-")
                and int(name[9:].split(".")[0]) < settings["generation"]
            ):
                os.remove(name)
    except (OSError, ValueError):
        pass


def give_up(node: "Node") -> None:
    try:
        _save_readings(node)
    finally:
        cause = "%s: %s" % (node._link.server, node._fault or "nothing answers")
        node._settings["trial"][0].fail(cause)


def _save_readings(node: "Node") -> None:
    """Not those that were sent. They may be stored, and would then be stored twice."""
    backlog = node._backlog
    skipped = max(node._sender.unsent - backlog.first, backlog.held - _MOST_READINGS, 0)
    backlog.first += skipped
    backlog.held -= skipped
    # Another app's values would have no names, so then only the BME280's are kept.
    with_rows = not node._settings["new_code"] and hasattr(backlog, "row")
    now_ms = node._board.now_ms()
    if with_rows or "no_bme280" not in node._settings:
        saved = backlog.saved(now_ms) if with_rows else Backlog.saved(backlog, now_ms)
        node._board.save(folder.READINGS, bytes((with_rows,)) + saved)
