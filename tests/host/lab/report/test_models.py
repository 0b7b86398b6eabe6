import csv
import itertools
from dataclasses import fields

import pytest

from sealmote.lab.report import models, published, results
from sealmote.lab.report.models import EQ5, EQ6, EQ7, Point

KEY_BITS = {"aes128": 128, "aes192": 192, "aes256": 256, "chacha20": 256}
CIPHER_TERMS = {"t0": 0.04, "a": 300, "b": 90, "d": 0.001, "e": -0.2}
KEY_TERMS = {"a": -2e6, "b": 1.2e5}


def published_fit(model, devices):
    wanted = (model, f"published, {devices}")
    (found,) = (fit for fit in models.fit_published() if (fit.model, fit.subject) == wanted)
    return found


def exact(mhz, payload_bytes, cipher, curve="x25519"):
    c, (t0, a, b, d, e) = mhz * 32, CIPHER_TERMS.values()
    encrypt_ms = t0 + a / c + b * payload_bytes / 16 / c + d * KEY_BITS[cipher]
    encrypt_ms += e * (cipher == "chacha20")
    key_ms = (KEY_TERMS["a"] + KEY_TERMS["b"] * {"x25519": 32, "p521": 132}[curve]) / c
    return Point(mhz, payload_bytes, cipher, curve, encrypt_ms * 1000, key_ms * 1000)


def grid(clocks, payloads, ciphers=KEY_BITS, curves=("x25519", "p521")):
    return [exact(*each) for each in itertools.product(clocks, payloads, ciphers, curves)]


def filled(kind, **given):
    return kind(**{field.name: None for field in fields(kind)} | given)


def cell(point, sent_bytes=None, **changes):
    given = {
        "node": f"at-{point.mhz}",
        "profile": "sealed",
        "curve": point.curve,
        "cipher": point.cipher,
        "payload_bytes": point.payload_bytes,
        "cpu_mhz": point.mhz,
        "marks": [],
        "sizes": filled(results.Sizes, payload_bytes=sent_bytes),
        "delays": {
            "encrypt": filled(results.Summary, mean_us=point.encrypt_us),
            "node_key": filled(results.Summary, mean_us=point.node_key_us),
        },
    }
    return filled(results.Cell, **given | changes)


def test_the_packaged_table_has_the_papers_figures(reference):
    rows = list(csv.DictReader((reference / "published/silva2023_results.csv").open()))
    assert len(rows) == len(published.cells()) == 72
    for row in rows:
        curve = {"Curve25519": "x25519", "P-521": "p521", "": "p521"}[row["curve"]]
        setting = row["transport"], row["agreement"], curve, row["cipher"].lower()
        found = published.find(row["device"], *setting)
        for name in published.DELAYS:
            printed = row[f"{name}_us"], row[f"{name}_sd"]
            assert found.delays.get(name, ()) == tuple(float(each) for each in printed if each)
        if not found.note:
            assert (found.wh, found.ah) == (float(row["wh"]), float(row["ah"]))
    assert published.find("ESP32", "mqtt", "ephemeral", "x25519", "aes128") is None


@pytest.mark.parametrize(
    ("agreement", "curve", "percent"),
    [("static", None, 112.5), ("ephemeral", "x25519", 162.5), ("ephemeral", "p521", 318.75)],
)
def test_the_size_formula(agreement, curve, percent):
    assert 100 * published.size_ratio(agreement, curve) == percent


@pytest.mark.parametrize(
    ("model", "devices", "cells", "r_squared"),
    [
        (EQ5, "all devices", 48, 0.037),
        (EQ5, "ESPs", 16, 0.633),
        (EQ5, "Raspberry Pis", 32, 0.840),
        (EQ6, "ESPs", 16, 0.844),
        (EQ7, "all devices", 48, 0.752),
    ],
)
def test_the_published_table_refits(model, devices, cells, r_squared):
    fit = published_fit(model, devices)
    assert (len(fit.points), round(fit.r_squared, 3)) == (cells, r_squared)


