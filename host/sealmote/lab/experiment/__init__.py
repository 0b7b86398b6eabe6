"""Plans, and the runner that takes lab nodes through them."""
