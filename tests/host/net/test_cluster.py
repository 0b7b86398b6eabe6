"""A home on three real NATS servers. `make campus` does this at scale."""

from contextlib import suppress

import pytest
from benchmarks.servers import NatsServer

from sealmote.home.overview import overview
from support.commands import Background, Serve, eventually
from support.workbench import edit


@pytest.mark.slow
def test_nodes_and_the_host_move_to_the_next_broker(home, stack):
    brokers = [stack.enter_context(NatsServer(f"n{number}")) for number in range(3)]
    for broker in brokers:
        broker.start(brokers)
    others = [f"127.0.0.1:{broker.port}" for broker in brokers[1:]]
    edit(home, "broker", host="127.0.0.1", port=brokers[0].port, others=others)

    def is_served():
        with suppress(AssertionError):  # until the cluster has elected a leader
            return stack.enter_context(Serve(home))

    eventually(is_served)
    for name, runtime, transport in ("a", "esp8266", "mqtt"), ("b", "cpython", "http"):
        home.add_node(name, {"interval_s": 0.5, "transport": transport, "trial_s": 3})
        stack.enter_context(Background(home, "node", "run", name, "--runtime", runtime))

    def stored():
        return [node["stored"] for node in overview(home)["nodes"]]

    eventually(lambda: all(stored()))
    brokers[0].kill()
    before = stored()
    eventually(lambda: all(now > then + 3 for now, then in zip(stored(), before, strict=True)))
    assert [node["lost"] for node in overview(home)["nodes"]] == [0, 0]
