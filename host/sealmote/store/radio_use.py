"""What a node asked of its processor and its radio, for the simulated meter."""

import sqlite3
from typing import NamedTuple

# Sealing is reported by the frame after, so a message takes the one before's until then. Waits are
# left out: they are the host's, and only some profiles report them.
_SINCE = """
SELECT id, received_at, sent_bytes, exchanges, key_us + coalesce(
    encrypt_us, iif(boot_id = lag(boot_id) OVER by_id, lag(encrypt_us) OVER by_id, NULL), 0)
FROM (
    SELECT m.id, boot_id, received_at, encrypt_us, ifnull(node_key_us, 0) AS key_us,
        frame_bytes + ifnull(envelope_bytes, 0) + ifnull(handshake_bytes, 0) / 2 AS sent_bytes,
        1 + (coalesce(handshake_bytes, node_key_us) IS NOT NULL) AS exchanges
    FROM messages m CROSS JOIN boot_log b ON b.id = boot_id WHERE m.id >= ? AND node = ?
) WINDOW by_id AS (ORDER BY id) ORDER BY id
"""
_RUNNING = """
SELECT t.id, wifi_power_saving, deep_sleep FROM trials t JOIN whole_cells c ON c.id = cell_id
WHERE node = ? AND state IN ('waiting', 'running') AND state = 'running' ORDER BY t.id DESC
"""


class RadioUse(NamedTuple):
    message: int
    received_at: int
    sent_bytes: int
    exchanges: int
    processor_us: int


class Resting(NamedTuple):
    """How the running trial has the node spend the time between messages."""

    trial: int | None = None
    power_saving: bool | None = None
    sleeps: bool = False


def since(db: sqlite3.Connection, node: str, message: int) -> list[RadioUse]:
    uses = map(RadioUse._make, db.execute(_SINCE, (message, node)))
    return [use for use in uses if use.message > message]


def resting(db: sqlite3.Connection, node: str) -> Resting:
    trial, saving, sleeps = db.execute(_RUNNING, (node,)).fetchone() or Resting()
    return Resting(trial, saving, bool(sleeps))
