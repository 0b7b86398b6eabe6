"""A node with an app, the orders that it is given, and what it may do about them."""

from collections import Counter
from contextlib import suppress

from sealmote.home import ordering
from sealmote.store import database
from sealmote.support.errors import UserError
from sealnode.app import App
from sealnode.app.sender import AppSender

NAMES = "porch", "gate"
_STORED = "SELECT node, seq, value FROM declared_in_units WHERE name = 'taken'"


class Porch:
    def __init__(self, world):
        self._world = world
        self._given = {}  # by token: node, name, value, and the true time of its expiry
        self._reads = []  # the node of each
        self.carried_out = Counter()

    def app(self, board, settings):
        """Its faults are caught, so what it finds wrong goes to the timeline."""
        if board.name not in NAMES:
            return None
        app = App(dict(settings), board)
        app.sensor("taken", lambda: self._reads.append(board.name) or len(self._reads) - 1)
        app.number("level", lambda value: self._did(board, "level", value), 0, 10**9)
        app.button("chime", lambda: self._did(board, "chime", None))
        return app

    @staticmethod
    def watched_obeying():
        obey = AppSender._obey

        def watched(sender, order):
            sender.obeying = order[:8]
            try:
                obey(sender, order)
            finally:
                sender.obeying = None

        return watched

    def give(self, node):
        world = self._world
        name = world.chance.choice(["level", "chime"])
        with suppress(UserError):
            text = "press" if name == "chime" else str(len(self._given))
            order = ordering.give(world.home, node, name, text)
            expires_at = world.timeline.now + 1000 * (order.left_ms + 1)
            self._given[order.token] = node, name, order.value, expires_at
            return order

    def check(self, store_file):
        with database.reading(store_file) as db:
            rows = db.execute(_STORED).fetchall()
        assert len({value for *_, value in rows}) == len(rows), "a value is stored twice"
        assert all(self._reads[value] == node for node, _, value in rows), "a value is another's"

    def _did(self, board, name, value):
        if token := getattr(
            board.sender, "obeying", None
        ):  # and not a sleeper that sets again what it had
            self.carried_out[token] += 1
            self._world.timeline.after(0, self._judge, token, (board.name, name, value))
            if board.loses_power_after_an_order:
                board.loses_power_after_an_order = False
                self._world.timeline.after(0, board.switch_off)
                self._world.timeline.after(1000, self._restart, board)
                board.sleep_ms(1)

    def _restart(self, board):
        if board in self._world.boards:
            board.switch_on()

    def _judge(self, token, deed):
        *ordered, expires_at = self._given[token]
        assert deed == tuple(ordered), "a node did what was not ordered"
        assert self._world.timeline.now <= expires_at, "an order was carried out late"
        assert deed[1] != "chime" or self.carried_out[token] == 1, "a button fired twice"
