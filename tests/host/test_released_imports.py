"""Every import that the documents of 0.1.0 show, used as they use it."""

import subprocess

import pytest

import sealcrypto
from sealmote.lab.power.meters.raw import RawFile
from sealmote.power.meters.choice import DRIVERS
from sealmote.power.meters.raw import replay
from sealmote.replay import convert
from sealnode.bme280 import BME280
from sealnode.simulation.chip import Chip
from sealnode.simulation.weather import Weather
from sealnode.start import main
from support import MICROPYTHON
from support.usb_meters import Km003c, joined, read_out


def test_each_released_import_works(tmp_path, monkeypatch, capsys):
    model, start = DRIVERS["km003c"]
    read_out(start(RawFile(tmp_path / "meter.jsonl").tap(Km003c(life_s=0.2), model), model))
    assert set(joined(list(replay(tmp_path / "meter.jsonl", model, start))).amps) == {-0.2}

    (tmp_path / "in.csv").write_text("temperature_c,humidity_pct,pressure_hpa\n21.35,,1009.81\n")
    assert convert(csv_path=tmp_path / "in.csv", out_path=tmp_path / "out") == 1
    assert (tmp_path / "out").read_bytes() == b"SMRP\1" + bytes.fromhex("5708 0080ffff 92680f00")

    sensor = BME280(Chip(Weather(seed=1)), sleep_ms=lambda ms: None)
    temperature, humidity, pressure = sensor.read()
    assert sensor.chip == "bme280"
    assert (0 < temperature < 4000, 0 < humidity < 100_000, pressure > 300_000) == (True,) * 3

    cipher, nonce = sealcrypto.ChaCha20Poly1305(bytes(32)), bytes(12)
    assert cipher.decrypt(nonce, cipher.encrypt(nonce, b"21.5 C", b"a"), b"a") == b"21.5 C"

    script = "import lwcrypto; print(len(lwcrypto.AEAD('ascon-aead128', bytes(16), 16)"
    script += ".encrypt(bytes(16), b'21.5 C', b'a')))"
    assert subprocess.check_output([MICROPYTHON, "-c", script]) == b"22\n"

    monkeypatch.chdir(tmp_path)
    with pytest.raises(SystemExit):
        main()
    assert "node.json" in "".join(capsys.readouterr())
