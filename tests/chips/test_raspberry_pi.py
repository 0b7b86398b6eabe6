"""A node is exported, moved, and run on a stand-in for Linux's I2C device."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from sealmote.home.folder import Home
from sealmote.home.runtimes import Runtime
from sealmote.nodes import launch
from sealmote.nodes.exporting import export_node
from sealmote.support.errors import UserError
from support import ROOT
from support.commands import exported, output, refusal

SETTINGS = """\
[network]
wifi_ssid = "home"
address = "127.0.0.1"
[broker]
host = "127.0.0.1"
username = "nodes"
"""


def kernel(state):
    folder = str(Path(__file__).with_name("kernel"))
    return os.environ | {"PYTHONPATH": folder, "STANDIN_I2C": state}


@pytest.fixture
def observer(tmp_path):
    home = Home.create(tmp_path / "observer", SETTINGS)
    (home.folder / "secrets.toml").write_text('wifi_password = "sesame"\nbroker_password = "b"')
    home.add_node("shed", {"bus": "simulated", "cipher": "aes128"})
    home.add_node("attic", {})
    return home


def test_an_exported_node_reports_its_sensor_from_another_folder(home, serve, tmp_path):
    home.add_node("shed", {"interval_s": 0})
    output(home, "node", "export", "shed", tmp_path / "shed", "--address", "127.0.0.1")
    pi = Home((tmp_path / "shed").rename(tmp_path / "pi"))
    for address in ("0x76", "0x77"):
        output(pi, "node", "run", "shed", "--count", 2, env=kernel(address))
    rows = exported(home)
    assert [float(row["temperature_c"]) for row in rows] == [-5.25] * 4


@pytest.mark.parametrize(
    ("state", "device", "step"), [("EACCES", 1, "group i2c"), ("0x76", 3, "raspi-config")]
)
def test_a_device_that_cannot_be_opened_is_explained(home, state, device, step):
    home.add_node("shed", {"bus": "i2c", "i2c_device": device})
    line = refusal(home, "node", "run", "shed", env=kernel(state))
    assert f"/dev/i2c-{device}" in line
    assert step in line


@pytest.mark.parametrize(
    ("state", "choices", "step"),
    [
        ("0x40", {}, "SDA and SCL"),
        ("EBUSY", {}, "kernel driver"),
        ("0x76", {"i2c_address": 0x77}, "nothing answers at 0x77 on"),
    ],
)
def test_an_absent_sensor_is_missing_and_never_simulated(home, state, choices, step):
    home.add_node("shed", {"bus": "simulated"} | choices)
    folder, command = launch.prepare(home, "shed", Runtime.CPYTHON, launch.Limits())
    given = folder / "node.json"
    given.write_text(given.read_text().replace('"simulated"', '"i2c"'))
    probe = [*command, "-c", "from sealnode.probe import probe; probe()"]
    printed = subprocess.check_output(probe, cwd=folder, env=kernel(state), text=True)
    assert '"sensor": "missing"' in printed
    assert step in printed


@pytest.mark.parametrize(
    ("bus", "runtime"), [("spi", "cpython"), ("i2c", "micropython"), ("i2c", "esp8266")]
)
def test_a_runtime_without_the_named_bus_is_refused(home, bus, runtime):
    home.add_node("shed", {"bus": bus})
    with pytest.raises(UserError, match="only --runtime cpython reads a sensor"):
        launch.prepare(home, "shed", Runtime(runtime), launch.Limits())


def test_the_small_home_holds_only_what_its_node_needs(observer, tmp_path):
    small = Home(tmp_path / "pi")
    export_node(observer, "shed", small.folder, None)
    assert small.folder.stat().st_mode & 0o077 == 0
    assert small.settings().nodes == {"shed": observer.node("shed")}
    assert small.settings().broker == observer.settings().broker
    assert small.secrets().broker_password.get_secret_value() == "b"
    everything = "".join(path.read_text() for path in small.folder.rglob("*") if path.is_file())
    assert "sesame" not in everything
    assert observer.key_file("attic").keys[0].secret.hex() not in everything
    assert small.key_file("shed") == observer.key_file("shed")
    with pytest.raises(UserError, match="on a board"):
        launch.prepare(observer, "shed", Runtime.CPYTHON, launch.Limits())


def test_a_key_is_never_exported_twice_or_restarted_from_zero(observer, tmp_path):
    first, second = Home(tmp_path / "first"), Home(tmp_path / "second")
    for small in (first, second):
        export_node(observer, "shed", small.folder, None)
    assert first.key_file("shed") != second.key_file("shed") == observer.key_file("shed")
    with pytest.raises(UserError, match="observer's home"):
        export_node(second, "shed", tmp_path / "third", None)
    shutil.rmtree(second.folder / "nodes")
    with pytest.raises(UserError, match="export shed again"):
        launch.prepare(second, "shed", Runtime.CPYTHON, launch.Limits())


def test_a_refused_export_changes_nothing(observer, home, tmp_path):
    before = observer.key_path("shed").read_bytes()
    for name, folder, address, cause in [
        ("shed", tmp_path, None, "exists already"),
        ("shed", observer.keys_folder / "pi", None, "home's own"),
        ("shed", tmp_path / "pi", "127.0.0.1:1883", "with no port"),
        ("barn", tmp_path / "pi", None, "no node is called"),
    ]:
        with pytest.raises(UserError, match=cause):
            export_node(observer, name, folder, address)
    home.add_node("shed", {})
    for address, cause in [(None, "give --address"), ("127.0.0.1", "fixed ports")]:
        with pytest.raises(UserError, match=cause):
            export_node(home, "shed", tmp_path / "pi", address)
    assert observer.key_path("shed").read_bytes() == before
    assert not (tmp_path / "pi").exists()


@pytest.mark.skipif(not shutil.which("systemd-analyze"), reason="needs systemd-analyze")
def test_systemd_accepts_the_manuals_unit(tmp_path):
    page = (ROOT / "docs/first-node/raspberry-pi.md").read_text()
    unit = re.search(r"```ini\n(.*?)```", page, re.DOTALL)[1]
    file = tmp_path / "sealmote-node@.service"
    file.write_text(unit.replace("/opt/sealmote", sys.prefix))
    command = ["systemd-analyze", "verify", "--man=no", tmp_path / "sealmote-node@shed.service"]
    result = subprocess.run(command, capture_output=True, text=True)
    assert (result.returncode, result.stderr) == (0, "")
