"""Each node's settings beside what the store knows of it."""

import dataclasses
from typing import Any

from ..store import database
from ..store.status import NodeStatus, node_statuses
from ..support.errors import UserError
from .folder import Home


def overview(home: Home) -> dict[str, Any]:
    """`rejected` counts, by cause, the frames that belong to no listed node."""
    settings = home.settings()
    with database.reading(home.store_file) as db:
        statuses = node_statuses(db)
    nodes = [
        {"node": name, "state": key_state(home, name)}
        | node.model_dump(mode="json")
        | dataclasses.asdict(statuses.get(name) or NodeStatus())
        for name, node in sorted(settings.nodes.items())
    ]
    return {"nodes": nodes, "rejected": statuses.get("", NodeStatus()).rejected}


def key_state(home: Home, name: str) -> str:
    if not home.key_path(name).exists():
        return "no key"
    try:
        return "enrolled" if home.key_file(name).keys else "revoked"
    except UserError:
        return "damaged key"
