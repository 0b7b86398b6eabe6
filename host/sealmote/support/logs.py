"""The log, on standard error."""

import logging
import os
import sys
from contextlib import suppress
from dataclasses import dataclass
from time import monotonic

from .escapes import escaped

_WINDOW_S = 600
_LINES_IN_WINDOW = 5
_REMEMBERED_KINDS = 4096
_SYSLOG_PRIORITIES = {logging.CRITICAL: 2, logging.ERROR: 3, logging.WARNING: 4}


@dataclass
class _Window:
    began_s: float
    lines: int = 0


class _Formatter(logging.Formatter):
    def formatMessage(self, record: logging.LogRecord) -> str:
        """A traceback is added after this, and keeps its lines."""
        return escaped(super().formatMessage(record))


class _Stderr(logging.Handler):
    """Looks sys.stderr up each time, since a live table replaces it in order to stay below."""

    def __init__(self, bounded: bool) -> None:
        super().__init__()
        self._bounded = bounded
        self._journal = _is_journal()
        self._windows: dict[tuple[str, str], _Window] = {}
        stamp = "" if self._journal else "%(asctime)s "
        self.setFormatter(_Formatter(f"{stamp}%(message)s", "%Y-%m-%d %H:%M:%S"))

    def emit(self, record: logging.LogRecord) -> None:
        note = self._admit(record) if self._bounded else ""
        if note is None:
            return
        priority = f"<{_SYSLOG_PRIORITIES.get(record.levelno, 6)}>" if self._journal else ""
        with suppress(OSError):  # a full disk or a closed pipe must not stop an observer
            print(f"{priority}{self.format(record)}{note}", file=sys.stderr, flush=True)

    def _admit(self, record: logging.LogRecord) -> str | None:
        """What to add to the line, or None to leave it out.

        Lines are alike if they share their wording and first value, which is mostly a node's name.
        """
        first = record.args[0] if isinstance(record.args, tuple) and record.args else ""
        kind, now_s, left_out = (str(record.msg), str(first)), monotonic(), 0
        window = self._windows.pop(kind, None) or _Window(now_s)
        if now_s - window.began_s >= _WINDOW_S:
            left_out, window = window.lines - _LINES_IN_WINDOW, _Window(now_s)
        self._windows[kind] = window
        if len(self._windows) > _REMEMBERED_KINDS:
            del self._windows[next(iter(self._windows))]
        window.lines += 1
        if window.lines > _LINES_IN_WINDOW:
            return None
        if window.lines == _LINES_IN_WINDOW:
            return f" (more like this are left out for up to {_WINDOW_S // 60} minutes)"
        return f" ({left_out} like this were left out)" if left_out > 0 else ""


def _is_journal() -> bool:
    """Children inherit the variable, so it counts only if it names our own standard error."""
    with suppress(OSError):
        status = os.fstat(2)
        return os.environ.get("JOURNAL_STREAM") == f"{status.st_dev}:{status.st_ino}"
    return False


def start_logging(level: int = logging.INFO, *, bounded: bool = False) -> None:
    """`bounded` limits repetition, for a command that runs unattended."""
    logging.basicConfig(handlers=[_Stderr(bounded)])
    logging.getLogger("sealmote").setLevel(level)
