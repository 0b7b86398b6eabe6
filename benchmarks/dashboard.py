"""The CPU time of the dashboard's answers, on made-up stores that end now."""

import tempfile
import time
from collections.abc import Callable
from contextlib import closing
from functools import partial
from pathlib import Path

from sealmote.home.folder import Home
from sealmote.outputs.dashboard.snapshot import Snapshot
from sealmote.store import database
from sealmote.store.history import SPANS_S, history

# Nodes, boots a node, readings a boot, and seconds between readings
_HOMES = {
    "1 node, a year at 10 s": (1, 1, 3_153_600, 10),
    "1 node, a year with a boot every 5 min": (1, 105_120, 1, 300),
    "1,000 nodes, 10 boots of 50 readings each": (1000, 10, 50, 1),
}
_FILL = """
BEGIN;
INSERT INTO setups VALUES (1, 'sealed', 'mqtt', 'static', 'x25519', 'chacha20', NULL);
WITH RECURSIVE n(i) AS (SELECT 0 UNION ALL SELECT i + 1 FROM n WHERE i + 1 < {nodes} * {boots})
INSERT INTO boots (id, node, generation, boot, profile, about, stored, last_message)
SELECT i + 1, 'n' || (i % {nodes}), 1, i / {nodes}, 'sealed', '{{"runtime": "host"}}', {each},
    (i + 1) * {each} FROM n;
WITH RECURSIVE n(i) AS (SELECT 0 UNION ALL SELECT i + 1 FROM n WHERE i + 1 < {each})
INSERT INTO readings
SELECT b.id, i, (b.id - 1) * {each} + i + 1, {now} - (({boots} - b.boot) * {each} - i) * {step},
    2100 + i % 50, 45000, 1013250 FROM boots b CROSS JOIN n;
INSERT INTO messages (id, run_id, boot_id, setup_id, received_at, first_seq, readings, resend,
    payload_bytes, frame_bytes, round_us, hold_us, transport_us)
SELECT message_id, 1, boot_id, 1, taken_at, seq, 1, 0, 30, 53, 9000, 1000, 4000 FROM readings;
INSERT INTO health SELECT boot_id, taken_at, seq + 1, 0, 0, 17000, -60 FROM readings
WHERE seq % 6 = 0;
COMMIT;
"""


def cpu_ms(work: Callable[[], object]) -> str:
    began = time.process_time()
    work()
    return f"{1000 * (time.process_time() - began):.0f} ms"


def measure(folder: Path, nodes: int, boots: int, each: int, interval_s: int) -> dict[str, str]:
    home = Home.create(folder, "".join(f"[nodes.n{n}]\n" for n in range(nodes)))
    now = time.time_ns() // 1000
    with closing(database.open_for_writing(home.store_file)) as db:
        step = interval_s * 10**6
        db.executescript(_FILL.format(nodes=nodes, boots=boots, each=each, step=step, now=now))
    with database.reading(home.store_file) as db:
        view = partial(Snapshot(home).page, db, "", 0, "", now)
        times = {"first view": cpu_ms(view)}
        time.sleep(1)  # as the page does, so that the store is read again
        times["update"] = cpu_ms(view)
        return times | {span: cpu_ms(partial(history, db, "n0", span, now)) for span in SPANS_S}


if __name__ == "__main__":
    for name, shape in _HOMES.items():
        with tempfile.TemporaryDirectory() as scratch:
            print(name, measure(Path(scratch), *shape), flush=True)
