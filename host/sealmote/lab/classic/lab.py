"""What sealmote.toml now says of the lab, so that a node can be enrolled while `serve` runs."""

from contextlib import suppress

from ...home.folder import Home
from ...home.settings import ClassicSettings
from ...support.errors import UserError


class Lab:
    def __init__(self, home: Home) -> None:
        self._home = home
        self._stamp = (0, 0)
        self._nodes: frozenset[str] = frozenset()
        self.settings = ClassicSettings()

    def nodes(self) -> frozenset[str]:
        """Also brings `settings` up to date. A file that cannot be read changes nothing."""
        with suppress(OSError, UserError):
            status = self._home.settings_file.stat()
            if (stamp := (status.st_ino, status.st_ctime_ns)) != self._stamp:
                self._stamp = stamp
                settings = self._home.settings()
                self._nodes = frozenset(name for name, node in settings.nodes.items() if node.lab)
                self.settings = settings.classic
        return self._nodes
