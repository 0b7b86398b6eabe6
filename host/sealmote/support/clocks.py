"""The host's two clocks, in microseconds."""

import time


def stopwatch_us() -> int:
    """Never steps. Every process has the same one, until the computer restarts."""
    return time.perf_counter_ns() // 1000


def wall_clock_us() -> int:
    """Since 1970. It may be wrong, and may step either way."""
    return time.time_ns() // 1000
