"""How much the observer stored, and how quickly it answered."""

import math
import sqlite3


def reading_count(db: sqlite3.Connection) -> int:
    return int(db.execute("SELECT count(*) FROM readings").fetchone()[0])


def traffic(db: sqlite3.Connection, window: tuple[int, int]) -> dict[str, int | None]:
    """Of the frames that arrived in the window. A frame's times are stored with the next one."""
    within = "FROM messages WHERE received_at BETWEEN ? AND ?"
    frames, readings, resends, timed = db.execute(
        f"SELECT count(*), total(readings), total(resend), count(hold_us) {within}", window
    ).fetchone()
    seconds = (window[1] - window[0]) / 1e6
    found: dict[str, int | None] = {
        "frames_per_s": round(frames / seconds),
        "readings_per_s": round(readings / seconds),
        "frames": frames,
        "resent_frames": int(resends),
        "timed_frames": timed,
    }
    for name, column in (("hold", "hold_us"), ("ack_wait", "round_us")):
        query = f"SELECT {column} {within} AND hold_us IS NOT NULL ORDER BY 1"
        times = [us for (us,) in db.execute(query, window)]
        for rank in (50, 99):
            nearest = math.ceil(timed * rank / 100) - 1
            found[f"{name}_p{rank}_us"] = times[nearest] if times else None
    return found
