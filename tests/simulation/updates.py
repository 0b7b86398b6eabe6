"""The updates that nodes are sent, and what they may do about them."""

from collections import Counter
from contextlib import suppress

from sealmote.home.manifests import Place, Target
from sealmote.home.settings import Updates as Policy
from sealmote.nodes import updating
from sealmote.support.errors import UserError
from support.workbench import edit

TARGET = Target(Place.BOARD, Policy.ALL, lab=False)


class Updates:
    def __init__(self, world):
        self._world = world
        self._meant_for = {}  # by id: the node, and the settings that go together
        self.counts = Counter()

    def give(self, name, is_wrong=False, new_key=False):
        home, chance = self._world.home, self._world.chance
        # Neither matters to the other checks, and a mixture of two updates would show in them.
        number = chance.randrange(1000)
        edit(home, "nodes", name, i2c_device=number % 256, awake_limit_s=15 + number / 1000)
        edit(home, "network", address="127.0.0.9" if is_wrong else "127.0.0.1")
        with suppress(UserError):
            updating.queue(home, name, updating.standings(home, [name])[name], new_key)
        edit(home, "network", address="127.0.0.1")
        if waiting := home.updates.waiting(name):
            self._meant_for.setdefault(waiting.id.hex(), (name, number % 256, 15_000 + number))

    def note_start(self, board, settings):
        self._world.timeline.after(0, self._judge, board.name, dict(settings))
        self.counts["updates_tried"] += "trial" in settings
        self.counts["updates_gone_back"] += "went_back" in settings

    def _judge(self, name, settings):
        if "update" in settings:
            runs = name, settings["i2c_device"], settings["awake_limit_ms"]
            assert runs == self._meant_for[settings["update"]], "a node runs what it was not sent"
        is_stranded = settings["mqtt_host"] != "127.0.0.1" and "trial" not in settings
        assert not is_stranded, "a node kept an update that cannot deliver"
