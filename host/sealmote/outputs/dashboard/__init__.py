"""The live page of a home. docs/dashboard.md describes it."""
