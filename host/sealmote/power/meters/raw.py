"""Replays a meter's recorded bytes."""

from ...lab.power.meters.raw import replay

__all__ = ["replay"]
