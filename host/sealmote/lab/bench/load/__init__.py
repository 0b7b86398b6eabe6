"""`sealmote bench observer`: a real `serve` under simulated nodes."""
