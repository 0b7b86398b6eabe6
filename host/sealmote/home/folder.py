"""A home: the folder that holds the settings, the keys and the store."""

import difflib
import json
import shutil
import tomllib
from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from fnmatch import fnmatch
from pathlib import Path

from ..store import database, orders
from ..store.key_states import KeyStates
from ..support import checked_toml
from ..support.errors import UserError
from ..support.files import locked, make_folder, write_private
from .keys import Key, KeyFile
from .renames import Renames
from .settings import NodeSettings, Secrets, ServeSettings, Settings, checked_node_name
from .update_queue import UpdateQueue

_NEW_SETTINGS = Path(__file__).with_name("new_settings.toml").read_text()
_PRIVATE = ("keys", "nodes", "run", "secrets.toml", "store.sqlite*", "power.sqlite*")
_EDIT_WAIT_S = 30


class Home:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.settings_file = folder / "sealmote.toml"
        self.secrets_file = folder / "secrets.toml"
        self.keys_folder = folder / "keys"
        self.renames_file = self.keys_folder / "renames.list"
        self.updates = UpdateQueue(self.keys_folder)
        self.store_file = folder / "store.sqlite"
        self.power_file = folder / "power.sqlite"
        self._run_folder = folder / "run"
        self._serving_file = self._run_folder / "serving.json"

    @classmethod
    def create(cls, folder: Path, settings_text: str = _NEW_SETTINGS) -> "Home":
        home = cls(folder)
        if home.settings_file.exists():
            raise UserError(f"{folder} is a home already; enrol a node with `sealmote node add`")
        folder.mkdir(parents=True, exist_ok=True)
        make_folder(home.keys_folder, 0o700)
        with (folder / ".gitignore").open("a") as ignored:
            if ignored.tell():  # its last line may have no end
                ignored.write("\n")
            ignored.writelines(f"/{name}\n" for name in _PRIVATE)
        write_private(home.settings_file, settings_text)
        return home

    @classmethod
    def open(cls, folder: Path) -> "Home":
        home = cls(folder)
        if not home.settings_file.exists():
            raise UserError(
                f"{folder.resolve()} has no sealmote.toml; run `sealmote init`, or give --home DIR"
            )
        return home

    def owns(self, path: Path) -> bool:
        """Whether writing there could destroy settings, keys or readings."""
        folder, path = self.folder.resolve(), path.resolve()
        first = path.relative_to(folder).parts[:1] if path.is_relative_to(folder) else ()
        return any(fnmatch(part, own) for part in first for own in ("sealmote.toml", *_PRIVATE))

    def settings(self) -> Settings:
        return checked_toml.load(Settings, self.settings_file)

    def name(self) -> str:
        """What outputs call it."""
        return self.settings().name or self.folder.resolve().name

    def secrets(self) -> Secrets:
        path = self.secrets_file
        return checked_toml.load(Secrets, path) if path.exists() else Secrets()

    def node(self, name: str) -> NodeSettings:
        nodes = self.settings().nodes
        if name not in nodes:
            near = difflib.get_close_matches(name.lower(), nodes, 1)
            hint = f"did you mean {near[0]}?" if near else "`sealmote node list` shows them"
            raise UserError(f"no node is called {name!r}; {hint}")
        return nodes[name]

    def node_folder(self, name: str) -> Path:
        """Where a node that runs on this machine has its files."""
        return self.folder / "nodes" / name

    def key_path(self, name: str) -> Path:
        try:
            return self.keys_folder / f"{checked_node_name(name)}.json"
        except ValueError as rule:
            raise UserError(f"{name!r} cannot be a node's name; {rule}") from None

    def key_file(self, name: str) -> KeyFile:
        """A node with no file gets an empty one, which goes on from the store's generations."""
        path = self.key_path(name)
        if path.exists():
            return KeyFile.load(path)
        return KeyFile(database.highest_generation(self.store_file, name))

    def unused_key(self, name: str) -> Key:
        """The enrolled key if no node has had it, or else a new one. The caller saves it."""
        key_file = self.key_file(name)
        # A key file from a backup can be behind the store.
        seen = database.highest_generation(self.store_file, name)
        if key_file.keys and not key_file.keys[-1].holder and key_file.generation > seen:
            return key_file.keys[-1]
        return KeyFile(max(key_file.generation, seen)).replaced().keys[0]

    def has_heard(self, name: str, key: Key) -> bool:
        with database.reading(self.store_file) as db:
            return KeyStates(db).newest_session(name, key.generation, key.id) >= 0

    def add_node(self, name: str, choices: Mapping[str, object]) -> NodeSettings:
        """Gives a node its first key. Choices that the settings already hold for it stand."""
        with self.editing():
            key_file = self.key_file(name)
            listed = name in self.settings().nodes
            if key_file.keys and listed:
                raise UserError(f"{name} is enrolled already; to change it, edit sealmote.toml")
            if now := Renames.load(self.renames_file).aliases().get(name):
                raise UserError(f"{now} may still call itself {name}; update or flash it first")
            text = checked_toml.updated(self.settings_file, "nodes", name, choices)
            node = checked_toml.check(Settings, tomllib.loads(text), "options").nodes[name]
            write_private(self.settings_file, text)
            make_folder(self.keys_folder, 0o700)
            if not key_file.keys:
                key_file.replaced().save(self.key_path(name))
        return node

    def revoke_node(self, name: str) -> None:
        """Destroys the node's keys. Its settings and readings stay."""
        with self.editing():
            if not self.key_path(name).exists():
                self.node(name)
            KeyFile(self.key_file(name).generation).save(self.key_path(name))
            self.updates.forget(name)
            self.settle_name(name)
        with database.reading(self.store_file) as db:
            has_orders = any(order.is_open for order in orders.latest(db, name))
        if has_orders:
            with database.changing(self.store_file) as db:
                orders.cancel_all(db, name)

    def remove_node(self, name: str) -> None:
        """Revokes it, and deletes its settings and its files here. Its readings stay."""
        self.node(name)
        with self.locked(f"node-{name}", f"{name} is running on this machine; stop it first"):
            checked_toml.without(self.settings_file, "nodes", name)  # which may refuse
            self.revoke_node(name)
            with self.editing():
                text = checked_toml.without(self.settings_file, "nodes", name)
                write_private(self.settings_file, text)
            if self.node_folder(name).exists():
                shutil.rmtree(self.node_folder(name))

    def settle_name(self, name: str) -> None:
        """It no longer calls by an earlier one. The caller holds the lock for editing."""
        renames = Renames.load(self.renames_file)
        if (settled := renames.settled(name)) != renames:
            settled.save(self.renames_file)

    def is_served(self) -> bool:
        try:
            with self.locked("observer", ""):
                return False
        except UserError:
            return True

    def lock_file(self, purpose: str) -> Path:
        return self._run_folder / f"{purpose}.lock"

    def serving(self) -> ServeSettings:
        """Where `serve` listens now, which its options may have changed, or else where it would."""
        try:
            return ServeSettings.model_validate_json(self._serving_file.read_bytes())
        except (OSError, ValueError):
            return self.settings().serve

    @contextmanager
    def announcing(self, serving: ServeSettings) -> Iterator[None]:
        make_folder(self._run_folder)
        write_private(self._serving_file, json.dumps(serving.model_dump()))
        try:
            yield
        finally:
            self._serving_file.unlink(missing_ok=True)

    def editing(self, wait_s: float = _EDIT_WAIT_S) -> AbstractContextManager[object]:
        busy = f"another command is changing {self.folder}; try again when it has finished"
        return self.locked("edit", busy, wait_s)

    def locked(self, purpose: str, busy: str, wait_s: float = 0) -> AbstractContextManager[object]:
        return locked(self.lock_file(purpose), busy, wait_s)
