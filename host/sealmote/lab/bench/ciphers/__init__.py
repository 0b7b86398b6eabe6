"""`sealmote bench ciphers`: the cipher catalogue, measured on small chips."""
