"""What a node does beside its readings: updates, and finding its home. Most have no chore."""

if False:
    from typing import Protocol

    from sealnode.node import Node

    class Chore(Protocol):
        def step(self, answer: "bytes | None") -> bool:
            """Returns whether to go on. `answer` is None unless an ACK has just come."""

        def close(self) -> None:
            """A battery node is about to sleep."""


def find(node: "Node") -> None:
    settings = node._settings
    if settings.get("trial"):
        from sealnode.update.on_trial import OnTrial

        node.chores += (OnTrial(node),)
    elif settings.get("went_back"):
        from sealnode.update.went_back import WentBack

        node.chores += (WentBack(node),)
    if "ways" in settings:
        from sealnode.roaming import Roamer

        node.chores += (Roamer(node),)


def attend(node: "Node", answer: "bytes | None") -> None:
    # An update waits until the last one is settled, when a roamer is the only chore.
    if answer and len(node.chores) == ("ways" in node._settings):
        from sealnode.update.download import Download

        node.chores += (Download(node),)
    for chore in node.chores:
        if not chore.step(answer):
            node.chores = tuple(each for each in node.chores if each is not chore)
            from sealnode.update import unload

            unload()
