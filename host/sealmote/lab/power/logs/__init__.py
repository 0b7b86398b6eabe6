"""Imports the logs that meters and their programs write."""
