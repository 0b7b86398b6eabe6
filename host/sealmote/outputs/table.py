"""The readings as one table: the store's columns, then the derived and the declared values."""

import json
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from ..home.derived import DEW_POINT, SEA_LEVEL_PRESSURE, derive
from ..home.folder import Home
from ..home.settings import NodeSettings
from ..store import database, latest, rows, values
from ..store.rows import Column, Selection
from ..support.errors import UserError

_NODE, _FAULT = rows.NAMES.index("node"), rows.NAMES.index("sensor_fault")
_BME280 = [rows.NAMES.index(value.name) for value in values.BME280]


class Table:
    """A value that has a unit has a column for that too, since an app may change it."""

    def __init__(self, home: Home, chosen: Selection, after: int = 0) -> None:
        self._store_file, self._chosen, self._after = home.store_file, chosen, after
        self._nodes: dict[str, NodeSettings] = {}
        with suppress(UserError):  # a slip in the settings must not lock the readings in
            self._nodes = home.settings().nodes
        with database.reading(home.store_file) as db:
            self.last_message = latest.last_message(db)
            self._declared = {
                str(key): value
                for key, node, value in values.ever_declared(db)
                if value.kind != "button" and (not chosen.nodes or node in chosen.nodes)
            }
        added = {v.name: Column(v.name, float, "") for v in (DEW_POINT, SEA_LEVEL_PRESSURE)}
        for value in self._declared.values():
            added[value.name] = Column(value.name, float, "")
            if value.unit:
                added[f"{value.name}_unit"] = Column(f"{value.name}_unit", str, "", free_text=True)
        self._blank = dict.fromkeys(added)
        self.columns = [*rows.COLUMNS, *added.values()]
        self.names = [column.name for column in self.columns]

    def __iter__(self) -> Iterator[tuple[Any, ...]]:
        for row in rows.stream(self._store_file, self._chosen, self._after, self.last_message):
            added = self._blank.copy()
            if not row[_FAULT]:
                added |= derive(self._nodes.get(row[_NODE]), *(row[at] for at in _BME280))
            for key, number in json.loads(row[-1]).items() if row[-1] else ():
                value = self._declared[key]
                added[value.name] = number
                if value.unit:
                    added[f"{value.name}_unit"] = value.unit
            yield (*row[:-2], *added.values())
