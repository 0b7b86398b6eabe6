"""Coverage-guided fuzzing. docs/internals/testing.md describes it."""
