"""/metrics, with a real Prometheus."""

import json
import subprocess
from contextlib import suppress
from urllib.error import HTTPError
from urllib.parse import urlsplit
from urllib.request import urlopen

import pytest
from prometheus_client.parser import text_string_to_metric_families

from docs.manual import first_example
from sealmote.store import cursors, database
from support.commands import eventually, reserved_port
from support.home_assistant import deliver, describe
from support.wired_app import WiredApp

HOSTILE = 'x"} 1 \\n#'


@pytest.fixture
def filled(home, observer):
    describe(attic := observer.enrol("attic"), sensor="simulated", runtime=HOSTILE)
    for _ in range(3):
        deliver(observer, attic, 2135, 44_200, 1_009_810)
    deliver(observer, observer.enrol("lab", lab=True, profile="plain"))
    observer.settle(WiredApp(home))
    observer.answer("nobody", b"junk")
    with database.changing(home.store_file) as db:
        cursors.keep_only(db, ["feed"])
        cursors.save(db, "feed", 1)


def test_promtool_accepts_it_and_each_figure_is_the_homes(site, filled):
    with urlopen(site.start() + "metrics") as response:
        text = response.read().decode()
    checked = subprocess.run(
        ["promtool", "check", "metrics"], input=text, text=True, capture_output=True
    )
    assert (checked.returncode, checked.stdout + checked.stderr) == (0, "")
    samples = [s for family in text_string_to_metric_families(text) for s in family.samples]

    def value(metric, **labels):
        (found,) = (
            s
            for s in samples
            if s.name == f"sealmote_{metric}" and s.labels.items() >= labels.items()
        )
        return found.value

    marks = {"sensor": "simulated", "runtime": HOSTILE, "authenticated": "true"}
    assert value("temperature_celsius", node="attic", **marks) == 21.35
    assert value("pressure_pascals", node="attic") == 100_981
    assert value("temperature_celsius", node="lab", authenticated="false") == 21
    assert value("value", name="battery", unit="V") == 3.7
    assert value("readings_stored_total", node="attic") == 3
    assert value("rejected_frames_total", cause="unknown_node") == 1
    assert value("output_lag_messages", output="feed") == 4
    assert value("round_trip_seconds", node="attic") > 0


def test_prometheus_scrapes_it_with_the_password(home, site, filled, tmp_path, stack):
    home.secrets_file.write_text('dashboard_password = "open sesame"')
    url = site.start()
    with pytest.raises(HTTPError, match="401"):
        urlopen(url + "metrics")
    (tmp_path / "dashboard-password").write_text("open sesame")
    settings = first_example("docs/home/outputs.md", "yaml").replace(
        "127.0.0.1:8267", urlsplit(url).netloc
    )
    (tmp_path / "prometheus.yml").write_text(settings.replace("30s", "1s"))
    address = f"127.0.0.1:{reserved_port()}"
    flags = (
        "--config.file=prometheus.yml",
        "--storage.tsdb.path=data",
        f"--web.listen-address={address}",
    )
    server = subprocess.Popen(["prometheus", *flags], cwd=tmp_path, stderr=subprocess.DEVNULL)
    stack.enter_context(server)
    stack.callback(server.kill)

    def scraped():
        with (
            suppress(OSError),
            urlopen(f"http://{address}/api/v1/query?query=sealmote_value") as answer,
        ):
            return json.load(answer)["data"]["result"]
        return None

    assert {each["metric"]["name"]: each["value"][1] for each in eventually(scraped)} == {
        "battery": "3.7",
        "door": "0",
    }
