"""The page in the system's Chromium."""

import json
import shutil
from contextlib import closing

import pytest
from playwright.sync_api import expect, sync_playwright

from sealmote.observer.dispatch import PROMPT
from sealmote.store import database
from support.wired_app import WiredApp

HOSTILE = "<img src=/x onerror=alert(1)><a href=/y>" + "W" * 60
expect.set_options(timeout=60_000)


@pytest.fixture
def page(site):
    """Fails the test on a script error, a breach of the policy, or a request to another origin."""
    chromium = shutil.which("chromium") or pytest.skip("chromium is not installed")
    with sync_playwright() as playwright:
        flags = ["--disable-gpu", "--disable-quic"]
        page = playwright.chromium.launch(executable_path=chromium, args=flags).new_page()
        faults, urls = [], []
        page.on("pageerror", faults.append)
        page.on("console", lambda line: "Policy" in line.text and faults.append(line.text))
        page.on("request", lambda request: urls.append(request.url))
        yield page
        # Plotly carries a style sheet for maps, which the policy refuses and we do not need.
        refused = page.evaluate(
            "[...document.querySelectorAll('style')].filter(s => !s.sheet).map(s => s.textContent)"
        )
    assert all(sheet.startswith(".maplibregl") for sheet in refused)
    assert len(faults) == len(refused), faults
    assert urls
    assert all(url.startswith(site.url) for url in urls)


def test_a_lesson(page, site, observer):
    attic = observer.enrol("attic")
    attic.take(temperature=2100)
    attic.now_ms += 5000
    observer.settle(attic)
    page.goto(site.start())
    card = page.locator(".node")
    expect(card).to_contain_text("21.0 °C")
    expect(card.locator(".suite span")).to_have_text(["MQTT · static", "X25519 · ChaCha20"])
    expect(page.locator("#frames")).to_contain_text("Waiting for the next frame of attic")

    attic.take(temperature=2345)
    frame = attic.next_frame()
    site.publish("sealmote/attic/up", frame)
    observer.answer("attic", frame)
    expect(card).to_contain_text("23.5 °C")
    for part in ("sealmote/attic/up", frame.hex(" "), "23.45"):
        expect(page.locator(".frame")).to_contain_text(part)
    expect(page.locator("#temperature_c .point")).to_have_count(2)
    page.locator("#temperature_c .point").first.hover(force=True)
    expect(page.locator("#temperature_c .hoverlayer")).to_contain_text("21.00 °C")

    forged = frame[:6] + b"\x7f" + frame[7:]
    site.publish("sealmote/attic/up", forged)
    observer.answer("attic", forged)
    expect(page.locator("#rejected")).to_contain_text("was forged, altered")
    expect(page.locator(".frame").first).to_contain_text("Rejected: it was forged")
    for number in range(6):
        site.publish("sealmote/attic/down", b"\x14" + bytes([number]) * 22)
    expect(page.locator(".frame").nth(5)).to_contain_text("It answers no DATA")
    expect(page.locator(".frame").last).to_contain_text("Rejected: it was forged")

    page.get_by_role("button", name="Pause").click()
    expect(page.get_by_role("status")).to_have_text("Paused")

    page.get_by_role("button", name="Dark").click()
    expect(page.locator("body")).to_have_css("background-color", "rgb(15, 20, 26)")
    expect(page.locator(".frame")).to_have_count(7)
    expect(page.get_by_role("button", name="Resume")).to_be_visible()
    with page.expect_response("**/attic/year"):
        page.get_by_role("button", name="Year").click()
    expect(page.get_by_role("status")).to_be_hidden()
    expect(page.locator("#method")).to_contain_text("The readings of the last year cover only")
    site.stop()
    expect(page.get_by_role("alert")).to_contain_text("these figures are old")


