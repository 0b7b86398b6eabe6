"""Import paths that docs/meters.md shows. The code is in sealmote.lab.power."""
