"""Binding a port, with each way to fail put in words."""

import errno
import socket
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from .errors import UserError

_BACKLOG = 1024
_FILES = 16_384


def listen(address: str, port: int, option: str) -> socket.socket:
    """`option` is the flag that changes the port. Port 0 takes any that is free."""
    with _explained(address, port, option):
        return socket.create_server((address, port), backlog=_BACKLOG)


@contextmanager
def reserved(address: str, port: int, option: str) -> Iterator[tuple[str, int]]:
    """Yields the address and port for a server that binds them itself, later or more than once.

    A port that is merely found free may be handed to any other program meanwhile. Linux hands out
    none that is bound, yet lets a server with SO_REUSEADDR share one on which nobody listens.
    Other systems do not, so there the port is only checked.
    """
    if sys.platform == "linux":
        with socket.socket() as holder:
            holder.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
            with _explained(address, port, option):
                holder.bind((address, port))
            yield holder.getsockname()
    else:
        with listen(address, port, option) as probe:
            found = probe.getsockname()
        yield found


@contextmanager
def _explained(address: str, port: int, option: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            step = f"stop the program that has it, or choose another with {option}"
            if option == "--mqtt-port":
                step += ", or name that broker under [broker] in sealmote.toml"
            raise UserError(f"port {port} is in use; {step}") from None
        if error.errno == errno.EACCES:
            raise UserError(
                f"port {port} needs root; choose one above 1023 with {option}"
            ) from None
        raise UserError(
            f"{address} is not an address of this machine; give --listen 127.0.0.1 or 0.0.0.0"
        ) from None


def local_address(listen_address: str) -> str:
    """How a program on this machine reaches a server that listens there."""
    return "127.0.0.1" if listen_address == "0.0.0.0" else listen_address


def raise_file_limit() -> int:
    """The usual 1,024 open files are too few for a large home. Returns the limit now in force."""
    if sys.platform == "win32":
        return _FILES
    import resource

    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    if 0 <= soft < _FILES:
        soft = min(hard, _FILES) if hard > 0 else _FILES
        with suppress(ValueError, OSError):
            resource.setrlimit(resource.RLIMIT_NOFILE, (soft, hard))
    soft = resource.getrlimit(resource.RLIMIT_NOFILE)[0]
    return soft if soft > 0 else _FILES
