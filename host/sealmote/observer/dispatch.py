"""Puts orders on ACKs, one at a time for each node, and prompts a node that has one waiting."""

import struct
from collections.abc import Mapping

from sealnode.protocol import frames, records, values
from sealnode.protocol.receiver import Delivery, Session

from ..home.settings import Transport
from ..store.orders import Order
from ..store.values import Layout, Value
from ..store.writer import Writer
from .roster import Peer

PROMPT = struct.pack(frames.HEADER, frames.PROMPT, 0, 0)
_PROMPT_AGAIN_US = 1_000_000


class Dispatch:
    def __init__(self, store: Writer) -> None:
        self._store = store
        self._sessions: dict[bytes, Session] = {}  # in which each open order went, by its token
        self._prompt_at_us: dict[bytes, int] = {}
        self.has_run_out = False  # whether `settle` has work

    def prompts(self, peers: Mapping[str, Peer], now_us: int) -> list[tuple[str, bytes]]:
        orders = self._store.unsettled_orders()
        self.has_run_out = not all(order.is_open for order in orders)
        earlier, self._prompt_at_us = self._prompt_at_us, {}
        nodes: dict[str, bytes] = {}
        for order in orders:
            # One that has just gone is given time to be confirmed.
            due_us = earlier.get(order.token, now_us + _PROMPT_AGAIN_US * (order.state == "sent"))
            node = peer.settings if (peer := peers.get(order.node)) else None
            is_listening = node and node.transport is Transport.MQTT and not node.deep_sleep
            if peer and order.is_open and is_listening and now_us >= due_us:
                nodes |= dict.fromkeys((order.node, *peer.earlier_names), PROMPT)
                due_us = now_us + _PROMPT_AGAIN_US
            self._prompt_at_us[order.token] = due_us
        self._sessions = {t: s for t, s in self._sessions.items() if t in self._prompt_at_us}
        return list(nodes.items())

    def settle(self) -> None:
        for order in self._store.unsettled_orders():
            if not order.is_open:
                self._store.orders.settle(order, order.state)

    def acknowledge(self, node: str, delivery: Delivery, layout: Layout, rider: bytes) -> bytes:
        """The ACK, with the node's oldest order that can go. Inside the commit that precedes it."""
        store, session = self._store.orders, delivery.session
        declared = list(layout.values())
        for order in self._store.unsettled_orders():
            if order.node != node or not order.is_open:
                continue
            place = next((n for n, value in enumerate(declared) if _fits(order, value)), None)
            # Only within a session is a node sure to remember the order that it has carried out.
            went_elsewhere = (
                order.state == "sent" and self._sessions.get(order.token) is not session
            )
            if place is None:
                store.settle(order, "cancelled")
            elif order.kind == "button" and went_elsewhere:
                store.settle(order, "unconfirmed")
            else:
                head = struct.pack(values.ORDER_FIELDS, order.token, order.left_ms, place)
                state = values.encode(order.kind, order.value)
                ack = delivery.create_ack(records.pack(values.ORDER, head + state) + rider)
                store.note_sent(order, ack)
                self._sessions[order.token] = session
                return ack
        return delivery.create_ack(rider)


def _fits(order: Order, value: Value) -> bool:
    """The app may have changed since the order was given."""
    if (order.kind, order.name, order.unit) != (value.kind, value.name, value.unit):
        return False
    return value.kind != "number" or (value.low or 0) <= (order.value or 0) <= (value.high or 0)
