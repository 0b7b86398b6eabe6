"""An import path that released documents show. The code is in sealmote.nodes.replay."""

from .nodes.replay import convert

__all__ = ["convert"]
