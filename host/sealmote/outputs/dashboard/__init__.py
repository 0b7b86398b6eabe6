"""The live page of a home. docs/home/dashboard.md describes it."""
