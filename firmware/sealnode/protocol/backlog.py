"""Readings that wait for their acknowledgement, in one buffer that is allocated once."""

from struct import pack_into, unpack_from

from sealnode import const
from sealnode.protocol.records import NO_TEMPERATURE, VALUES

if False:
    Values = tuple[int | None, int | None, int | None]

# When it was taken, as seconds and ms so that it never wraps, then the values as they are sent.
# There, humidity is in steps of 0.002 %RH.
_SLOT_BYTES = const(13)
_SLOT = ">iH" + VALUES[1:]
_READING = ">I" + VALUES[1:]


class Backlog:
    """Holds the readings numbered `first` to `first + held - 1`. When full it drops the oldest."""

    def __init__(self, capacity: int) -> None:
        self._slots = bytearray(capacity * _SLOT_BYTES)
        self.capacity = capacity
        self.first = 0
        self.held = 0
        self.dropped = 0
        self._released = 0

    def add(self, now_ms: int, values: "Values") -> None:
        """`values` are in 0.01 degC, 0.001 %RH and 0.1 Pa."""
        if self.held == self.capacity:
            self.first += 1
            self.dropped += 1
        else:
            self.held += 1
        at = (self.first + self.held - 1) % self.capacity * _SLOT_BYTES
        centi_celsius, milli_percent, deci_pascals = values
        # A faulty sensor can give what no field holds, and that must not wrap to a likely value.
        if centi_celsius is None or (centi_celsius + 0x8000) >> 16:
            centi_celsius = NO_TEMPERATURE
        humidity_steps = (
            0xFFFF
            if milli_percent is None or not 0 <= milli_percent < 0x1FFFF
            else milli_percent + 1 >> 1
        )
        if deci_pascals is None or deci_pascals >> 24:
            deci_pascals = 0xFFFFFF
        seconds = now_ms // 1000
        pack_into(
            _SLOT,
            self._slots,
            at,
            seconds,
            now_ms - 1000 * seconds,
            centi_celsius,
            humidity_steps,
            deci_pascals >> 16,
            deci_pascals & 0xFFFF,
        )

    def write(self, out: memoryview, at: int, count: int, now_ms: int) -> int:
        """Writes the oldest `count` readings as they travel, and returns where they end."""
        first = self.first
        for seq in range(first, first + count):
            seconds, ms, values = unpack_from(
                ">iH7s", self._slots, seq % self.capacity * _SLOT_BYTES
            )
            age_ms = now_ms - 1000 * seconds - ms
            if age_ms >> 16 > 0xFFFF:  # 49 days
                age_ms = 0xFFFFFFFF
            pack_into(">I7s", out, at, age_ms, values)
            at += 11
        return at

    def saved(self, now_ms: int) -> bytes:
        """All that it holds, for `restore` after a deep sleep."""
        written = bytearray(11 * self.held)
        Backlog.write(self, memoryview(written), 0, self.held, now_ms)
        return bytes(written)

    def restore(self, first: int, dropped: int, written: bytes, now_ms: int) -> None:
        """Fills an empty backlog."""
        self.first = self._released = first
        self.dropped = dropped
        for at in range(0, len(written), 11):
            age_ms, centi_celsius, humidity_steps, pressure_high, pressure_low = unpack_from(
                _READING, written, at
            )
            self.add(
                now_ms - age_ms,
                (centi_celsius, 2 * humidity_steps, pressure_high << 16 | pressure_low),
            )

    def release(self, first: int, count: int) -> None:
        """Forgets the readings that were stored. Some may have been dropped or released already."""
        end = first + count
        if first < self._released:
            first = self._released
        if first >= end or first > self.first or end > self.first + self.held:
            return
        self._released = end
        if first < self.first:  # these were pushed out while in flight, and arrived after all
            self.dropped -= min(end, self.first) - first
        if end > self.first:
            self.held -= end - self.first
            self.first = end
