"""A home's folder: its settings, keys and backup, and which nodes are alive."""
