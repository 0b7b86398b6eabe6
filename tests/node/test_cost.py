"""Instruction counts are deterministic, so a regression can fail a test."""

import json
import re
import subprocess
import sys

from support import ROOT


def test_a_node_spends_what_the_manual_says():
    page = (ROOT / "docs/figures.md").read_text().split("## On a node")[1]
    rows = re.findall(r"^\| `([a-z0-9-]+)` \|.*\| ([0-9,]+) \|$", page, re.MULTILINE)
    recorded = {job: int(count.replace(",", "")) for job, count in rows}
    counted = json.loads(
        subprocess.check_output([sys.executable, ROOT / "benchmarks/node_cost.py"])
    )
    assert counted.keys() == recorded.keys()
    assert {job: count for job, count in counted.items() if count > 1.03 * recorded[job]} == {}
    assert counted["handshake-x25519"] <= 3_500_000
    assert counted["reading-and-ack-mqtt"] <= 250_000
    assert counted["handshake-hybrid"] <= 6_500_000
