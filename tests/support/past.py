"""A home's past, written as its observer would have, under clocks that the test sets."""

from sealmote.store.boots import BootName
from sealmote.store.writer import Message, Setup

HOUR = 3600 * 10**6
DAY = 24 * HOUR
NOW = 500_000 * HOUR
ABOUT = '{"runtime": "emulated"}'


class Clocks:
    """Stands in for the `time` module, where the host reads its two clocks."""

    def __init__(self):
        self.now = NOW  # the true time
        self.error = 0  # of the wall clock
        self.booted_at = NOW - 1000 * DAY  # the computer

    def time_ns(self):
        return 1000 * (self.now + self.error)

    def perf_counter_ns(self):
        return 1000 * (self.now - self.booted_at)


def add_reading(writer, at, seq, values=(2100, None, None), node="attic", boot=1, profile="sealed"):
    """Within a transaction. Returns its boot."""
    found = writer.boot(BootName(node, 1, profile, boot))
    if not found.about:
        writer.describe(found, ABOUT)
    setup = Setup(profile, "mqtt", None, None, None, ABOUT)
    message = Message(at, seq, 1, False, 30, 53, None, None, None, None)
    writer.add_message(found, setup, message, [(at, *values, None)])
    return found
