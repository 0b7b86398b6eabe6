"""Connecting a little at a time, so that a dead server holds up no contact and no other task."""

import errno

if False:
    from socket import socket

    from sealnode.app import App


class Dialler:
    """The board, as a link sees it. `dial` raises EINPROGRESS until it has a connection."""

    def __init__(self, app: "App") -> None:
        board = app._board
        self._app, self.board = app, board
        self.now_ms, self.ready, self.sleep_ms = board.now_ms, board.ready, board.sleep_ms
        self._sock: socket | None = None
        self._deadline_ms = 0

    def dial(self, host: str, port: int) -> "socket":
        if not self._sock:
            self._sock = self.board.dial(host, port)
            self._deadline_ms = self.now_ms() + self._app._settings["timeout_ms"]
        sock = self._sock
        is_ready = self.ready(sock, True, min(self._app._longest_wait_ms, 250))
        if not is_ready and self.now_ms() < self._deadline_ms:
            raise OSError(errno.EINPROGRESS)
        self._sock = None
        if not is_ready:
            sock.close()
            raise OSError("the server did not answer in time")
        return sock
