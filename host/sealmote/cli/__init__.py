"""The `sealmote` command. It imports next to nothing before it is ready for a Ctrl-C."""

import gc
import io
import os
import signal
import sys
from contextlib import suppress

from ..support.errors import UserError
from ..support.escapes import escaped

_INTERRUPTED = 130


def main() -> None:
    # Within an import, a library can turn KeyboardInterrupt into an error of its own.
    if (usual := signal.getsignal(signal.SIGINT)) != signal.SIG_IGN:
        signal.signal(signal.SIGINT, lambda *_: os._exit(_INTERRUPTED))
    _prepare_streams()
    gc.disable()  # imports leave little garbage, and walking what they make slows every start
    import typer

    from . import commands

    words = commands.in_order(sys.argv[1:])
    app = commands.load(*words[:1])
    gc.freeze()
    gc.enable()
    try:
        signal.signal(signal.SIGINT, usual)
        status = app(words, prog_name="sealmote", standalone_mode=False)
        sys.stdout.flush()
    except typer.TyperException as error:
        context = getattr(error, "ctx", None)
        command = context.command_path if context else "sealmote"
        status = _fail(f"{error.format_message().rstrip('.')}; see `{command} --help`", 2)
    except UserError as error:
        status = _fail(str(error))
    except BrokenPipeError:  # as in `sealmote export | head`
        status = 0
    except SystemExit as stop:  # which typer and rich make of a broken pipe
        status = 0 if isinstance(stop.__context__, BrokenPipeError) else stop.code
    except OSError as error:
        where = f"{error.filename}: " if error.filename else ""
        status = _fail(f"{where}{error.strerror or error}; check the path, its owner and the disk")
    except (KeyboardInterrupt, typer.Abort):
        status = _INTERRUPTED
    with suppress(OSError):  # or Python would try what is unwritten once more, and complain
        sys.stdout.close()
    sys.exit(status)


def _prepare_streams() -> None:
    """One that is closed leads nowhere, and what an encoding lacks is written as an escape."""
    for name, mode in ("stdin", "r"), ("stdout", "w"), ("stderr", "w"):
        if getattr(sys, name) is None:
            setattr(sys, name, open(os.devnull, mode))  # noqa: SIM115 (for as long as we run)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")


def _fail(message: str, status: int = 1) -> int:
    print("error:", escaped(" ".join(message.split())), file=sys.stderr)
    return status
