"""The analysis of a store, and the report made from it. It needs the `report` extra."""
