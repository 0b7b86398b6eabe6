"""Fetches a pinned file into the cache, where it gets its name only if its hash is right."""

import hashlib
import os
import re
from dataclasses import dataclass
from http.client import HTTPException, HTTPResponse
from pathlib import Path
from urllib.error import URLError
from urllib.request import urlopen

from ...support.errors import UserError
from ...support.files import drafting
from ...support.folders import user_cache
from .dialogue import Dialogue

_MIRROR = "SEALMOTE_FIRMWARE_MIRROR"
_SILENCE_S = 30
_CHUNK_BYTES = 1 << 16
_LARGEST_BYTES = 1 << 30  # for a file whose size is not pinned


@dataclass(frozen=True)
class Download:
    title: str
    url: str
    sha256: str
    size: int | None = None

    @property
    def name(self) -> str:
        return self.url.rpartition("/")[2]

    @property
    def path(self) -> Path:
        return user_cache() / "downloads" / self.name

    def address(self) -> str:
        if not (mirror := os.environ.get(_MIRROR)):
            return self.url
        # Addresses are printed, so one may not hold a password.
        if not re.fullmatch(r"https?://[^\s@?#]+", mirror):
            raise UserError(
                f"{_MIRROR} must be the http or https address of a folder, with no password;"
                " correct it or unset it"
            )
        return f"{mirror.rstrip('/')}/{self.name}"

    def is_cached(self) -> bool:
        try:
            return _sha256(self.path) == self.sha256
        except OSError:
            return False

    def describe(self) -> str:
        size = f"{self.size / 1e6:.1f} MB" if self.size else "size not known"
        state = f"cached as {self.path}" if self.is_cached() else "not cached"
        return f"{self.title}: {self.address()} ({size}, checked by SHA-256, {state})"

    def fetch(self, dialogue: Dialogue) -> Path:
        """Does not ask. A file that was put in the cache by hand is checked like any other."""
        if self.is_cached():
            return self.path
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            if self.path.exists():
                dialogue.say(f"warning: {self.path} had the wrong SHA-256, and was removed")
                self.path.unlink()
            with drafting(self.path) as draft:
                self._receive(draft, dialogue)
                if _sha256(draft) != self.sha256:
                    raise self._failure("it has the wrong SHA-256, and was discarded")
        except OSError as error:
            raise UserError(
                f"cannot save {self.path} ({error.strerror}); make room, or allow writing there"
            ) from None
        return self.path

    def _receive(self, draft: Path, dialogue: Dialogue) -> None:
        try:
            response = urlopen(self.address(), timeout=_SILENCE_S)
        except (OSError, HTTPException, ValueError) as error:
            cause = error.reason if type(error) is URLError else error
            reason = getattr(cause, "strerror", None) or str(cause)
            raise self._failure(" ".join(reason.split())[:120]) from None
        with response, draft.open("wb") as file, dialogue.progress(self.name) as progress:
            announced = response.length
            expected = announced or self.size
            while chunk := self._read(response):
                file.write(chunk)
                if file.tell() > (self.size or _LARGEST_BYTES):
                    raise self._failure("it is larger than the pinned file, and was discarded")
                progress(file.tell() / expected if expected else 0)
            if expected and file.tell() < expected:
                raise self._failure(f"it was cut off at {file.tell():,} of {expected:,} bytes")

    def _read(self, response: HTTPResponse) -> bytes:
        try:
            return response.read(_CHUNK_BYTES)
        except (OSError, HTTPException):
            raise self._failure("it was cut off") from None

    def _failure(self, cause: str) -> UserError:
        return UserError(
            f"cannot download {self.address()} ({cause});"
            f" try again, or fetch it by hand and save it as {self.path}"
        )


def _sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
