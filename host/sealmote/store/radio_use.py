"""What each of a node's messages asked of its radio, for the simulated meter."""

import sqlite3
from typing import NamedTuple

# A frame brings the timings of the one before it, so those count with it if the boot is the same.
_SINCE = """
SELECT id, received_at, sent_bytes, handshake_us + iif(boot_id = lag(boot_id) OVER by_id,
    lag(exchange_us) OVER by_id, 0)
FROM (
    SELECT m.id, boot_id, received_at,
        frame_bytes + ifnull(envelope_bytes, 0) + ifnull(handshake_bytes, 0) / 2 AS sent_bytes,
        max(ifnull(handshake_us, 0), ifnull(node_key_us, 0)) AS handshake_us,
        ifnull(encrypt_us, 0) + ifnull(round_us, 0) AS exchange_us
    FROM messages m CROSS JOIN boot_log b ON b.id = boot_id WHERE m.id >= ? AND node = ?
) WINDOW by_id AS (ORDER BY id) ORDER BY id
"""


class RadioUse(NamedTuple):
    message: int
    received_at: int
    sent_bytes: int
    awake_us: int


def since(db: sqlite3.Connection, node: str, message: int) -> list[RadioUse]:
    uses = map(RadioUse._make, db.execute(_SINCE, (message, node)))
    return [use for use in uses if use.message > message]
