"""Several homes on a NATS cluster, all forwarding to one PostgreSQL, with a kill of each part.

Fails if a reading is lost or doubled in the database, or if a node takes over a minute to be back.
"""

import argparse
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, suppress
from pathlib import Path

import psutil

from sealmote.home.folder import Home
from sealmote.home.serve_process import ServeProcess
from sealmote.lab.bench.load.fleet import Fleet, enrol
from sealmote.support.errors import UserError
from sealmote.support.listening import raise_file_limit
from servers import NatsServer, PostgresServer

MOST_BACK_S = 60
_PATIENCE_S = 180
_DOWN_S = 10  # for an observer and the database. A broker stays down until all are back
_SETTINGS = """
name = "{name}"
prefix = "campus/{name}"
serve.http_port = 0
dashboard.port = 0
postgres.dsn = "{dsn}"
broker = {{host = "127.0.0.1", port = {ports[0]}, others = {others}}}
"""
_COUNTS = "SELECT count(*), count(DISTINCT (home, node, boot, seq)) FROM sealmote.readings"


class Campus:
    def __init__(self, stack: ExitStack, homes: int, nodes: int, interval_s: float) -> None:
        self._stack = stack
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="campus-")))
        self.database = stack.enter_context(PostgresServer())
        self.database.start()
        self.brokers = [stack.enter_context(NatsServer(f"nats{n}")) for n in range(3)]
        for broker in self.brokers:
            broker.start(self.brokers)
        self.homes = [self._make_home(folder / f"hall{n}", n) for n in range(homes)]
        keys = [enrol(home, nodes // homes, interval_s) for home in self.homes]
        self.serves = [self._serve_when_ready(home) for home in self.homes]
        self.fleet = stack.enter_context(closing(Fleet(self.homes[0], keys[0])))
        for home, own in zip(self.homes[1:], keys[1:], strict=True):
            self.fleet.add(home, own)

    def back_after(self, fault: Callable[[], object]) -> float:
        """The seconds from the fault until each node has had a later reading acknowledged."""
        began, later = time.monotonic(), [count + 1 for count in self.fleet.taken()]
        fault()
        if not self.fleet.run(_PATIENCE_S, self.fleet.delivery_of(later)):
            sys.exit("some nodes never came back")
        return time.monotonic() - began

    def kill_observer(self) -> None:
        serve = self.serves[0].process
        for process in serve, *serve.children():
            with suppress(psutil.NoSuchProcess):
                process.kill()
        self.fleet.run(_DOWN_S)
        self.serves[0] = self._stack.enter_context(ServeProcess(self.homes[0]))

    def kill_database(self) -> float:
        """Returns the seconds from its restart until it has all that was taken before that."""
        self.database.kill()
        self.fleet.run(_DOWN_S)
        began, taken = time.monotonic(), sum(self.fleet.taken())
        self.database.start()
        with ThreadPoolExecutor(1) as pool:
            self.fleet.run(_PATIENCE_S, pool.submit(self.await_rows, taken).done)
        return time.monotonic() - began

    def await_rows(self, count: int) -> tuple[int, int]:
        """The rows in the database, and the distinct readings among them."""
        give_up_at = time.monotonic() + _PATIENCE_S
        with self.database.connect() as pg:
            while (found := pg.execute(_COUNTS).fetchall()[0])[1] < count:
                if time.monotonic() > give_up_at:
                    break
                time.sleep(1)
        return found[0], found[1]

    def _make_home(self, folder: Path, number: int) -> Home:
        """Each begins with another broker, which spreads their nodes."""
        ports = [self.brokers[(number + n) % 3].port for n in range(3)]
        others = [f"127.0.0.1:{port}" for port in ports[1:]]
        text = _SETTINGS.format(
            name=folder.name, dsn=self.database.dsn(), ports=ports, others=others
        )
        home = Home.create(folder, text)
        home.secrets_file.write_text(f'postgres_password = "{self.database.password}"\n')
        return home

    def _serve_when_ready(self, home: Home) -> ServeProcess:
        """As its service would: the cluster refuses MQTT until it has elected a leader."""
        give_up_at = time.monotonic() + _PATIENCE_S
        while True:
            serve = self._stack.enter_context(ServeProcess(home))
            try:
                print(f"{home.name()}: {serve.await_ready()['dashboard']}", flush=True)
                return serve
            except UserError:
                if time.monotonic() > give_up_at:
                    raise


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--homes", type=int, default=4)
    parser.add_argument("--nodes", type=int, default=2000)
    parser.add_argument("--interval", type=float, default=5)
    options = parser.parse_args()
    raise_file_limit()
    with ExitStack() as stack:
        campus = Campus(stack, options.homes, options.nodes, options.interval)
        print(f"{options.nodes:,} simulated nodes, each reading every {options.interval:g} s")
        times = {}

        def strike(what: str, fault: Callable[[], object]) -> None:
            times[what] = campus.back_after(fault)
            print(f"{what}: every node heard after {times[what]:.1f} s", flush=True)
            campus.fleet.run(2 * options.interval)

        strike("all start at once", lambda: None)
        strike("a broker is killed", campus.brokers[0].kill)
        campus.brokers[0].start(campus.brokers)
        strike(f"an observer is killed for {_DOWN_S} s", campus.kill_observer)
        caught_up_s = campus.kill_database()
        print(
            f"the database is killed for {_DOWN_S} s: caught up {caught_up_s:.1f} s after its start"
        )
        strike("after that", lambda: None)
        campus.fleet.stop_sampling()
        campus.fleet.run(_PATIENCE_S, campus.fleet.is_drained)
        rows, distinct = campus.await_rows(taken := sum(campus.fleet.taken()))
    print(f"{taken:,} readings taken; {taken - distinct} lost and {rows - distinct} doubled")
    if not taken == rows == distinct or max(times.values()) > MOST_BACK_S:
        sys.exit("a target was missed")


if __name__ == "__main__":
    main()
