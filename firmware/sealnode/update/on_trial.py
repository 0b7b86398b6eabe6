"""Watches an update on trial. It is in the heap beside a new app, so it holds little."""

if False:
    from sealnode.node import Node


class OnTrial:
    """It has passed when a reading is acknowledged, or with no sensor, when anything is."""

    def __init__(self, node: "Node") -> None:
        self._node = node
        self._until_ms = node._board.now_ms() + node._settings["trial_ms"]

    def step(self, answer: "bytes | None") -> bool:
        node, backlog = self._node, self._node._backlog
        if answer is not None and (backlog.first > backlog.dropped or not backlog.held):
            from sealnode.update.verdicts import keep

            keep(node)
        elif node._board.now_ms() >= self._until_ms:
            self.close()
        return bool(node._settings["trial"])

    def close(self) -> None:
        from sealnode.update.verdicts import give_up

        give_up(self._node)
