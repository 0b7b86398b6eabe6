"""The real node and the real observer, under faults, with no sockets and no real time.

A seed decides everything. `world.run` is one seed, and `python -m simulation` is a long run.
"""
