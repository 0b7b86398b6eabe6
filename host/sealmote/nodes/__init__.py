"""Gets code, settings and keys onto nodes."""
