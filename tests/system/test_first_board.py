"""A board and pip are enough: a wheel, with no compiler in reach, makes a blank ESP32 a node."""

import json
import subprocess

import pytest

from host.nodes.flash.blank_board import BlankBoard
from host.nodes.flash.firmware_images import image_for
from sealmote.home.folder import Home
from sealmote.nodes.flash.remote import Remote
from support import ESP32
from support.commands import exported, fixed_ports
from support.installed import install
from support.mirror import Mirror


@pytest.mark.timeout(600)
@pytest.mark.slow
def test_a_wheel_flashes_official_firmware_and_a_reading_is_stored(
    tmp_path, tmp_path_factory, stack
):
    programs = install(tmp_path, "wheel", "[flash]")
    (pins,) = programs.parent.glob("lib/*/site-packages/sealmote/nodes/flash/official.toml")
    image = image_for("ESP32", tmp_path_factory)
    firmware = image.read_bytes()
    mirror = stack.enter_context(Mirror())
    name = mirror.publish(pins, "ESP32", firmware)
    board = stack.enter_context(BlankBoard(image, tmp_path, "ESP32", ESP32))
    network = '[network]\naddress = "127.0.0.1"\nwifi_ssid = "loft"\n'
    home = Home.create(tmp_path / "home", fixed_ports() + network)
    (home.folder / "secrets.toml").write_text('wifi_password = "correct horse"\n')

    def flash(source, *words):
        env = {"PATH": str(programs), "SEALMOTE_MOSQUITTO": "", "HOME": str(tmp_path)}
        return subprocess.run(
            [programs / "sealmote", "flash", "attic", "--port", board.port, "--json", *words],
            cwd=home.folder,
            env=env | source.environment,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
        )

    def refusal(source, *words):
        result = flash(source, *words)
        assert (result.returncode, result.stdout) == (1, "")
        assert board.is_untouched()
        assert not home.settings().nodes
        *progress, line = result.stderr.splitlines()
        assert line.startswith("error: ")
        assert not [each for each in progress if "error" in each.lower()]
        return line

    needs = json.loads(flash(mirror, "--dry-run").stdout)["needs"]
    assert list(needs) == ["ESP8266", "ESP32", "ESP32-S3", "ESP32-C3"]
    assert f"{mirror.url}/{name}" in needs["ESP32"][0]
    assert "mpy-cross 1.28" in needs["ESP32"][1]
    assert mirror.requests == []

    with Mirror() as offline:
        pass
    assert "(Connection refused); try again, or fetch it by hand" in refusal(offline, "--yes")
    mirror.cut_at = 1000
    assert "cut off at 1,000" in refusal(mirror, "--yes")
    mirror.cut_at, mirror.files[name] = None, firmware[::-1]
    assert "wrong SHA-256" in refusal(mirror, "--yes")

    mirror.files[name] = firmware
    result = flash(mirror, "--yes")
    assert result.returncode == 0, result.stderr
    assert board.flash[0x1000:].startswith(firmware)
    assert board.erasures == 1
    stored = exported(home)[0]
    assert (stored["node"], stored["profile"]) == ("attic", "sealed")
    assert float(stored["pressure_hpa"]) == json.loads(result.stdout)["reading"]["pressure_hpa"]

    def copied():
        return set(Remote(board.port).ask("import os\nanswer(os.listdir('lib/sealnode'))"))

    # An emulated board has no sensor, so this one has the model, and nothing of the lab.
    assert {"lab.mpy", "classic", "simulation"} & copied() == {"simulation"}

    # Stock firmware again, by hand: the files stay, but for one that would shadow the node's.
    Remote(board.port).copy({"lib/sealnode/start.py": b"raise ValueError('stale')"})
    home.settings_file.write_text(
        home.settings_file.read_text().replace("[nodes.attic]\n", "[nodes.attic]\nlab = true\n")
    )
    result = flash(offline, "--image", image)
    assert result.returncode == 0, result.stderr
    assert (board.erasures, json.loads(result.stdout)["generation"]) == (1, 2)
    assert "Copying lib/sealnode" in result.stderr
    assert "Copying lib/sealcrypto" not in result.stderr
    assert {"lab.mpy", "classic"} <= copied()
