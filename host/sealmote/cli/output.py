"""What commands print."""

import json
import shlex
import subprocess
import sys
from pathlib import Path

from rich.console import Console

# Markup is off, so that text from users and nodes stays text. A pipe has no width to wrap at.
console = Console(markup=False, highlight=False, width=None if sys.stdout.isatty() else 200)


def home_flag(home: Path) -> str:
    """For the end of a command that is suggested."""
    quote = subprocess.list2cmdline if sys.platform == "win32" else shlex.join
    return "" if home == Path() else " " + quote(["--home", str(home)])


def print_json(value: object, *, one_line: bool = False) -> None:
    print(json.dumps(value, indent=None if one_line else 2), flush=True)


def print_result(as_json: bool, result: object, *lines: object) -> None:
    """The result for a script, or else the lines for a person."""
    if as_json:
        print_json(result)
    else:
        print(*lines, sep="\n")
