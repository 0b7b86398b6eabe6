"""Plumbing that the other rooms share. It imports none of them."""
