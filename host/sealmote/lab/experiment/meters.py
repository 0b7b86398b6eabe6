"""Records a plan's meters, each on its own thread."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import partial
from typing import Any

from ...home.folder import Home
from ...support.errors import UserError
from ..power import recorder
from ..power.meter import Opener
from ..power.meters import choice
from ..power.simulated import SimulatedMeter
from ..power.store import Source
from .plan import SIMULATED, Plan

Meters = dict[str, recorder.Recorder]  # by node


def meter_status(meter: recorder.Recorder, name: str) -> dict[str, Any]:
    now = meter.status()
    return {
        "meter": name,
        "simulated": name == SIMULATED,
        "watts": None if now.fault or now.watts is None else abs(now.watts),
        "gaps": now.gaps,
        "fault": now.fault,
    }


@contextmanager
def recording(home: Home, plan: Plan, nodes: Sequence[str]) -> Iterator[Meters]:
    """Refuses a meter that cannot be opened. A later fault only shows in its status."""
    openers = {}
    for node in plan.meters:
        with _errors_naming(node):
            if node not in nodes:
                raise UserError(f"is not a node of this plan; use {', '.join(nodes)}")
            openers[node] = _opener(home, plan, node)
    with ExitStack() as stack:
        recorders = {}
        for node, opener in openers.items():
            source: Source = "simulated" if plan.meters[node].meter == SIMULATED else "meter"
            with _errors_naming(node):
                started = recorder.recording(home.power_file, node, opener, source)
                recorders[node] = stack.enter_context(started)
        yield recorders


def _opener(home: Home, plan: Plan, node: str) -> Opener:
    named = plan.meters[node]
    if named.meter == SIMULATED:
        return partial(SimulatedMeter, home.store_file, node, home.node(node).wifi_power_saving)
    return choice.opener(named.meter, named.port, None)


@contextmanager
def _errors_naming(node: str) -> Iterator[None]:
    try:
        yield
    except UserError as error:
        # The drivers' advice names the options of `power record`, which are keys here.
        cause = str(error).replace("--port", "port").replace("--meter", "meter")
        raise UserError(f"meters.{node}: {cause}") from None
