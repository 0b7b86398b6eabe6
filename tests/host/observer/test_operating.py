import logging
import os
import shutil
import socket
import subprocess
import sys
from contextlib import closing
from pathlib import Path
from urllib.request import ProxyHandler, build_opener

import pytest

from sealmote.home.liveness import Liveness
from sealmote.home.overview import overview
from sealmote.store import database
from sealmote.store.boots import BootName
from sealmote.store.writer import Writer
from sealmote.support import logs
from sealmote.support.files import write_private
from support import ROOT
from support.commands import (
    Background,
    Serve,
    eventually,
    fixed_ports,
    is_listening,
    report,
    reserved_port,
)
from support.past import DAY, NOW

UNIT = ROOT / "systemd/sealmote.service"


def test_a_home_is_changed_while_it_runs_and_stops_in_good_order(home):
    def attic():
        return overview(home)["nodes"][0]

    with socket.create_server(("127.0.0.1", 0)) as other_home:
        taken = other_home.getsockname()[1]
        serve = Serve(home, "--dashboard-port", taken, "--mqtt-port", reserved_port())
    with serve:
        with build_opener(ProxyHandler({})).open(serve.dashboard) as page:
            assert page.status == 200
        home.add_node("attic", {})
        with Background(home, "node", "run", "attic", "--interval", 0.1):
            eventually(lambda: attic()["stored"], 30)
            home.revoke_node("attic")
            eventually(lambda: "revoked_node" in attic()["rejected"], 30)
        stored = attic()["stored"]
        home.add_node("attic", {})
        secret = home.key_file("attic").keys[0].secret
        report(home, "node", "run", "attic", "--interval", 0, "--count", 2)
        assert attic()["stored"] == stored + 2
        log = serve.stop()
    assert f"cannot have port {taken}" in log
    assert f"dashboard: {serve.dashboard}" in log
    assert log.endswith(" stopped\n")
    assert secret.hex() not in log
    assert not is_listening(serve.mqtt_port)
    assert not (home.folder / "run/serving.json").exists()
    with database.reading(home.store_file) as db:
        assert db.execute("SELECT stopped_at > started_at FROM runs").fetchall() == [(1,)]


@pytest.mark.parametrize("fixed", [False, True])
def test_serve_says_what_its_restart_costs_and_what_needs_one(home, fixed):
    if fixed:
        home.settings_file.write_text(fixed_ports())
    with Serve(home, "--dashboard-port", 0) as serve:
        home.add_node("attic", {})
        home.secrets_file.write_text('dashboard_password = "hunter2"')
        log = ""
        while "dashboard_password has changed" not in log:
            log += next(serve.process.stderr)
        assert ("port of 0 changes at each start" in log) != fixed
        write_private(home.settings_file, 'prefix = "new"\n' + home.settings_file.read_text())
        line = next(line for line in serve.process.stderr if "has changed" in line)
        assert line.endswith(" prefix has changed, and takes effect when you restart `serve`\n")
        assert "hunter2" not in log + serve.stop()


def test_silence_and_return_are_each_logged_once(home, caplog, clocks):
    caplog.set_level("INFO", "sealmote")
    for name, interval_s in {"attic": 10, "shed": 600, "old": 10, "boxed": 10}.items():
        home.add_node(name, {"interval_s": interval_s})
    store, liveness = Writer(home.store_file, 0, "0", "test", "none"), Liveness(home)

    def lines(now_s, *heard):
        clocks.now, clocks.error = NOW + now_s * 10**6, -now_s % 7 * DAY
        with store.transaction():
            for name in heard:
                boot = store.boot(BootName(name, 1, "sealed", 1))
                store.add_health(boot, clocks.now + clocks.error, (1, 0, 0, None, None))
        caplog.clear()
        liveness.check()
        return [message.partition(";")[0] for message in caplog.messages]

    assert lines(0, "attic", "shed", "old") == []
    home.revoke_node("old")
    home.add_node("new", {})
    assert lines(45) == ["new enrolled", "old revoked or removed"]
    assert lines(46) == ["attic fell silent"]
    assert lines(1815) == []
    assert lines(1816) == ["shed fell silent"]
    assert lines(2400, "attic") == ["attic returned after 40 min"]
    assert lines(2410, "attic") == []
    store.close(0)


def log_line(handler, node, level=logging.WARNING):
    handler.handle(logging.LogRecord("sealmote", level, "", 0, "%s is odd", (node,), None))


def test_a_repeated_line_is_counted_and_hides_no_other(capsys, monkeypatch):
    monkeypatch.setattr(logs, "monotonic", lambda: 0)
    with closing(logs._Stderr(bounded=True)) as handler:
        for node in ["attic"] * 1000 + ["shed"]:
            log_line(handler, node)
        monkeypatch.setattr(logs, "monotonic", lambda: 600)
        log_line(handler, "attic")
    *first, shed, later = capsys.readouterr().err.splitlines()
    assert len(first) == 5
    assert shed.endswith("shed is odd")
    assert later.endswith("attic is odd (995 like this were left out)")


@pytest.mark.parametrize("ours", [True, False])
def test_the_journal_gets_a_priority_in_place_of_the_time(capfd, monkeypatch, ours):
    status = os.fstat(2)
    monkeypatch.setenv("JOURNAL_STREAM", f"{status.st_dev}:{status.st_ino if ours else 0}")
    log_line(logs._Stderr(bounded=False), "attic")
    start = capfd.readouterr().err.removesuffix("attic is odd\n")
    assert start == "<4>" if ours else len(start) == len("2000-01-01 00:00:00 ")


def test_systemd_accepts_the_unit(tmp_path):
    if not shutil.which("systemd-analyze"):
        pytest.skip("systemd is not installed")
    unit = tmp_path / UNIT.name
    unit.write_text(UNIT.read_text().replace("/opt/sealmote/bin", str(Path(sys.executable).parent)))
    command = ["systemd-analyze", "verify", "--recursive-errors=no", unit]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    assert result.returncode == 0, result.stderr
    assert UNIT.name not in result.stderr


SETTINGS = """\
[network]
wifi_ssid = "Café Wi-Fi"
[broker]
host = "127.0.0.1"
tls = true
[nodes.attic]
transport = "HTTP"
cipher = "Aes256"
"""


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_files_saved_on_windows_read_the_same(home, encoding):
    home.settings_file.write_text(SETTINGS, encoding, newline="\r\n")
    secrets = '# private\nbroker_password = "SéSame"\n'
    (home.folder / "secrets.toml").write_text(secrets, encoding, newline="\r\n")
    home.add_node("shed", {})
    settings = home.settings()
    assert (settings.network.wifi_ssid, settings.broker.port) == ("Café Wi-Fi", 8883)
    assert (settings.nodes["attic"].transport, settings.nodes["attic"].cipher) == ("http", "aes256")
    assert home.secrets().broker_password.get_secret_value() == "SéSame"
