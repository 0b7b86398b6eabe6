"""The SQLite store. docs/reference/store.md describes its format."""
