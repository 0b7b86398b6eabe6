"""The CPU time of listing, charts and a day's export, on made-up stores that end now.

Each home is measured again with ten times its past, and that may cost at most twice as much.
"""

import sys
import tempfile
import time
from collections import deque
from collections.abc import Callable
from contextlib import closing
from functools import partial
from pathlib import Path

from sealmote.home.folder import Home
from sealmote.home.overview import overview
from sealmote.store import database, rows, summaries
from sealmote.store.history import SPANS_S, history

_DAY_US = 86_400 * 10**6
# Nodes, seconds between readings, readings in a boot, and days
_HOMES = {
    "1 node every 60 s": (1, 60, 10**9, 366),
    "1 node with a new boot every 10 min": (1, 600, 1, 366),
    "1,000 nodes every hour": (1000, 3600, 10, 8),
}
_NOISE_MS = 5
FILL = """
BEGIN;
INSERT INTO runs VALUES (1, 0, NULL, '', '', '');
INSERT INTO setups VALUES (1, 'sealed', 'mqtt', 'static', 'x25519', 'chacha20', NULL);
CREATE TEMP VIEW made AS
WITH RECURSIVE n(i) AS (SELECT 0 UNION ALL SELECT i + 1 FROM n WHERE i + 1 < {nodes} * {rounds})
SELECT i + 1 AS id, i % {nodes} AS node, i / {nodes} / {each} AS boot, i / {nodes} % {each} AS seq,
    i / {nodes} / {each} * {nodes} + i % {nodes} + 1 AS boot_id,
    {now} - ({rounds} - i / {nodes}) * {step} AS at FROM n;
INSERT INTO boot_log (id, node, generation, profile, boot, about, first_message)
SELECT boot_id, 'n' || node, 1, 'sealed', boot, '{{"runtime": "host"}}', id FROM made WHERE seq = 0;
INSERT INTO nodes (name, boot_id) SELECT node, max(id) FROM boot_log GROUP BY node;
INSERT INTO message_log (id, previous, steady_ms, run_id, boot_id, setup_id, received_at, first_seq,
    readings, added, taken_at, temperature_centi_c, humidity_milli_pct, pressure_deci_pa, resend,
    payload_bytes, frame_bytes, round_us, hold_us, transport_us)
SELECT id, max(id - {nodes}, 0), at / 1000, 1, boot_id, 1, at, seq, 1, 1, at, 2100 + id % 50, 45000,
    1013250, 0, 30, 53, 9000, 1000, 4000 FROM made;
INSERT INTO health_log (boot_id, steady_ms, received_at, taken, dropped, held, signal_dbm)
SELECT boot_id, at / 1000, at, seq + 1, 0, 0, -60 FROM made WHERE seq % 6 = 0;
COMMIT;
"""


def cpu_ms(work: Callable[[], object]) -> float:
    """The least of three."""
    times = []
    for _ in range(3):
        began = time.process_time()
        work()
        times.append(1000 * (time.process_time() - began))
    return min(times)


def measure(folder: Path, nodes: int, interval_s: int, each: int, days: int) -> list[float]:
    home = Home.create(folder, "".join(f"[nodes.n{n}]\n" for n in range(nodes)))
    now, step = time.time_ns() // 1000, interval_s * 10**6
    with closing(database.open_for_writing(home.store_file)) as db:
        shape = {"nodes": nodes, "each": each, "rounds": days * _DAY_US // step}
        db.executescript(FILL.format(**shape, step=step, now=now))
        summaries.catch_up(db)
    day = rows.Selection((), now - 3 * _DAY_US, now - 2 * _DAY_US)
    with database.reading(home.store_file) as db:
        charts = [cpu_ms(partial(history, db, "n0", span, now)) for span in SPANS_S]
    export = cpu_ms(lambda: deque(rows.stream(home.store_file, day), 0))
    return [cpu_ms(partial(overview, home)), max(charts), export]


def main() -> None:
    print("| Store | Readings | Listing | Slowest chart | A day's rows |")
    print("| --- | ---: | ---: | ---: | ---: |")
    grew = []
    for name, (nodes, interval_s, each, days) in _HOMES.items():
        results = []
        for length in days, 10 * days:
            with tempfile.TemporaryDirectory() as scratch:
                results.append(measure(Path(scratch), nodes, interval_s, each, length))
            readings = nodes * length * 86_400 // interval_s
            times = " | ".join(f"{ms:.0f} ms" for ms in results[-1])
            print(f"| {name}, {length:,} days | {readings:,} | {times} |", flush=True)
        if any(large > 2 * small + _NOISE_MS for small, large in zip(*results, strict=True)):
            grew.append(name)
    if grew:
        sys.exit(f"a cost grew with the store: {'; '.join(grew)}")


if __name__ == "__main__":
    main()
