"""What the store knows of each key: its newest session, and whether its counters went back."""

import sqlite3

# For the log and `node list`. Each follows a node's name.
WARNINGS = {
    "went_back": "its counters went back, as on a restored or cloned board, and its readings are"
    " still stored. Flash or export it again, so that no other board has its key",
    "doubled": "a second board has its key and is being refused, or someone replays its frames."
    " Flash each board under a name of its own",
}
_NEWEST = """
SELECT session FROM generations g LEFT JOIN key_states k USING (node, generation)
WHERE (node, generation) = (?, ?) AND ifnull(k.key_id = ?, true)
"""
_NAME_KEY = """
INSERT INTO key_states (node, generation, key_id) VALUES (?, ?, ?) ON CONFLICT DO UPDATE
SET key_id = excluded.key_id, warning = iif(key_id IS NULL, warning, NULL)
WHERE key_id IS NOT excluded.key_id
"""
_WARN = """
INSERT INTO key_states (node, generation, warning) VALUES (?, ?, ?)
ON CONFLICT DO UPDATE SET warning = excluded.warning
"""


class KeyStates:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db
        self._noted: dict[str, tuple[int, str, int]] = {}

    def forget(self) -> None:
        self._noted.clear()

    def newest_session(self, node: str, generation: int, key_id: str) -> int:
        """-1 if it has had none. In a store from another home, that generation was another key."""
        row = self._db.execute(_NEWEST, (node, generation, key_id)).fetchone()
        return int(row[0]) if row else -1

    def note_session(self, node: str, generation: int, key_id: str, session: int) -> None:
        if self._noted.get(node) != (generation, key_id, session):
            query = "REPLACE INTO generations (node, generation, session) VALUES (?, ?, ?)"
            self._db.execute(query, (node, generation, session))
            self._db.execute(_NAME_KEY, (node, generation, key_id))
            self._noted[node] = generation, key_id, session

    def warn(self, node: str, generation: int, warning: str) -> None:
        self._db.execute(_WARN, (node, generation, warning))
