"""The meters' drivers, by name."""

from ...lab.power.meters.choice import DRIVERS

__all__ = ["DRIVERS"]
