"""The sealed protocol, for node and observer alike. docs/reference/protocol.md gives its bytes.

Nothing in this package touches a socket, a clock or a file: bytes and time come in as arguments.
"""
