"""Fills a store with a made-up experiment of any size. SQLite makes the messages, for speed.

    home = synthetic.home(tmp_path)  # two nodes, CELLS, 4 blocks of 60 messages, and a kill
    results = analysis.analyse(home.store_file)

The `readings` table stays empty, since a report does not read it.
"""

import json
import random
from contextlib import closing
from typing import NamedTuple

from sealmote.home.folder import Home
from sealmote.lab.power import store as power_store
from sealmote.lab.power.integration import BIN_US, Bin
from sealmote.store import database
from sealnode import VERSION

START = 1_780_000_000_000_000
WARMUP_MESSAGES = 2


class Cell(NamedTuple):
    profile: str
    transport: str
    agreement: str | None = None
    curve: str | None = None
    cipher: str | None = None
    payload_bytes: int | None = 128
    interval_ms: int = 1000
    cpu_mhz: int | None = None


CIPHERS = {"aes128": 5.0, "aes192": 5.8, "aes256": 6.6, "chacha20": 1.9}  # us a byte at 80 MHz
CURVES = {"x25519": (420_000, 190, 32), "p521": (5_400_000, 2900, 133)}  # node, observer, bytes
CONTROLS = [Cell("plain", "mqtt"), Cell("plain", "http")]
PAPER = [
    *(Cell("classic", "http", "ephemeral", c, cipher) for c in CURVES for cipher in CIPHERS),
    *(Cell("classic", "mqtt", "static", "x25519", cipher) for cipher in CIPHERS),
]
SEALED = [
    Cell("sealed", "mqtt", "ephemeral", "x25519", "chacha20"),
    *(
        Cell("sealed", "mqtt", "static", "x25519", cipher, payload)
        for cipher in ("aes128", "chacha20")
        for payload in (32, 128, 512)
    ),
]
CELLS = CONTROLS + PAPER + SEALED
NODES = {
    "attic": {"machine": "esp8266", "cpu_mhz": 80, "runtime": "emulated", "sensor": "simulated"},
    "porch": {"machine": "esp32", "cpu_mhz": 240, "runtime": "hardware", "sensor": "bme280"},
}

# u is a seeded sequence that looks uniform on (0, 1). The transport's noise has a long tail.
_MESSAGES = """
WITH RECURSIVE draws(i, x) AS (
    SELECT 0, :seed UNION ALL SELECT i + 1, x * 48271 % 2147483647 FROM draws WHERE i + 1 < :count
), noise AS (
    SELECT i, x / 2147483647.0 AS u, x % 1009 / 1009.0 AS v, i = 0 OR :ephemeral AS fresh,
        CAST(:transport * (0.8 + 0.04 / (1.005 - x / 2147483647.0)) AS INTEGER) AS way
    FROM draws
)
INSERT INTO message_log (run_id, boot_id, setup_id, received_at, first_seq, readings, resend,
    payload_bytes, frame_bytes, envelope_bytes, ack_bytes, ack_envelope_bytes, decrypt_us,
    handshake_bytes, handshake_us, node_key_us, observer_key_us, encrypt_us, round_us, hold_us,
    transport_us, transport_bound_us)
SELECT :run, :boot, :setup, :at + i * :step + way, i, 1, u > 0.998,
    :payload, :frame, :envelope, :ack, :ack + 4, CAST(:decrypt * (1 + v) AS INTEGER),
    iif(fresh, :handshake, NULL), iif(fresh, :node_key + :observer_key + 2 * way, NULL),
    iif(fresh, CAST(:node_key * (0.99 + v / 50) AS INTEGER), NULL),
    iif(fresh, CAST(:observer_key * (0.8 + v / 2) AS INTEGER), NULL),
    CAST(:encrypt * (0.95 + v / 10) AS INTEGER), iif(:ack, way + :transport + 900, NULL),
    iif(:ack, 900, NULL), way, iif(:ack, :transport * 4 / 5, NULL)
FROM noise
"""


def home(folder, **options):
    made = Home.create(folder)
    fill(made.store_file, **options)
    return made


