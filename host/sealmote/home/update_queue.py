"""keys/updates/: what each node was given, and the update that waits for it.

NAME.update holds secrets, and is deleted when the node has kept it or gone back. Whoever changes
these files holds the home's lock for editing.
"""

import hashlib
import json
import os
import struct
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from ..support.files import flush_folder, make_folder, write_private

_FORMAT = 1
_HEAD = struct.Struct(">B8s14sII32s")


class Waiting(NamedTuple):
    id: bytes
    mark: bytes  # that the node will have
    generation: int  # of the key that it will have
    length: int
    digest: bytes


@dataclass
class Given:
    """Manifests, by their marks in hex. `last` describes the last update that was queued."""

    manifests: dict[str, dict[str, Any]] = field(default_factory=dict)
    by_cable: str | None = None
    last: dict[str, Any] | None = None


class UpdateQueue:
    def __init__(self, keys_folder: Path) -> None:
        self.folder = keys_folder / "updates"

    def names(self) -> set[str]:
        """Of the nodes for which one waits."""
        files = os.listdir(self.folder) if self.folder.exists() else []
        return {name.removesuffix(".update") for name in files if name.endswith(".update")}

    def given(self, name: str) -> Given:
        """A file that is lost only makes the next update a whole one."""
        try:
            content = json.loads((self.folder / f"{name}.json").read_bytes())
            return Given(**content) if content.pop("format") == _FORMAT else Given()
        except (OSError, ValueError, KeyError, TypeError, AttributeError):
            return Given()

    def save_given(self, name: str, given: Given) -> None:
        make_folder(self.folder, 0o700)
        write_private(self.folder / f"{name}.json", json.dumps({"format": _FORMAT} | asdict(given)))

    def add(self, name: str, update_id: bytes, mark: bytes, generation: int, body: bytes) -> None:
        digest = hashlib.sha256(body).digest()
        head = _HEAD.pack(_FORMAT, update_id, mark, generation, len(body), digest)
        write_private(self._path(name), head + body)

    def waiting(self, name: str) -> Waiting | None:
        return self.read(name, 0, 0)[0]

    def read(self, name: str, at: int, most: int) -> tuple[Waiting | None, bytes]:
        """With a piece of it."""
        try:
            with self._path(name).open("rb") as file:
                version, *fields = _HEAD.unpack(file.read(_HEAD.size))
                waiting = Waiting(*fields)
                size = os.fstat(file.fileno()).st_size
                if version != _FORMAT or size != _HEAD.size + waiting.length:
                    return None, b""
                file.seek(at, os.SEEK_CUR)
                return waiting, file.read(most)
        except (OSError, struct.error):
            return None, b""

    def erase(self, name: str) -> None:
        if self._path(name).exists():
            self._path(name).unlink()
            flush_folder(self.folder)

    def forget(self, name: str) -> None:
        self.erase(name)
        (self.folder / f"{name}.json").unlink(missing_ok=True)

    def move(self, old: str, new: str) -> None:
        for suffix in ".json", ".update":
            if (path := self.folder / (old + suffix)).exists():
                path.replace(self.folder / (new + suffix))

    def _path(self, name: str) -> Path:
        return self.folder / f"{name}.update"
