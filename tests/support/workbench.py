"""A node's real process and a real observer, with the test as the gateway between them."""

import shutil
import subprocess
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import tomlkit

from sealmote.home.folder import Home
from sealmote.home.update_state import ON_TRIAL, WAITING
from sealmote.nodes import launch, updating
from sealmote.nodes.node_process import START
from sealmote.outputs.table import Table
from sealmote.store.rows import Selection
from sealnode.update.trial import RESTART_STATUS
from support.commands import eventually
from support.wired import WiredObserver

POWER_CUT = 9


def edit(home, *path, **values):
    """Sets those keys in that table of sealmote.toml. None takes one out."""
    table = document = tomlkit.parse(home.settings_file.read_text())
    for name in path:
        table = table.setdefault(name, {})
    for key, value in values.items():
        table.pop(key, None)
        if value is not None:
            table[key] = value
    draft = home.folder / "edited"
    draft.write_text(tomlkit.dumps(document))
    draft.replace(home.settings_file)


class Workbench:
    """Its node is `porch`. `frames` has each that went up, with its reply."""

    def __init__(self, folder, runtime, app=None, **choices):
        self.runtime, self.frames, self.lines = runtime, [], []
        self.alter = lambda frame, reply: reply
        self._lock, self._process = threading.Lock(), None
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), self._handler())
        self._server.handle_error = lambda *_: None  # a node that loses power hangs up
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()
        ports = f"[serve]\nhttp_port = {self._server.server_port}\nmqtt_port = 1\n"
        self.home = Home.create(folder / "home", ports)
        if app:
            self.write_app(app)
            choices["app"] = "app"
        self.home.add_node("porch", {"transport": "http", "interval_s": 0.1} | choices)
        self.observer = WiredObserver(self.home)
        self.folder, command = launch.prepare(self.home, "porch", runtime, launch.Limits())
        self.command = command[:3]  # with no file to put
        if runtime.is_emulated:
            subprocess.run([*command, "-c", "pass"], cwd=self.folder, check=True)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.switch_off()
        self._server.shutdown()
        self._server.server_close()
        with self._lock:
            self.observer.store.close(0)

    def write_app(self, files):
        (self.home.folder / "app").mkdir(exist_ok=True)
        for name, content in files.items():
            path = self.home.folder / "app" / name
            path.write_bytes(content if isinstance(content, bytes) else content.encode())

    def standing(self):
        return updating.standings(self.home, ["porch"])["porch"]

    def queue(self, new_key=False):
        updating.queue(self.home, "porch", self.standing(), new_key)

    def rows(self):
        table = Table(self.home, Selection())
        return [dict(zip(table.names, row, strict=True)) for row in table]

    def live(self, until, *options, start=START):
        """One start. Returns its exit status, or None if it was switched off at `until`."""
        process = self._process = subprocess.Popen(
            [*self.command, *map(str, options), "-c", start],
            cwd=self.folder,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )
        reader = threading.Thread(target=lambda: self.lines.extend(process.stdout))
        reader.start()
        try:
            eventually(lambda: process.poll() is not None or until(), 60)
            return process.poll()
        finally:
            self.switch_off()
            reader.join()
            process.stdout.close()

    def settled(self):
        """A condition: no update is under way, and two readings have come since."""
        counts = []

        def is_met():
            if self.standing().state in (WAITING, ON_TRIAL):
                return False
            counts.append(len(self.rows()))
            return counts[-1] >= counts[0] + 2

        return is_met

    def settle(self, **how):
        """Restarts the node as often as it asks."""
        for _ in range(6):
            if (status := self.live(self.settled(), **how)) is None:
                return self.standing()
            assert status == RESTART_STATUS, "".join(self.lines)
        raise AssertionError("it keeps restarting:\n" + "".join(self.lines))

    def switch_off(self):
        if self._process:
            self._process.kill()
            self._process.wait()

    def save(self, folder):
        with self._lock:
            self.observer.restart()  # which empties the store's log
            shutil.copytree(self.home.folder, folder)

    def restore(self, folder):
        with self._lock:
            self.observer.store.close(0)
            shutil.rmtree(self.home.folder)
            shutil.copytree(folder, self.home.folder)
            self.observer = WiredObserver(self.home)

    def _handler(bench):
        class Handler(BaseHTTPRequestHandler):
            protocol_version, wbufsize = "HTTP/1.1", 0

            def do_POST(self):
                frame = self.rfile.read(int(self.headers["Content-Length"]))
                with bench._lock:
                    reply = bench.observer.answer(self.path.split("/")[-1], frame)
                    bench.frames.append((frame, reply))
                reply = bench.alter(frame, reply) or b""
                status = b"200 OK" if reply else b"504 Gateway Timeout"
                with suppress(OSError):
                    head = b"HTTP/1.1 %s\r\nContent-Length: %d\r\n\r\n" % (status, len(reply))
                    self.wfile.write(head + reply)

        return Handler
