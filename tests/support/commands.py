"""Running `sealmote` as its users do."""

import atexit
import csv
import json
import os
import socket
import subprocess
import sys
import time
from contextlib import ExitStack

import psutil

from sealmote.support.listening import reserved

SEALMOTE = [sys.executable, "-m", "sealmote"]

_reservations = ExitStack()
atexit.register(_reservations.close)


def command(home, *words):
    return [*SEALMOTE, *map(str, words), *(["--home", str(home.folder)] if home else [])]


def run(home, *words, **options):
    return subprocess.run(command(home, *words), capture_output=True, text=True, **options)


def output(home, *words, **options):
    result = run(home, *words, **options)
    assert result.returncode == 0, result.stderr
    return result.stdout


def report(home, *words, **options):
    return json.loads(output(home, *words, "--json", **options))


def refusal(home, *words, **options):
    """The one line with which a command fails."""
    result = run(home, *words, **options)
    assert result.returncode != 0
    assert result.stdout == ""
    (line,) = result.stderr.splitlines()
    assert line.startswith("error: ")
    return line


def exported(home, *words):
    return list(csv.DictReader(output(home, "export", *words).splitlines()))


def eventually(condition, patience_s=120):
    deadline = time.monotonic() + patience_s
    while not (result := condition()):
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.05)
    return result


def reserved_port():
    """Nobody listens on it, and no other test is handed it until this process ends."""
    return _reservations.enter_context(reserved("127.0.0.1", 0, "--port"))[1]


def fixed_ports(mqtt_port=None):
    """Settings for a home whose nodes must find it again."""
    return f"[serve]\nhttp_port = {reserved_port()}\nmqtt_port = {mqtt_port or reserved_port()}\n"


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


class Background:
    def __init__(self, home, *words, env=None):
        self.process = subprocess.Popen(
            command(home, *words, "--json"),
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
            env=os.environ | (env or {}),
        )

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.kill()

    def kill(self):
        self.process.kill()
        self.process.communicate()

    def stop(self):
        """Returns its log."""
        self.process.terminate()
        log = self.process.communicate()[1]
        assert self.process.returncode == 0, log
        return log

    def result(self):
        out, log = self.process.communicate()
        assert self.process.returncode == 0, log
        return json.loads(out)

    def children(self):
        return [child.pid for child in psutil.Process(self.process.pid).children()]


class Serve(Background):
    def __init__(self, home, *words, env=None):
        super().__init__(home, "serve", *words, env=env)
        line = self.process.stdout.readline()
        assert line, self.process.stderr.read()
        where = json.loads(line)
        self.http_port, self.mqtt_port = where["http_port"], where["mqtt_port"]
        self.broker, self.dashboard = where["broker"], where["dashboard"]
