"""A demo's delays on the node, beside those that Silva et al. (2023) give for an ESP8266."""

from typing import Any

from ..home.folder import Home
from ..lab.report import analysis, published


def rows(home: Home, experiment: str) -> list[dict[str, Any]]:
    """For each node in each of the paper's cells. A static key has no delay there."""
    found = []
    for cell in analysis.analyse(home.store_file, experiment).cells:
        if paper := published.find(
            "ESP8266", cell.transport, cell.agreement, cell.curve, cell.cipher
        ):
            row: dict[str, Any] = {"node": cell.node, "marks": cell.marks, "cpu_mhz": cell.cpu_mhz}
            row |= {"transport": paper.transport, "curve": paper.curve, "cipher": paper.cipher}
            for delay in "node_key", "encrypt":
                quoted = paper.delays.get(delay)
                row[f"{delay}_us"] = cell.mean_us(delay) if quoted else None
                row[f"published_{delay}_us"] = quoted.mean_us if quoted else None
            found.append(row)
    return found
