"""Benchmarks. docs/figures.md has the method."""