def fill(path, *, name="lab", cells=CELLS, nodes=NODES, blocks=4, messages=60, gaps=True, seed=1):
    """`messages` is for one trial, with its warm-up. Call it again to add another experiment."""
    chance = random.Random(seed)
    with closing(database.open_for_writing(path)) as db:
        db.execute("PRAGMA journal_mode = OFF")
        db.execute("PRAGMA synchronous = OFF")
        db.execute("BEGIN")
        now = db.execute("SELECT coalesce(max(stopped_at), ?) FROM runs", (START,)).fetchone()[0]
        plan = json.dumps({"name": name, "nodes": list(nodes), "blocks": blocks, "seed": seed})
        experiment = insert(
            db, "experiments", name=name, plan=plan, seed=seed, version=VERSION, started_at=now
        )
        order = [(insert(db, "cells", experiment_id=experiment, **c._asdict()), c) for c in cells]
        run = start_run(db, now)
        for block in range(1, blocks + 1):
            chance.shuffle(order)
            weather = chance.uniform(0.85, 1.25)
            attempts = [(*entry, "done") for entry in order]
            if gaps and block == 2:
                attempts.insert(0, (*order[0], "interrupted"))
            for cell_id, cell, state in attempts:
                for node, about in nodes.items():
                    trial = {"cell_id": cell_id, "node": node, "block": block, "state": state}
                    _trial(db, chance, run, now, trial, cell, about, messages, weather)
                now += messages * cell.interval_ms * 1000 + 2_000_000
                if state == "interrupted":
                    now += 300_000_000
                    run = start_run(db, now)
        db.execute("UPDATE runs SET stopped_at = ? WHERE id = ?", (now, run))
        db.execute("COMMIT")
        db.execute("PRAGMA journal_mode = WAL")


def record(path, stretches, node="porch", source="meter", step_a=1e-4, aligned=True, bin_us=BIN_US):
    """Adds a recording at 5 V. A stretch is (from, to, watts), in seconds after START."""

    def bins():
        for first, last, watts in stretches:
            end = START + round(last * 1e6)
            for at in range(START + round(first * 1e6), end, bin_us):
                joules = watts * min(bin_us, end - at) / 1e6
                yield Bin(at, min(at + bin_us, end), 1, joules, joules / 5, abs(watts))

    with power_store.writing(path) as db, power_store.transaction(db):
        recording = power_store.Recording(node, source, "CT-3", step_a, None, aligned)
        power_store.add(db, power_store.begin(db, recording), bins())


def insert(db, table, **row):
    query = f"INSERT INTO {table} ({', '.join(row)}) VALUES ({', '.join('?' * len(row))})"
    return db.execute(query, tuple(row.values())).lastrowid


def start_run(db, now):
    return insert(db, "runs", started_at=now, version=VERSION, backend="pyca", broker="mosquitto")


def _trial(db, chance, run, now, trial, cell, about, messages, weather):
    done, step = trial["state"] == "done", cell.interval_ms * 1000
    trial_id = insert(
        db,
        "trials",
        **trial,
        warmup_ms=WARMUP_MESSAGES * cell.interval_ms,
        duration_ms=messages * cell.interval_ms,
        cause=None if done else "the observer stopped",
        started_at=now,
        ended_at=now + messages * step,
        taken=messages + (cell.profile == "classic" and chance.random() < 0.3) if done else None,
    )
    mhz = cell.cpu_mhz or about.get("cpu_mhz")
    text = json.dumps({**about, "cpu_mhz": mhz, "firmware": VERSION, "backend": "ours"})
    name = {"node": trial["node"], "generation": 1, "boot": trial_id, "profile": cell.profile}
    boot = insert(db, "boot_log", **name, trial_id=trial_id, about=text, stored=messages)
    five = dict(zip(Cell._fields[:5], cell, strict=False))
    find = f"SELECT id FROM setups WHERE {' IS ? AND '.join(five)} IS ? AND about = ?"
    known = db.execute(find, (*five.values(), text)).fetchone()
    setup = known[0] if known else insert(db, "setups", **five, about=text)
    ids = {"run": run, "boot": boot, "setup": setup, "at": now, "step": step, "count": messages}
    slowness = 80 / (mhz or 1000) * about.get("slowness", 1)
    costs = _costs(cell, slowness, weather * chance.uniform(0.96, 1.04))
    last = db.execute(_MESSAGES, ids | costs | {"seed": chance.randrange(1, 2**31 - 1)}).lastrowid
    db.execute("UPDATE boot_log SET last_message = ? WHERE id = ?", (last, boot))
    db.execute("REPLACE INTO nodes (name, boot_id) VALUES (?, ?)", (trial["node"], boot))


def _costs(cell, slowness, weather):
    payload, http = cell.payload_bytes or 24, cell.transport == "http"
    node_key, observer_key, point = CURVES.get(cell.curve, (None, None, 0))
    added = {"plain": 10, "sealed": 26, "classic": payload // 3 + 150}[cell.profile]
    return {
        "ephemeral": cell.agreement == "ephemeral",
        "transport": int(((14_000 if http else 4000) + 3 * payload) * weather),
        "payload": payload,
        "frame": payload + added,
        "envelope": 110 if http else 22,
        "ack": None if cell.profile == "classic" else added + 6,
        "handshake": 2 * point + 56 if point else None,
        "node_key": node_key and int(node_key * slowness),
        "observer_key": observer_key,
        "encrypt": cell.cipher and (140 + CIPHERS[cell.cipher] * payload) * slowness,
        "decrypt": cell.cipher and 20 + payload / 50,
    }
