"""Progress and questions. They go to standard error, which leaves standard output to the result."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import typer
from rich.console import Console
from rich.progress import Progress

from ...support.errors import UserError


class Dialogue:
    def __init__(self, yes: bool) -> None:
        self._yes = yes
        self.interactive = sys.stdin.isatty()

    def say(self, line: str) -> None:
        print(line, file=sys.stderr, flush=True)

    @contextmanager
    def progress(self, title: str) -> Iterator[Callable[[float], None]]:
        """Yields a function that takes the fraction done."""
        with Progress(console=Console(stderr=True)) as bar:
            task = bar.add_task(title, total=1)
            yield lambda done: bar.update(task, completed=done)

    def confirm(self, loss: str) -> None:
        """Returns only if the user accepts the loss."""
        if self._yes:
            return
        if not self.interactive:
            raise UserError(f"{loss}; give --yes to go ahead")
        if not typer.confirm(f"{loss[0].upper()}{loss[1:]}. Go ahead?", err=True):
            raise UserError("stopped, and the board is as it was")

    def permit(self, downloads: list[str]) -> None:
        """Names each, even under --yes, and returns only if the user accepts them all."""
        if not downloads:
            return
        for line in downloads:
            self.say(f"Needs {line}")
        self.confirm(f"{'that' if len(downloads) == 1 else 'those'} must be downloaded")

    def offer(self, question: str) -> bool:
        """--yes does not answer these, since they change the home's settings."""
        return self.interactive and typer.confirm(question, default=True, err=True)

    def text(self, label: str) -> str:
        return str(typer.prompt(label, err=True))

    def secret(self, label: str) -> str:
        return str(typer.prompt(label, "", hide_input=True, show_default=False, err=True))
