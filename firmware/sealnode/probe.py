"""Says which sensor answers, for `sealmote flash`."""

import json

from sealnode import start, suite
from sealnode.settings import load


def probe() -> None:
    settings = load()
    if "no_bme280" in settings:
        print('{"sensor": "none"}')
        return
    suite.load(settings)
    from sealnode.protocol.backlog import Backlog
    from sealnode.sampler import Sampler

    board = start.find_board(settings)
    try:
        sampler = Sampler(settings, board, Backlog(1))
        sampler.poll(board.now_ms())
    finally:
        board.release()
    print(json.dumps({"sensor": sampler.sensor, "fault": sampler.fault}))
