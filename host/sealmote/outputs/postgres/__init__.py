"""A copy of every reading in PostgreSQL, which many homes may share."""
