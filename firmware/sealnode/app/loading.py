"""Makes the one App of this start, and runs the maker's file on it."""

import gc
import sys

from sealnode import const, start
from sealnode.app import App
from sealnode.app.faults import PACKAGE, folder_of
from sealnode.settings import chosen

if False:
    from sealnode.boards import Board
    from sealnode.settings_types import Settings

_NEVER_SLOW = const(0)  # a driver may take seconds to start
_app: "App | None" = None


def run(settings: "Settings", board: "Board") -> None:
    try:
        _make(settings, board).run()
    except SystemExit as ending:
        if ending.args:  # with none, it is a run's limit
            raise


def connected(settings: "Settings | None" = None) -> App:
    if not _app:
        settings = settings or chosen()
        return _make(settings, start.find_board(settings))
    _app._faults.leave()  # the app's file is itself the program, so its import will never end
    return _app


def _make(settings: "Settings", board: "Board") -> App:
    global _app
    app = _app = App(settings, board)

    def set_up() -> None:
        if setup := getattr(__import__(PACKAGE[:-1]), "setup", None):
            setup(app)

    if "app" in settings:
        sys.path += ["lib", folder_of(settings)]  # the second, for the drivers in it
        gc.collect()
        app._faults.call("setup", set_up, _NEVER_SLOW)
        gc.collect()
    return app
