"""Makes the schema `sealmote`, or brings it up to date, by the numbered steps in `formats/`."""

from importlib import resources
from typing import Any

import psycopg

from ...support.errors import UserError

Connection = psycopg.Connection[tuple[Any, ...]]

FORMAT = 1
LOCKS = 0x5345414C  # "SEAL": the first key of our advisory locks. The second is 0, or a source


def upgrade(pg: Connection) -> None:
    """In one transaction. Where there is nothing to do, it needs no right to create."""
    with pg.transaction():
        pg.execute("SELECT pg_advisory_xact_lock(%s, 0)", [LOCKS])  # homes may start together
        if not one(pg, "SELECT to_regnamespace('sealmote')"):
            pg.execute("CREATE SCHEMA sealmote")
        if not one(pg, "SELECT to_regclass('sealmote.format')"):
            pg.execute("CREATE TABLE sealmote.format AS SELECT 0 AS number")
        if (found := one(pg, "SELECT number FROM sealmote.format")) > FORMAT:
            raise UserError(
                f"its schema has format {found}, from a newer Sealmote; upgrade this one"
            )
        for number in range(found + 1, FORMAT + 1):
            pg.execute((resources.files(__package__) / "formats" / f"{number}.sql").read_bytes())
            pg.execute("UPDATE sealmote.format SET number = %s", [number])


def one(pg: Connection, query: str, *values: object) -> Any:
    """The first column of the first row, or None."""
    row = pg.execute(query.encode(), values).fetchone()
    return row and row[0]
