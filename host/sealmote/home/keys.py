"""A node's key file, keys/NAME.json."""

import hmac
import json
import secrets
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from ..support.errors import UserError
from ..support.files import write_private

_FORMAT = 1
_KEY_BYTES = 32


@dataclass(frozen=True)
class Key:
    """`holder` says where its counters are: "host", "emulated", "board", or "" while unused.

    In the small home of an exported node it is "carried", and in the observer's, "board".
    In a backup, one that was unused is "unknown".
    A key has one holder for life, because a second would count from zero again.
    """

    generation: int
    secret: bytes = field(repr=False)
    holder: str = field(default="", compare=False)

    @cached_property
    def id(self) -> str:
        """Names it in the store, and tells nothing of it."""
        return hmac.digest(self.secret, b"sealmote key id", "sha256")[:8].hex()


@dataclass(frozen=True)
class KeyFile:
    """`generation` is the highest ever issued. A revoked node keeps it, and has no keys."""

    generation: int = 0
    keys: tuple[Key, ...] = ()

    def replaced(self) -> "KeyFile":
        key = Key(self.generation + 1, secrets.token_bytes(_KEY_BYTES))
        return KeyFile(key.generation, (key,))

    def save(self, path: Path) -> None:
        keys = [
            {"generation": key.generation, "key": key.secret.hex(), "holder": key.holder}
            for key in self.keys
        ]
        content = {"format": _FORMAT, "generation": self.generation, "keys": keys}
        write_private(path, json.dumps(content, indent=2) + "\n")

    @staticmethod
    def load(path: Path) -> "KeyFile":
        try:
            content = json.loads(path.read_bytes())
            if content["format"] > _FORMAT:
                raise UserError(f"{path} is from a newer Sealmote; upgrade Sealmote")
            keys = tuple(
                Key(int(key["generation"]), bytes.fromhex(key["key"]), str(key["holder"]))
                for key in content["keys"]
            )
            if any(len(key.secret) != _KEY_BYTES for key in keys):
                raise ValueError
            return KeyFile(int(content["generation"]), keys)
        except (ValueError, KeyError, TypeError, OverflowError):
            raise UserError(
                f"{path} is damaged; restore it from a backup, or delete it and add the node again"
            ) from None
