"""A loopback mirror of the files that `sealmote flash` downloads, and pins to match it.

The product has no switch that skips or replaces a hash, so a test edits a copy of the pins.

    with Mirror() as mirror:
        pins = mirror.adopt(monkeypatch, tmp_path)  # for flash in this process
        mirror.publish(pins, "ESP32", image_bytes)

For an installed wheel, publish to its own sealmote/nodes/flash/official.toml, and run it with
`mirror.environment` and an XDG_CACHE_HOME of the test's.
"""

import hashlib
import shutil
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import tomlkit

from sealmote.nodes.flash import official


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        mirror, name = self.server.mirror, self.path.removeprefix("/firmware/")
        mirror.requests.append(name)
        if name not in mirror.files:
            self.send_error(404)
            return
        self.send_response(200)
        if mirror.announces_length:
            self.send_header("Content-Length", str(len(mirror.files[name])))
        self.end_headers()
        self.wfile.write(mirror.files[name][: mirror.cut_at])

    def log_message(self, *_):
        pass


class Mirror:
    def __init__(self):
        self.files = {}  # bytes by name. Change them for a wrong hash
        self.cut_at = None  # closes each connection after so many bytes
        self.announces_length = True
        self.requests = []
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.mirror = self
        self.url = f"http://127.0.0.1:{self._server.server_port}/firmware"
        self.environment = {"SEALMOTE_FIRMWARE_MIRROR": self.url, "no_proxy": "127.0.0.1"}

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.stop()

    def stop(self):
        """After this, connections are refused, as with no network."""
        self._server.shutdown()
        self._server.server_close()

    def adopt(self, monkeypatch, folder):
        """Points this process here, with its cache in folder/cache. Gives its copy of the pins."""
        for name, value in (self.environment | {"XDG_CACHE_HOME": str(folder / "cache")}).items():
            monkeypatch.setenv(name, value)
        monkeypatch.delenv("MICROPY_DIR", raising=False)
        pins_file = shutil.copyfile(official.FILE, folder / "official.toml")
        monkeypatch.setattr(official, "FILE", pins_file)
        return pins_file

    def publish(self, pins_file, what, content):
        """Serves `content` as a board's firmware or as "toolchain", and pins it. Gives its name."""
        pins = tomlkit.parse(pins_file.read_text())
        pin = pins["toolchain"] if what == "toolchain" else pins["firmware"][what]
        pin["sha256"] = hashlib.sha256(content).hexdigest()
        if "size" in pin:
            pin["size"] = len(content)
        # An installer may have linked the file to its own cache, which must stay as it is.
        pins_file.unlink()
        pins_file.write_text(tomlkit.dumps(pins))
        name = pin["url"].rpartition("/")[2]
        self.files[name] = content
        return name
