"""The unauthenticated protocol of Silva et al. (2023). See docs/experiments/classic.md."""
