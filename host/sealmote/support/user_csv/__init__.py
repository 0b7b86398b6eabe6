"""Reads CSV as people, loggers and spreadsheets write it. The caller names its columns."""
