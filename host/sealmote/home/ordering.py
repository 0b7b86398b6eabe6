"""Giving an order, for the command, the dashboard and Home Assistant alike."""

import math
import time
from contextlib import suppress

from ..store import database, orders, values
from ..store.orders import Order
from ..store.values import Value
from ..support.errors import UserError
from .folder import Home
from .settings import NodeSettings, Transport

_LIFE_S = 30  # for a node that is listening
_MOST_OPEN = 16
_POLL_S = 0.02
_SWITCH_WORDS = {"on": 1, "true": 1, "1": 1, "off": 0, "false": 0, "0": 0}


def give(home: Home, node: str, name: str, text: str) -> Order:
    settings = home.node(node)
    if not home.key_file(node).keys:
        raise UserError(f"{node} is revoked, so no order can reach it")
    with database.reading(home.store_file) as db:
        app = values.apps(db).get(node)
    if not app:
        raise UserError(f"{node} has reported no app yet; start it and `sealmote serve` first")
    controls = {value.name: value for value in app.layout.values() if value.takes_orders}
    if name not in controls:
        has = f"it has {', '.join(controls)}" if controls else "its app declares none"
        raise UserError(f"{node} has no switch, number or button called {name!r}; {has}")
    value = _parsed(controls[name], text.strip().lower())
    with database.changing(home.store_file) as db:
        added = orders.add(db, node, controls[name], value, _life_s(settings, app.interval_s))
        if sum(order.is_open for order in orders.latest(db, node)) > _MOST_OPEN:
            raise UserError(f"{_MOST_OPEN} orders are waiting for {node}; wait until it has some")
        return orders.one(db, added)


def outcome(home: Home, order: Order) -> Order:
    """Waits until it is no longer open, which is at the latest when it expires."""
    while order.is_open:
        time.sleep(_POLL_S)
        with database.reading(home.store_file) as db:
            order = orders.one(db, order.id)
    return order


def _life_s(node: NodeSettings, interval_s: float) -> float:
    """A node that can't be prompted gets two of its contacts."""
    if node.deep_sleep:
        return _LIFE_S + 2 * node.send_every * interval_s + node.awake_limit_s
    return _LIFE_S + (2 * interval_s if node.transport is Transport.HTTP else 0)


def _parsed(control: Value, word: str) -> float | None:
    if control.kind == "button":
        if word != "press":
            raise UserError(f"{control.name} is a button; give press")
        return None
    if control.kind == "switch":
        if word not in _SWITCH_WORDS:
            raise UserError(f"{control.name} is a switch; give on or off")
        return _SWITCH_WORDS[word]
    low, high, step = control.low or 0, control.high or 0, control.step or 1
    with suppress(ValueError):
        steps = ((number := float(word)) - low) / step
        if low <= number <= high and math.isclose(steps, round(steps), abs_tol=1e-3):
            return number
    raise UserError(f"{control.name} takes {low:.12g} to {high:.12g}, in steps of {step:.12g}")
