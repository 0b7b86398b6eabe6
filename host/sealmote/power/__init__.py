"""Import paths that docs/experiments/meters.md shows. The code is in sealmote.lab.power."""
