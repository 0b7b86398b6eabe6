"""What a file holds, read again only when it has changed."""

import time
from collections.abc import Callable
from pathlib import Path
from typing import Generic, TypeVar

from .errors import UserError

# A file system's clock is coarse: a second change this soon could leave the file's time as it is.
_COARSE_NS = 20_000_000
T = TypeVar("T")


def _stamp(path: Path) -> tuple[int, int]:
    try:
        status = path.stat()
    except OSError:  # the loader says why, or does without the file
        return 0, 0
    return status.st_ino, status.st_ctime_ns


class Watched(Generic[T]):
    """`value` is the last that could be loaded, and `fault` says why the newest could not."""

    def __init__(self, path: Path, load: Callable[[], T], initial: T) -> None:
        self._path, self._load = path, load
        self._stamp: tuple[int, int] | None = None
        self.value, self.has_loaded = initial, False
        self.fault: str | None = None

    def refresh(self) -> bool:
        """Returns whether the value or the fault may have changed."""
        if (stamp := _stamp(self._path)) == self._stamp:
            return False
        self._stamp = stamp if abs(time.time_ns() - stamp[1]) > _COARSE_NS else None
        try:
            self.value, self.has_loaded, self.fault = self._load(), True, None
        except UserError as error:
            self.fault = str(error)
        except OSError as error:  # out of file handles, perhaps, so the next call tries again
            earlier, self.fault, self._stamp = self.fault, f"{self._path}: {error.strerror}", None
            return self.fault != earlier
        return True

    def current(self) -> T:
        self.refresh()
        return self.value
