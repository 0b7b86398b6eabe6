"""Takes a topology's lab nodes through a short version of the paper's experiment."""

import logging
from collections.abc import Callable, Mapping
from contextlib import AsyncExitStack
from functools import partial
from typing import Any

from ..home.folder import Home
from ..home.runtimes import Runtime
from ..lab.experiment import plan as plans
from ..lab.experiment import runner
from ..lab.experiment.plan import SIMULATED, NodeMeter, Plan
from ..nodes import launch
from ..outputs.dashboard.service import dashboard
from ..store import database, experiments
from ..support.processes import interruption

_log = logging.getLogger(__name__)


def lab_plan(home: Home, seconds: float) -> Plan:
    """The paper's plan in four short blocks, with a simulated meter on each node."""
    paper = plans.load_shipped("paper")
    with database.reading(home.store_file) as db:
        earlier = len(experiments.by_name(db))
    trial_s = max(seconds / (4 * len(paper.cells())), 0.5)
    matrix = [
        each.model_copy(update={"interval_s": [min(trial_s / 4, 0.25)]}) for each in paper.matrix
    ]
    times = {"cell_s": trial_s, "patience_s": 60}
    name = f"demo-{earlier + 1}"
    meters = {node: NodeMeter(meter=SIMULATED) for node in home.settings().nodes}
    changes = {"name": name, "blocks": 4, "matrix": matrix, "meters": meters}
    return paper.model_copy(update=changes | times)


async def run_lab(
    home: Home,
    plan: Plan,
    runtimes: Mapping[str, Runtime],
    show: Callable[[dict[str, Any]], None],
    tell: Callable[[str], None],
) -> dict[str, Any]:
    settings = home.settings()
    async with AsyncExitStack() as stack:
        interrupted = stack.enter_context(interruption())
        host, meters = await stack.enter_async_context(
            runner.hosting_plan(home, plan, settings.serve)
        )
        url = await stack.enter_async_context(dashboard(home, host.broker, settings.dashboard))
        tell(f"Dashboard: {url}")
        nodes = []
        for name, runtime in runtimes.items():
            log = partial(_log.warning, "%s: %s", name)
            running = launch.running(home, name, runtime, launch.Limits(), log)
            nodes.append((await stack.enter_async_context(running))[1])
        state = await runner.follow(home, plan, meters, [interrupted, host.failed, *nodes], show)
        for node in nodes:
            if node.done():
                node.result()  # raises what stopped it
        return state
