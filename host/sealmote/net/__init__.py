"""Moves frames between nodes and the observer, and holds no key."""
