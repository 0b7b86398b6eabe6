"""`sealmote bench primitives`: sealcrypto beside other libraries, one job at a time."""
