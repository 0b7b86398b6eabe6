"""One module for each family of meters."""
