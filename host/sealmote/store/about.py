"""A boot's `about` column: the node's description, with the system's free memory among its keys.

That figure changes with each report. It is kept out of `setups`, whose rows group measurements.
"""

import json

FREE_SYSTEM = "free_system_bytes"


def join(description: str, free_system_bytes: int | None) -> str:
    if free_system_bytes is None:
        return description
    return json.dumps(json.loads(description) | {FREE_SYSTEM: free_system_bytes}, sort_keys=True)


def description(column: str | None) -> str | None:
    """The text that `join` was given."""
    if not column or FREE_SYSTEM not in column:
        return column
    fields = {key: value for key, value in json.loads(column).items() if key != FREE_SYSTEM}
    return json.dumps(fields, sort_keys=True)
