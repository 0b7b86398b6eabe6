"""Power: USB meters and their logs, integrated into bins of energy."""