def test_hostile_text_on_a_phone(page, site, observer, home):
    name = "w" * 32
    node = observer.enrol(name, lab=True, profile="plain")
    node.take()
    observer.settle(node)
    about = json.dumps({"runtime": "emulated", "sensor": "simulated", "firmware": HOSTILE})
    with closing(database.open_for_writing(home.store_file)) as db:
        db.execute("UPDATE boot_log SET started = ?, about = ?", (HOSTILE, about))
        db.execute("INSERT INTO rejections VALUES (?, ?, 1, 0)", (name, HOSTILE))
        db.execute("INSERT INTO experiments VALUES (1, ?, '{}', 0, '', 0)", (HOSTILE,))
        db.execute("INSERT INTO cells VALUES (1, 1, 'plain', 'mqtt', NULL, NULL, NULL, 0, 1, 80)")
        db.executemany(
            "INSERT INTO trials (cell_id, node, block, warmup_ms, duration_ms, state, cause)"
            " VALUES (1, ?, 1, 0, 300000, ?, ?)",
            [(name, state, HOSTILE) for state in ("done", "waiting", "refused")],
        )
    page.set_viewport_size({"width": 320, "height": 640})
    page.goto(site.start())
    expect(page.locator("#frames")).to_contain_text("Waiting")
    site.publish(f"sealmote/{name}/classic", HOSTILE)

    for part in ("#facts", "#rejected", "#experiment", "#frames"):
        expect(page.locator(part)).to_contain_text(HOSTILE[:50])
    for words in ("1 of 2 trials", "5 min of trials left"):
        expect(page.locator("#experiment")).to_contain_text(words)
    for part in (".node", "#marks"):
        marks = page.locator(part).locator(".mark")
        expect(marks).to_have_text(["unauthenticated", "emulated chip", "simulated sensor"])
    expect(page.locator("#temperature_c .point")).to_have_count(1)
    assert page.locator("main img, main a").count() == 0
    assert page.evaluate("document.documentElement.scrollWidth") == 320


def test_an_apps_values_and_controls(page, site, observer, home):
    class Hostile(WiredApp):
        def setup(self, node):
            super().setup(node)
            node.sensor("odd", lambda: -1.5, unit="<a href=/y>")
            node.sensor("broken", lambda: int(HOSTILE))

    observer.settle(porch := Hostile(home, label="Küche <b>"))
    page.goto(site.start(allow_orders=True))
    for words in "Küche <b>", "battery 3.70 V", "door off", "odd -1.5 <a href=/y>":
        expect(page.locator(".node")).to_contain_text(words)
    expect(page.locator("#declared .fault")).to_contain_text("<img src=/x")
    battery = page.locator("figure", has_text="battery")
    expect(battery.locator(".point")).to_have_count(1)
    expect(page.locator("#frames")).to_contain_text("Waiting")

    fan = page.locator(".value", has_text="fan")
    page.get_by_label("fan: On").click()
    expect(fan).to_contain_text("fan on is waiting")
    expect(fan.locator("b")).to_have_text("unknown")
    porch.receive(PROMPT)
    site.publish("sealmote/porch/up", frame := porch.next_frame())
    site.publish("sealmote/porch/down", ack := observer.answer("porch", frame))
    expect(page.locator(".frame").first).to_contain_text("It carries a sealed orderfan on")
    porch.receive(ack)
    observer.settle(porch)
    expect(fan.locator("b")).to_have_text("on")

    page.get_by_label("speed", exact=True).fill("40")
    page.keyboard.press("Enter")
    expect(page.locator("#declared")).to_contain_text("speed 40 is waiting")
    porch.receive(PROMPT)
    observer.settle(porch)
    assert porch.did == [("fan", True), ("speed", 40)]
    assert page.locator("main img, main a, .node b b").count() == 0


def test_new_nodes_links_keys_and_search(page, site, home):
    page.goto(site.start())
    expect(page.locator("#nodes")).to_contain_text(f"node add NAME --home {home.folder}")
    for number in range(25):
        home.add_node(f"room-{number:02}", {})
    expect(page.locator("#next-step")).to_contain_text("sealmote flash room-00 --home")
    expect(page.locator("#charts")).to_be_hidden()
    page.locator(".node").nth(1).press("Enter")
    expect(page.locator("#name")).to_have_text("room-01")
    expect(page.locator(".node").nth(1)).to_be_focused()
    page.evaluate("location.hash = '#node=room-07'")
    expect(page.locator("#name")).to_have_text("room-07")
    home.revoke_node("room-00")
    page.get_by_role("searchbox").fill("never")
    expect(page.locator("#page")).to_have_text("1 of 1")
    expect(page.locator(".node")).to_have_count(24)
