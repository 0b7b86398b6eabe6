"""Chooses what runs at a start, and goes back from an update that fails.

An update never replaces this: each start runs the copy that came by cable. Two renames decide all.

    NEXT -> TRIED        at a start, which then runs it. No later start will
    TRIED -> node.json   once it has delivered
"""

import os
import sys

from sealnode import const, settings, update

if False:
    from typing import Any

    from sealnode.settings_types import Settings

NEXT = "updates/next.json"
TRIED = "updates/tried.json"
CAUSE = "updates/cause"
RESTART_STATUS = const(75)  # `node run` starts the node again after this one
CAUSE_BYTES = const(200)
_WATCHDOG_MS = const(60_000)


class Trial:
    _has_failed = False

    def keep(self) -> None:
        rename(TRIED, settings.FILE)

    def fail(self, cause: str) -> None:
        """Does not return."""
        try:
            if not self._has_failed:  # on a computer, the way out passes other handlers
                self._has_failed = True
                print("update: going back:", cause)
                with open(CAUSE, "wb") as file:
                    file.write(cause.encode()[:CAUSE_BYTES])
        finally:
            restart()


def choose() -> "Settings":
    """If they come with other code, what is imported after this is that code."""
    trial = None
    if exists(NEXT):
        try:
            rename(NEXT, TRIED)
            trial = Trial()
        except OSError:
            pass
    try:
        chosen = settings.load(TRIED if trial else settings.FILE)
    except Exception as error:
        if trial:
            trial.fail("its settings cannot be read: %s" % type(error).__name__)
        raise
    if trial:
        print("update: on trial for %d s" % (chosen["trial_ms"] // 1000))
        chosen["trial"] = [trial]
        if sys.platform == "esp32" and _chip():  # new code could hang before it sets its own
            _chip().WDT(timeout=_WATCHDOG_MS)
    elif exists(TRIED) or exists(NEXT):
        chosen["went_back"] = [True]
    else:
        update.unload()
    folders = chosen.get("folders", {})
    for package in folders:
        sys.path.insert(0, folders[package])
    if "sealnode" in folders or "sealcrypto" in folders:
        for name in list(sys.modules):
            if name.split(".")[0] in ("sealnode", "sealcrypto"):
                del sys.modules[name]
    return chosen


def exists(path: str) -> bool:
    try:
        os.stat(path)
    except OSError:
        return False
    return True


def rename(old: str, new: str) -> None:
    getattr(os, "replace", os.rename)(old, new)
    settle("updates")
    settle(".")


def settle(path: str) -> None:
    """Waits until a computer has it on its disk. A chip's filesystem has already."""
    if sys.implementation.name == "cpython" and os.name == "posix":
        handle = os.open(path, os.O_RDONLY)
        try:
            os.fsync(handle)
        finally:
            os.close(handle)


def restart() -> None:
    if machine := _chip():
        machine.reset()
    sys.exit(RESTART_STATUS)


def _chip() -> "Any":
    """The module `machine`, which an emulated board lacks and a computer's can't reset."""
    try:
        return sys.platform.startswith("esp") and __import__("machine")
    except ImportError:
        return None
