"""Keeps text from users and nodes from steering a terminal, or from starting a line in a log."""


def escaped(text: str) -> str:
    """Writes each character that cannot be printed as Python would, such as \\x1b."""
    return "".join(c if c.isprintable() else repr(c)[1:-1] for c in text)
