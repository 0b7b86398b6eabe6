import json
from datetime import UTC, datetime

import pyarrow.parquet
import pytest

from support.commands import exported, output, refusal
from support.wired import WiredObserver

PROMISED = """node boot seq time temperature_c humidity_pct pressure_hpa profile transport agreement
curve cipher runtime node_key_us encrypt_us transport_us observer_key_us decrypt_us round_trip_us
payload_bytes frame_bytes"""


@pytest.fixture
def filled(home):
    with WiredObserver(home) as observer:
        for name in ("attic", "cellar"):
            node = observer.enrol(name)
            for humidity in (45_000, None):
                node.take(-512, humidity, 1_013_257)
                observer.settle(node)
    return home


def test_an_empty_home_gives_the_header(home):
    assert set(PROMISED.split()) <= set(output(home, "export").strip().split(","))
    assert not home.store_file.exists()


def test_all_formats_hold_the_same_rows(filled, tmp_path):
    lines = [json.loads(line) for line in output(filled, "export", "--json").splitlines()]
    assert [
        (r["node"], r["temperature_c"], r["humidity_pct"], r["pressure_hpa"]) for r in lines
    ] == [
        (name, -5.12, humidity, 1013.257) for name in ("attic", "cellar") for humidity in (45, None)
    ]
    assert exported(filled) == [
        {key: "" if value is None else str(value) for key, value in row.items()} for row in lines
    ]
    output(filled, "export", "-o", tmp_path / "all.parquet")
    assert pyarrow.parquet.read_table(tmp_path / "all.parquet").to_pylist() == [
        row | {"time": datetime.fromisoformat(row["time"])} for row in lines
    ]
    assert abs((datetime.now(UTC) - datetime.fromisoformat(lines[0]["time"])).total_seconds()) < 900


def test_one_node_can_be_chosen(filled):
    assert [row["node"] for row in exported(filled, "--node", "cellar")] == ["cellar"] * 2


def test_an_export_cannot_replace_the_homes_own_files(filled):
    for path in (filled.store_file, filled.settings_file, filled.key_path("attic")):
        assert "home's own files" in refusal(filled, "export", "-o", path)
    assert len(exported(filled)) == 4
