"""The board and the meter that `sealmote bench` measures with."""

from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from functools import partial
from typing import TYPE_CHECKING, Annotated

import typer

from ..support.errors import UserError

if TYPE_CHECKING:
    from ..lab.power.meter import Meter
    from ..nodes.flash.remote import Remote

PortOption = Annotated[
    str | None, typer.Option(metavar="P", help="Time the board on this serial port instead.")
]
MeterOption = Annotated[
    str | None, typer.Option(metavar="M", help="Also measure the board's energy on this meter.")
]
MeterPortOption = Annotated[
    str | None, typer.Option(metavar="P", help="The meter's port, if it is not detected.")
]
NO_BOARD = "a meter measures a board; name the board with --port"
Opener = Callable[[], "closing[Meter]"]


@contextmanager
def attached(
    port: str, meter: str | None, meter_port: str | None
) -> Iterator[tuple["Remote", Opener | None]]:
    """A node on the board is stopped for the while, but not if the meter is refused."""
    from ..lab.experiment.plan import same_port
    from ..nodes.flash.ports import find_port
    from ..nodes.flash.remote import Remote

    remote = Remote(find_port(port))
    if meter_port and same_port(remote.port, meter_port):
        raise UserError("--meter-port is the board's port; give the meter's own")
    opener = partial(_open_meter, meter, meter_port) if meter or meter_port else None
    if opener:
        with opener():  # closed again: unread, it would overflow during the timing
            pass
    try:
        yield remote, opener
    finally:
        remote.resume()


def _open_meter(meter: str | None, port: str | None) -> "closing[Meter]":
    from ..lab.power.meter import MeterError
    from ..lab.power.meters import choice

    try:
        return closing(choice.opener(meter, port, None)())
    except (MeterError, UserError) as error:
        raise UserError(str(error).replace("--port", "--meter-port")) from None
