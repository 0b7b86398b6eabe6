"""The store's own clock, by which silence is timed. Setting the date does not move it.

It follows the computer's stopwatch, which every process shares. The wall clock is asked only
how long no observer ran, and cannot make the answer negative.
"""

import sqlite3
from typing import NamedTuple

from ..support.clocks import stopwatch_us, wall_clock_us

_AGREEMENT_US = 2_000_000  # more than a frame waits for its commit
_LATEST = """
SELECT steady_ms, wall_at FROM clock
UNION ALL SELECT * FROM (SELECT steady_ms, received_at FROM message_log ORDER BY id DESC LIMIT 1)
UNION ALL SELECT * FROM (SELECT steady_ms, received_at FROM health_log ORDER BY id DESC LIMIT 1)
ORDER BY 1 DESC LIMIT 1
"""


class SteadyClock(NamedTuple):
    ahead_ms: int  # of the stopwatch

    def now_ms(self) -> int:
        return stopwatch_us() // 1000 + self.ahead_ms

    def on_stopwatch_us(self, steady_ms: int) -> int:
        return 1000 * (steady_ms - self.ahead_ms)

    def on_wall_clock(self, steady_ms: int, stamped_at: int) -> int:
        """A past moment, by the wall clock as it is now set. That said `stamped_at` then."""
        at = wall_clock_us() - 1000 * max(self.now_ms() - steady_ms, 0)
        return stamped_at if abs(at - stamped_at) < _AGREEMENT_US else at

    def save(self, db: sqlite3.Connection, *, running: bool) -> None:
        now_ms = self.now_ms()
        db.execute(
            "REPLACE INTO clock (id, steady_ms, wall_at, stopwatch_ms, running) VALUES (1,?,?,?,?)",
            (now_ms, wall_clock_us(), now_ms - self.ahead_ms, running),
        )


def read_clock(db: sqlite3.Connection, *, starting: bool = False) -> SteadyClock:
    """`starting` is for an observer, which knows that no other runs."""
    stopwatch_ms, now = stopwatch_us() // 1000, wall_clock_us()
    saved = db.execute("SELECT steady_ms - stopwatch_ms, running FROM clock").fetchone()
    if not saved:  # until an observer has started it, it is the wall clock
        return SteadyClock(now // 1000 - stopwatch_ms)
    ahead_ms, running = saved
    latest_ms, latest_at = db.execute(_LATEST).fetchone()
    if running and not starting and stopwatch_ms + ahead_ms >= latest_ms:
        return SteadyClock(ahead_ms)
    # Across a restart of the computer, the stopwatch gives too little, and never too much.
    return SteadyClock(max(ahead_ms, latest_ms + max(now - latest_at, 0) // 1000 - stopwatch_ms))