def test_the_published_coefficients():
    cipher = published_fit(EQ6, "ESPs").coefficients
    assert (f"{cipher['d']:.4e}", f"{cipher['e']:.5f}") == ("1.3425e-03", "-0.65253")
    key = published_fit(EQ7, "all devices").coefficients
    assert (f"{key['a']:.4e}", f"{key['b']:.4e}") == ("-3.7727e+06", "1.5566e+05")


@pytest.mark.parametrize("model", [EQ5, EQ6])
def test_the_papers_one_payload_size_predicts_no_other(model):
    fit = published_fit(model, "ESPs")
    assert fit.coefficients["a"] is fit.coefficients["b"] is None
    assert fit.note == "a and b cannot be told apart: that takes cells with several payload sizes."
    refusals = {(each.us, each.note) for each in fit.predict(payload_bytes=129)}
    assert refusals == {(None, "refused: it needs cells with several payload sizes")}
    assert all(each.us and not each.note for each in fit.predict(mhz=200))


def test_a_poor_fit_and_a_negative_delay_are_refused():
    (poor,) = published_fit(EQ5, "all devices").predict(mhz=200)
    assert (poor.us, "under half" in poor.note) == (None, True)
    (negative,) = published_fit(EQ5, "ESPs").predict(mhz=1000)
    assert (negative.us, "negative" in negative.note) == (None, True)


def test_known_coefficients_are_recovered_from_several_payloads():
    _, cipher, key = models.fit_run(map(cell, grid([80, 160], [32, 128, 256])))
    assert cipher.coefficients == pytest.approx(CIPHER_TERMS)
    assert key.coefficients == pytest.approx(KEY_TERMS)
    assert cipher.note == key.note == ""
    predicted = cipher.predict(mhz=240, payload_bytes=1024)
    assert {each.setting: each.us for each in predicted} == pytest.approx(
        {name: exact(240, 1024, name).encrypt_us for name in KEY_BITS}
    )
    assert predicted[0].note == "extrapolated beyond the cells' clocks and payload sizes"


def test_one_clock_predicts_another_payload_but_no_other_clock():
    fit = models.fit_model(EQ6, "", grid([80], [32, 256]))
    assert fit.note == "t0 and a cannot be told apart: that takes cells with several clocks."
    assert fit.predict(payload_bytes=64)[0].us == pytest.approx(exact(80, 64, "aes128").encrypt_us)
    assert {each.us for each in fit.predict(mhz=160)} == {None}


def test_a_payload_that_follows_the_clock_is_no_help():
    fit = models.fit_model(EQ6, "", grid([80], [32]) + grid([160], [128]))
    assert fit.coefficients["b"] is None
    assert "more combinations" in fit.note
    assert {each.us for each in fit.predict(80, 128)} == {None}


def test_an_exact_fit_claims_no_r_squared():
    fit = models.fit_model(EQ7, "", grid([80], [32], ["aes128"]))
    assert fit.r_squared is None
    assert "too few" in fit.note


def test_the_emulators_planned_clock_is_not_believed():
    cells = [cell(point, node="desk", marks=["emulated"]) for point in grid([80, 160], [32, 64])]
    fits = models.fit_run(cells)
    assert {fit.subject for fit in fits} == {"sealed, desk (emulated)"}
    notes = {each.note for fit in fits for each in fit.predict(mhz=240)}
    assert notes == {"refused: these cells have no known clock"}


def test_chance_differences_in_size_give_no_slope():
    points = grid([80, 160], [32])
    cells = [cell(point, 32 + n / 50, payload_bytes=None) for n, point in enumerate(points)]
    assert models.fit_run(cells)[1].coefficients["b"] is None


def test_cells_without_delays_give_no_fit():
    point = exact(80, 32, "aes128")
    unmeasured = cell(point, delays={"encrypt": None, "node_key": None})
    assert models.fit_run([unmeasured, cell(point, profile="plain", cipher=None)]) == []
