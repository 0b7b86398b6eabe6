"""Rewrites the figures that a checkout records. From its top: python -m tools.records.NAME."""
