"""The `sealmote` command. Each command imports its heavy modules only when it runs."""

import os
import sys
from typing import Annotated

import typer

from sealnode import VERSION

from ..support.errors import UserError
from ..support.escapes import escaped
from . import bench, data, demo, experiment, flash, hosting, nodes, power, report

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
app.command()(demo.demo)
app.command()(nodes.init)
app.add_typer(nodes.app, name="node")
app.command()(flash.flash)
app.command()(hosting.serve)
app.command()(hosting.backup)
app.add_typer(experiment.app, name="experiment")
app.add_typer(power.app, name="power")
app.command()(report.report)
app.command()(data.export)
app.add_typer(bench.app, name="bench")


@app.callback(invoke_without_command=True)
def _root(
    context: typer.Context,
    version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False,
) -> None:
    """Sensor readings, sealed from the node to your store. Start with `sealmote demo`."""
    if version or not context.invoked_subcommand:
        print(f"sealmote {VERSION}" if version else context.get_help())
        raise typer.Exit


def main() -> None:
    try:
        status = app(prog_name="sealmote", standalone_mode=False)
        sys.stdout.flush()
    except typer.TyperException as error:
        context = getattr(error, "ctx", None)
        command = context.command_path if context else "sealmote"
        status = _fail(f"{error.format_message().rstrip('.')}; see `{command} --help`", 2)
    except UserError as error:
        status = _fail(str(error))
    except BrokenPipeError:  # as in `sealmote export | head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        status = 0
    except OSError as error:
        where = f"{error.filename}: " if error.filename else ""
        status = _fail(f"{where}{error.strerror or error}; check the path, its owner and the disk")
    except (KeyboardInterrupt, typer.Abort):
        status = 130
    sys.exit(status)


def _fail(message: str, status: int = 1) -> int:
    print("error:", escaped(" ".join(message.split())), file=sys.stderr)
    return status
