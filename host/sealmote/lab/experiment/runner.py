"""Hosts a home while its lab nodes work through a plan. The observer does the scheduling."""

import asyncio
import logging
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from typing import Any

from sealnode import VERSION

from ...home.folder import Home
from ...home.settings import Profile, ServeSettings
from ...serve import Host, hosting, offering_dashboard
from ...store import database, experiments
from ...store.progress import progress
from ...store.writer import Writer
from ...support.clocks import wall_clock_us
from ...support.errors import UserError
from ...support.processes import interruption
from ...support.source_commit import source_commit
from ..classic.plugin import Classic
from .meters import Meters, meter_status, recording
from .plan import Plan

_log = logging.getLogger(__name__)
_REFRESH_S = 0.5
State = dict[str, Any]  # as `experiment status --json` prints it
Show = Callable[[State], None]


def status(home: Home, plan: Plan) -> State:
    """How far it has come, or else what it would take. Refuses a plan that has changed."""
    if _experiment_id(home, plan):
        return _progress(home, plan)
    left_s = len(plan.cells()) * plan.blocks * plan.times_ms()[1] // 1000
    return {"experiment": plan.name, "finished": False, "seconds_left": left_s, "nodes": []}


def _progress(home: Home, plan: Plan) -> State:
    with database.reading(home.store_file) as db:
        return progress(db, plan.name, wall_clock_us()) or {}


def _nodes(home: Home, plan: Plan) -> list[str]:
    enrolled = home.settings().nodes
    names = plan.nodes or [name for name, node in enrolled.items() if node.lab]
    if not names:
        raise UserError("this home has no lab node; add one with `sealmote node add NAME --lab`")
    for name in names:
        if name not in enrolled or not home.key_file(name).keys:
            raise UserError(f"nodes: {name} is not enrolled; run `sealmote node add {name} --lab`")
        if not enrolled[name].lab:
            raise UserError(f"nodes: {name} is not a lab node; set lab = true, and flash it again")
        if enrolled[name].profile is not Profile.SEALED:
            raise UserError(
                f'nodes: {name} gets its cells in sealed ACKs; set its profile = "sealed"'
            )
    return names


def _fixed_keys(plan: Plan) -> dict[str, Any]:
    """What a resumed plan must keep. A meter's port can change whenever it is plugged in."""
    meters = {f"meters.{node}.meter": each.meter for node, each in plan.meters.items()}
    return {key: value for key, value in plan if key not in ("patience_s", "meters")} | meters


def _warn_of_clocks(home: Home, plan: Plan, nodes: list[str]) -> None:
    classic = any(Profile.CLASSIC in matrix.profile for matrix in plan.matrix)
    if not classic or home.settings().classic.ntp_server:
        return
    boards = [n for n in nodes if any(key.holder == "board" for key in home.key_file(n).keys)]
    if boards:
        _log.warning(
            "classic cells will have no transport delay on %s; for it, set ntp_server under"
            " [classic] in sealmote.toml, and flash again",
            ", ".join(boards),
        )


def _experiment_id(home: Home, plan: Plan) -> int | None:
    """None if it has not begun. Refuses a plan that has changed since."""
    with database.reading(home.store_file) as db:
        if not (earlier := experiments.by_name(db).get(plan.name)):
            return None
    before, now = _fixed_keys(Plan.model_validate_json(earlier.plan)), _fixed_keys(plan)
    for key in before | now:
        if before.get(key) != now.get(key):
            raise UserError(
                f"{key}: differs from when {plan.name} began; restore it, or change name"
            )
    return earlier.id


@asynccontextmanager
async def hosting_plan(
    home: Home, plan: Plan, ports: ServeSettings
) -> AsyncIterator[tuple[Host, Meters]]:
    """A plan that cannot run is refused before anything starts."""
    nodes, earlier = _nodes(home, plan), _experiment_id(home, plan)

    def prepare(store: Writer) -> None:
        now = wall_clock_us()
        header = plan.name, plan.model_dump_json(), plan.seed, VERSION, now
        experiment = earlier or store.trials.create(
            header, plan.cells(), plan.order(nodes), plan.times_ms(), source_commit()
        )
        store.trials.resume(experiment, now)

    with recording(home, plan, nodes) as meters:
        async with hosting(home, ports, Classic, prepare=prepare) as host:
            _warn_of_clocks(home, plan, nodes)
            yield host, meters


async def follow(
    home: Home, plan: Plan, meters: Meters, stops: list[asyncio.Future[Any]], show: Show
) -> State:
    """Until the plan is finished, one of `stops` is done, or only silent nodes have work left."""
    # A node may still be in a cell from before a kill, and comes home only when that ends.
    first_due_at = wall_clock_us() + 1000 * plan.times_ms()[1]
    intervals_s = {name: node.interval_s for name, node in home.settings().nodes.items()}
    while True:
        state = await asyncio.to_thread(_progress, home, plan)
        working = [node for node in state["nodes"] if node["block"]]
        for node in state["nodes"]:
            due_at = node["due_at"] or first_due_at + 1e6 * intervals_s.get(node["node"], 0)
            node["silent"] = node in working and wall_clock_us() > due_at + 1e6 * plan.patience_s
            meter = meters.get(name := node["node"])
            node["power"] = meter and meter_status(meter, plan.meters[name].meter)
        show(state)
        if all(node["silent"] for node in working) or any(stop.done() for stop in stops):
            return state
        await asyncio.wait(stops, timeout=_REFRESH_S, return_when=asyncio.FIRST_COMPLETED)


async def run(
    home: Home, plan: Plan, ports: ServeSettings, dashboard_port: int | None, show: Show
) -> State:
    with interruption() as interrupted:
        async with (
            hosting_plan(home, plan, ports) as (host, meters),
            offering_dashboard(home, host.broker, dashboard_port),
        ):
            return await follow(home, plan, meters, [interrupted, host.failed], show)


def check_finished(state: State) -> None:
    if not state["finished"]:
        silent = ", ".join(node["node"] for node in state["nodes"] if node["silent"])
        cause = f"no word from {silent}; check its power and Wi-Fi, then" if silent else "stopped;"
        raise UserError(f"{cause} run the same command to resume")
    if not any(node["done"] for node in state["nodes"]):
        cause = state["nodes"][0]["refused"][0]
        raise UserError(f"every cell was refused, so nothing was measured: {cause}")
