"""The whole command on one port: esptool meets the bootloader, then mpremote the emulated board."""

import json

import pytest

from host.nodes.flash.blank_board import BlankBoard
from host.nodes.flash.firmware_images import image_for, make_image
from sealmote.home.folder import Home
from support.commands import fixed_ports, run


@pytest.fixture
def home(tmp_path):
    settings = fixed_ports()
    settings += '[network]\naddress = "127.0.0.1"\nwifi_ssid = "loft"\n'
    home = Home.create(tmp_path / "home", settings)
    (home.folder / "secrets.toml").write_text('wifi_password = "correct horse"\n')
    return home


@pytest.fixture
def image(tmp_path_factory):
    return image_for("ESP8266", tmp_path_factory)


def test_a_blank_board_becomes_a_reporting_node(home, image, tmp_path):
    with BlankBoard(image, tmp_path) as board:
        words = ["--port", board.port, "--image", str(image), "--yes", "--json"]
        result = run(home, "flash", "attic", *words)
    assert result.returncode == 0, result.stderr
    assert 800 < json.loads(result.stdout)["reading"]["pressure_hpa"] < 1100
    assert set(board.flash[image.stat().st_size :]) == {0xFF}


def test_a_backlog_that_cannot_fit_is_refused_before_anything_is_erased(home, image, tmp_path):
    home.add_node("attic", {"backlog": 5000})
    before = home.key_file("attic")
    with BlankBoard(image, tmp_path) as board:
        result = run(home, "flash", "attic", "--port", board.port, "--image", str(image), "--yes")
    assert result.returncode
    assert "backlog of 5000 readings does not fit an ESP8266" in result.stderr.splitlines()[-1]
    assert board.is_untouched()
    assert home.key_file("attic") == before


@pytest.mark.parametrize(
    ("choices", "lacking", "words"),
    [
        ({"lab": True}, "lab", ["--yes"]),
        ({"bus": "simulated"}, "simulation", ["--yes"]),
        ({"lab": True, "bus": "simulated"}, "lab and simulation", ["--dry-run"]),
    ],
)
def test_a_homes_image_is_refused_to_a_node_that_needs_more(
    home, image, tmp_path, choices, lacking, words
):
    home.add_node("attic", choices)
    before = home.key_file("attic")
    with BlankBoard(image, tmp_path) as board:
        result = run(home, "flash", "attic", "--port", board.port, "--image", str(image), *words)
    assert result.returncode
    assert f"attic's settings need {lacking} code, which" in result.stderr.splitlines()[-1]
    assert board.is_untouched()
    assert home.key_file("attic") == before


@pytest.mark.slow
def test_a_labs_image_is_accepted_for_a_lab_node(home, tmp_path):
    home.add_node("attic", {"lab": True, "bus": "simulated"})
    image = make_image("ESP8266", tmp_path, extras=("lab", "simulation"))
    with BlankBoard(image, tmp_path) as board:
        result = run(home, "flash", "attic", "--port", board.port, "--image", str(image), "--yes")
    assert result.returncode == 0, result.stderr


def test_a_truncated_image_is_refused_before_anything_is_erased(home, image, tmp_path):
    short = tmp_path / "short.bin"
    short.write_bytes(image.read_bytes()[:-1000])
    with BlankBoard(image, tmp_path) as board:
        result = run(home, "flash", "attic", "--port", board.port, "--image", str(short), "--yes")
    assert result.returncode
    assert result.stderr.splitlines()[-1].endswith("is truncated; download or build it again")
    assert board.is_untouched()
    assert not home.settings().nodes
