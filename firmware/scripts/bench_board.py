"""Says what a board can run, and keeps it idle or busy under a meter."""

import time

if False:
    from typing import Any


def _lacks(library: str) -> bool:
    try:
        __import__(library)
    except ImportError:
        return True
    return False


def describe(libraries: list[str]) -> tuple[int | None, list[str]]:
    """Its clock in MHz, which an emulated board lacks, and the libraries that it does not have."""
    try:
        import machine

        mhz = machine.freq() // 1000000
    except (ImportError, AttributeError):
        mhz = None
    return mhz, list(filter(_lacks, libraries))


def idle(ms: int) -> None:
    """Prints the microseconds that it took, and the calls that it made, as `busy` does."""
    started = time.ticks_us()
    time.sleep_ms(ms)
    print(time.ticks_diff(time.ticks_us(), started), 0)


def busy(call: "Any", arguments: "Any", ms: int) -> None:
    """Batches grow to 10 ms, so that reading the clock is no part of a short call's cost."""
    count, batch, elapsed = 0, 1, 0
    started = time.ticks_us()
    while elapsed < ms * 1000:
        for _ in range(batch):
            call(*arguments)
        count += batch
        before, elapsed = elapsed, time.ticks_diff(time.ticks_us(), started)
        if elapsed - before < 10000:
            batch *= 2
    print(elapsed, count)
