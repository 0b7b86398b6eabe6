"""Real servers on loopback, for tests and benchmarks. Each can be killed and started again."""

import os
import secrets
import shutil
import socket
import subprocess
import tempfile
import time
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, ExitStack, suppress
from pathlib import Path
from typing import Any, Self

import psutil
import psycopg

from sealmote.net.broker import find_mosquitto
from sealmote.support.listening import reserved
from sealmote.support.processes import tethered

_NOBODY = 65534


class Server:
    _start_s = 60

    def __init__(self) -> None:
        self._stack = ExitStack()
        self.folder = Path(self._stack.enter_context(tempfile.TemporaryDirectory(prefix="server-")))
        self.port = self.reserve_port()
        self.process: subprocess.Popen[bytes] | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.kill()
        self._stack.close()

    def reserve_port(self) -> int:
        return self._stack.enter_context(reserved("127.0.0.1", 0, "--port"))[1]

    def kill(self) -> None:
        """With all its processes at once, as a crash of its computer would."""
        if self.process:
            family = []
            with suppress(psutil.NoSuchProcess):
                parent = psutil.Process(self.process.pid)
                parent.suspend()
                family = [parent, *parent.children(recursive=True)]
            for each in family:
                with suppress(psutil.NoSuchProcess):
                    each.kill()
            self.process.wait()
            self.process = None

    def _launch(self, command: Sequence[object], **options: Any) -> None:
        with (self.folder / "log").open("ab") as log:
            words = tethered(list(map(str, command)))
            self.process = subprocess.Popen(words, stdout=log, stderr=log, cwd="/", **options)

    def _launch_until_it_answers(
        self,
        command: Sequence[object],
        connect: Callable[[], AbstractContextManager[object]],
        **options: Any,
    ) -> None:
        give_up_at = time.monotonic() + self._start_s
        while time.monotonic() < give_up_at:
            # It may not start while a process of the last one is still dying.
            if not self.process or self.process.poll() is not None:
                self._launch(command, **options)
            with suppress(OSError, psycopg.OperationalError), connect():
                return
            time.sleep(0.1)
        raise RuntimeError((self.folder / "log").read_text())


class PostgresServer(Server):
    """Its user `admin` has `password`, and may do anything. `wrapper` precedes its command."""

    def __init__(self, wrapper: Sequence[str] = ()) -> None:
        super().__init__()
        self.password, self._wrapper = secrets.token_hex(12), wrapper
        newest = max(Path("/usr/lib/postgresql").glob("*/bin/initdb"), default="initdb")
        initdb = Path(shutil.which(newest) or newest)
        self._program, self._data = initdb.with_name("postgres"), self.folder / "data"
        (self.folder / "password").write_text(self.password)
        self._user: dict[str, Any] = {}
        if os.geteuid() == 0 and not wrapper:  # it refuses to run as root
            self._user = {"user": _NOBODY, "group": _NOBODY, "extra_groups": []}
            os.chown(self.folder, _NOBODY, _NOBODY)
        options = "-U", "admin", "-A", "scram-sha-256", "-E", "UTF8", "--no-locale", "--no-sync"
        subprocess.run(
            [*wrapper, initdb, *options, "--pwfile", self.folder / "password", self._data],
            check=True,
            capture_output=True,
            cwd="/",
            **self._user,
        )

    def start(self) -> None:
        """Returns when it takes connections."""
        where = "-h", "127.0.0.1", "-p", self.port, "-k", ""
        command = [*self._wrapper, self._program, "-D", self._data, *where]
        self._launch_until_it_answers(command, self.connect, **self._user)

    def dsn(self, database: str = "postgres", user: str = "admin") -> str:
        return f"postgresql://{user}@127.0.0.1:{self.port}/{database}"

    def connect(self, database: str = "postgres") -> psycopg.Connection[Any]:
        return psycopg.connect(self.dsn(database), password=self.password, autocommit=True)


class MosquittoServer(Server):
    """Unlike a home's own broker, it keeps retained messages, as Home Assistant needs."""

    _start_s = 10

    def __init__(self) -> None:
        super().__init__()
        # Any others must list `port` as their last listener, since `start` waits for that one.
        self.settings = f"listener {self.port} 127.0.0.1\nallow_anonymous true\n"

    def start(self) -> None:
        """Returns when it takes connections."""
        user = "user root\n" if os.geteuid() == 0 else ""  # a change of user would cut the tether
        (path := self.folder / "mosquitto.conf").write_text(user + self.settings)
        self._launch_until_it_answers(
            [find_mosquitto() or "mosquitto", "-c", path],
            lambda: socket.create_connection(("127.0.0.1", self.port)),
        )


class NatsServer(Server):
    """`port` is for MQTT."""

    def __init__(self, name: str) -> None:
        super().__init__()
        self._name, self.route_port = name, self.reserve_port()
        self._client_port = self.reserve_port()

    def start(self, cluster: Sequence["NatsServer"]) -> None:
        routes = ", ".join(f"nats://127.0.0.1:{each.route_port}" for each in cluster)
        (settings := self.folder / "nats.conf").write_text(
            f"server_name: {self._name}\n"
            f"listen: 127.0.0.1:{self._client_port}\n"
            f'jetstream {{ store_dir: "{self.folder}" }}\n'
            f"cluster {{ name: campus, listen: 127.0.0.1:{self.route_port}, routes: [{routes}] }}\n"
            f"mqtt {{ listen: 127.0.0.1:{self.port}, stream_replicas: {len(cluster)} }}\n"
        )
        self._launch([shutil.which("nats-server") or "/usr/sbin/nats-server", "-c", settings])
