"""Keeps a board idle or busy with one call, for `power.operation` to measure."""

from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from functools import partial
from typing import Any

from mpremote.transport import TransportError
from mpremote.transport_serial import SerialTransport

from ...nodes.flash.remote import Remote
from ...support.errors import UserError
from ..power import operation
from ..power.meter import Meter

_LONGEST_CALL_S = 60
# Batches grow to 10 ms, so that reading the clock is no part of a short operation's cost.
_SCRIPT = """\
import time
def _idle(ms):
    started = time.ticks_us()
    time.sleep_ms(ms)
    print(time.ticks_diff(time.ticks_us(), started), 0)
def _busy(ms):
    call, arguments = _job
    count, batch, elapsed = 0, 1, 0
    started = time.ticks_us()
    while elapsed < ms * 1000:
        for _ in range(batch):
            call(*arguments)
        count += batch
        before, elapsed = elapsed, time.ticks_diff(time.ticks_us(), started)
        if elapsed - before < 10000:
            batch *= 2
    print(elapsed, count)
"""


def measure(
    remote: Remote, choose: str, calls: Sequence[tuple[object, ...]], meter: Meter
) -> Iterator[dict[str, Any]]:
    """`choose` defines `_choose`, which turns each of `calls` into a function and its arguments."""
    with _raw_prompt(remote) as board:
        _run(board, choose + _SCRIPT)
        for call in calls:
            _run(board, f"_job = _choose{call!r}")
            idle, busy = (partial(_spell, board, name) for name in ("_idle", "_busy"))
            yield {"meter": meter.model.title} | operation.measure(meter, idle, busy)._asdict()


@contextmanager
def _raw_prompt(remote: Remote) -> Iterator[SerialTransport]:
    """One connection throughout: starting mpremote for each spell would blur when it began."""
    remote.interrupt()
    try:
        with closing(SerialTransport(remote.port)) as board:
            board.enter_raw_repl()
            yield board
    except (TransportError, OSError):
        raise UserError(f"the link on {remote.port} broke; try another cable") from None


def _run(board: SerialTransport, script: str, seconds: float = 0) -> bytes:
    printed, raised = board.exec_raw(script, timeout=seconds + _LONGEST_CALL_S)
    if raised:
        cause = raised.decode(errors="replace").strip().rpartition("\n")[2]
        raise UserError(f"the board raised {cause}; flash its firmware again")
    return bytes(printed)


def _spell(board: SerialTransport, function: str, seconds: float) -> operation.Spell:
    printed = _run(board, f"{function}({round(seconds * 1000)})", seconds)
    try:
        microseconds, count = map(int, printed.split())
    except ValueError:
        raise UserError("the board's answer was garbled; try another cable") from None
    return operation.Spell(microseconds / 1e6, count)
