"""Which nodes and cells a report takes."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from ...store.measured import NodeInCell
from ...store.trials import Cell
from ...support.errors import UserError

# As a plan names them
_SETTINGS = [name.replace("interval_ms", "interval_s") for name in Cell._fields]
_CRYPTOGRAPHY = ("agreement", "curve", "cipher")


@dataclass(frozen=True)
class Selection:
    nodes: Sequence[str] = ()
    settings: dict[str, set[str]] = field(default_factory=dict)  # the values that each may have

    @classmethod
    def parse(cls, nodes: Sequence[str], cells: Sequence[str]) -> "Selection":
        settings: dict[str, set[str]] = {}
        for text in cells:
            name, _, values = (part.strip() for part in text.lower().partition("="))
            if name not in _SETTINGS or not values:
                raise UserError(
                    f"--cell takes SETTING=VALUE, such as cipher=aes128, not {text!r}; the settings"
                    f" are {', '.join(_SETTINGS)}"
                )
            settings.setdefault(name, set()).update(map(str.strip, values.split(",")))
        return cls(nodes, settings)

    def has_node(self, node: str | None) -> bool:
        return not self.nodes or node in self.nodes

    def has(self, cell: NodeInCell) -> bool:
        """A plain control has no cipher, so a choice of ciphers keeps it."""
        return self.has_node(cell.node) and all(
            _value(cell, name) in values or (name in _CRYPTOGRAPHY and cell.profile == "plain")
            for name, values in self.settings.items()
        )

    def insist_on_matches(self, cells: Sequence[NodeInCell]) -> None:
        for node in self.nodes:
            if all(cell.node != node for cell in cells):
                raise UserError(
                    f"{node} has no cell to report; check --node, --cell and --experiment"
                )
        for name, values in self.settings.items():
            if missing := sorted(values - {_value(cell, name) for cell in cells}):
                raise UserError(f"no chosen cell has {name} = {missing[0]}; check --cell")


def _value(cell: NodeInCell, name: str) -> str:
    if name == "interval_s":
        return f"{(cell.interval_ms or 0) / 1000:g}"
    return str(getattr(cell, name)).lower()
