"""What `sealmote power record` does."""

import asyncio
import logging
import math
import time
from collections.abc import Callable
from pathlib import Path

from ...home.folder import Home
from ...support.errors import UserError
from ...support.processes import interruption
from .meters import choice
from .recorder import Recorder, Status, recording

_log = logging.getLogger(__name__)


async def record(
    home: Home,
    node: str | None,
    meter: str | None,
    port: str | None,
    raw: Path | None,
    limit_s: float | None,
    show: Callable[[Status], None],
    every_s: float,
) -> Recorder:
    """Until the limit or Ctrl-C. Raises UserError unless something was measured, and all stored."""
    if node is not None:
        home.node(node)
    if raw and home.owns(raw):
        raise UserError(f"{raw} is one of the home's own files; choose another --raw")
    open_meter = choice.opener(meter, port, raw)
    with interruption() as interrupted, recording(home.power_file, node, open_meter) as recorder:
        _log.info("%s: recording; Ctrl-C stops it", recorder.model.title)
        end = time.monotonic() + (math.inf if limit_s is None else limit_s)
        while True:
            await asyncio.wait([interrupted], timeout=max(min(every_s, end - time.monotonic()), 0))
            if interrupted.done() or time.monotonic() >= end:
                break
            show(recorder.status())
    status = recorder.status()
    if status.unstored_s:
        cause = status.fault or "the store was full or locked for hours, which is marked as a gap"
        raise UserError(
            f"{status.unstored_s:,.1f} s of the {status.measured_s:,.1f} s measured"
            f" ({status.wh:.6g} Wh in all) were not stored: {cause}"
        )
    if not status.measured_s:
        raise UserError(f"nothing was measured: {status.fault or 'record for longer'}")
    return recorder
