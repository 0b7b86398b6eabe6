"""keys/renames.list: each rename of a node, oldest first."""

import json
from collections.abc import Container
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from ..support.errors import UserError
from ..support.files import write_private

_FORMAT = 1


class Rename(NamedTuple):
    old: str
    new: str
    is_pending: bool  # the node may still call by the old name


@dataclass(frozen=True)
class Renames:
    entries: tuple[Rename, ...] = ()

    def in_force(self, listed: Container[str]) -> "Renames":
        """The last takes effect when sealmote.toml has it, which is written after this file."""
        if self.entries and self.entries[-1].old in listed and self.entries[-1].new not in listed:
            return Renames(self.entries[:-1])
        return self

    def aliases(self) -> dict[str, str]:
        """Each old name that a node may call by, with that node's name now."""
        found: dict[str, str] = {}
        for old, new, is_pending in self.entries:
            found = {alias: new if name == old else name for alias, name in found.items()}
            found.pop(new, None)
            if is_pending:
                found[old] = new
        return found

    def identities(self) -> dict[str, str]:
        """What outlasts a rename, by the node's name now. Any other node's is its name.

        A name that has been given up gets a new one, for the next node to have it.
        """
        found: dict[str, str] = {}
        for number, (old, new, _) in enumerate(self.entries, 1):
            found[new], found[old] = found.get(old, old), f"{old}_{number}"
        return found

    def settled(self, name: str) -> "Renames":
        """Once that node has its name."""
        aliases = self.aliases()
        return Renames(
            tuple(
                each._replace(is_pending=False) if aliases.get(each.old) == name else each
                for each in self.entries
            )
        )

    def save(self, path: Path) -> None:
        write_private(path, json.dumps({"format": _FORMAT, "renames": self.entries}) + "\n")

    @staticmethod
    def load(path: Path) -> "Renames":
        if not path.exists():
            return Renames()
        try:
            content = json.loads(path.read_bytes())
            if content["format"] > _FORMAT:
                raise UserError(f"{path} is from a newer Sealmote; upgrade Sealmote")
            return Renames(tuple(Rename(str(a), str(b), bool(c)) for a, b, c in content["renames"]))
        except (ValueError, KeyError, TypeError):
            raise UserError(f"{path} is damaged; restore it from a backup") from None
