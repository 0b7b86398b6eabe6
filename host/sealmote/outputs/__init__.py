"""All that reads the store for someone else."""
