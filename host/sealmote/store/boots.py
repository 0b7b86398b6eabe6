"""Which start of a node a frame belongs to, and which of its readings the store has already.

A node that is restored or cloned, or a key from another home, can bring a boot's number again. So a
reading is a duplicate only if its values are the stored ones. Otherwise it gets a boot of its own.
"""

import sqlite3
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from . import tail
from .database import into

Values = tuple[int | str | None, ...]  # 0.01 degC, 0.001 %RH, 0.1 Pa, declared

# How many starts under one number are searched for a reading that is sent again, and how far back
# in each but its own. A node sends again only what was in flight.
MOST_REUSES = 16
_LOOK_BACK_MESSAGES = 4096
_SAME_NUMBER = f"""
SELECT id, reuse, key_id, trial_id, about, first_message, last_message, next_seq FROM boot_log
WHERE (node, generation, profile, boot) = (?, ?, ?, ?) ORDER BY reuse DESC LIMIT {MOST_REUSES}
"""
_IN_TAIL = f"""{tail.chain("m.id > :cursor")}
SELECT m.boot_id, max(m.id), max(m.first_seq + m.readings)
FROM chain c CROSS JOIN message_log m ON m.id = c.id GROUP BY m.boot_id
"""
_STORED = f"""{tail.chain("m.id > :first_message")}
SELECT r.seq, r.temperature_centi_c, r.humidity_milli_pct, r.pressure_deci_pa, r.declared
FROM chain c CROSS JOIN reading_log r ON r.message_id = c.id
WHERE r.boot_id = :boot AND r.seq BETWEEN :low AND :high LIMIT :wanted
"""


class BootName(NamedTuple):
    node: str
    generation: int
    profile: str
    boot: int


@dataclass(slots=True)
class Boot:
    name: BootName
    id: int
    reuse: int
    key_id: str | None
    trial_id: int | None
    about: str | None
    first_message: int
    last_message: int = 0
    next_seq: int = 0


def with_number(db: sqlite3.Connection, name: BootName, last_message: int) -> list[Boot]:
    """Newest first. `last_message` is their node's."""
    boots = {row[0]: Boot(name, *row) for row in db.execute(_SAME_NUMBER, name)}
    if boots:
        values = {"head": last_message, "most": -1, "cursor": tail.cursor(db).message}
        for boot_id, message, next_seq in db.execute(_IN_TAIL, values):
            if boot := boots.get(boot_id):
                boot.last_message = max(boot.last_message, message)
                boot.next_seq = max(boot.next_seq, next_seq)
    return list(boots.values())


def add(db: sqlite3.Connection, boot: Boot) -> Boot:
    """Gives it its id."""
    columns = ("reuse", "key_id", "trial_id", "about", "first_message")
    values = (*boot.name, *(getattr(boot, column) for column in columns))
    boot.id = (
        db.execute(f"INSERT {into('boot_log', *BootName._fields, *columns)}", values).lastrowid or 0
    )
    return boot


def sort_out(
    db: sqlite3.Connection, own: Boot, others: Iterable[Boot], offered: Mapping[int, Values]
) -> tuple[list[int], bool]:
    """The numbers of the readings that are new, and whether `own` has other values under any."""
    taken = _stored(db, own, list(offered), -1)
    new = [seq for seq, values in offered.items() if taken.get(seq) != values]
    for boot in others:
        elsewhere = _stored(db, boot, new, _LOOK_BACK_MESSAGES)
        new = [seq for seq in new if elsewhere.get(seq) != offered[seq]]
    return new, any(seq in taken for seq in new)


def _stored(db: sqlite3.Connection, boot: Boot, numbers: list[int], most: int) -> dict[int, Values]:
    if not numbers or numbers[0] >= boot.next_seq:
        return {}
    low, high = numbers[0], min(numbers[-1], boot.next_seq - 1)
    values = {"head": boot.last_message, "most": most, "first_message": boot.first_message}
    values |= {"boot": boot.id, "low": low, "high": high, "wanted": high - low + 1}
    return {row[0]: row[1:] for row in db.execute(_STORED, values)}
