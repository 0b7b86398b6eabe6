"""Maps a meter's clock onto this computer's. All times are microseconds.

A sample can arrive late but never early, so the least lag in a window shows how far off the
mapping is. That error is worked off by changing the mapping's rate, so time does not step.
"""

_WINDOW_US = 2_000_000
_SETTLING_US = 8_000_000  # a crystal that is 100 ppm off is followed 0.8 ms behind
_MOST_SLEW = 0.005  # twice the error that USB allows a device's clock
_MOST_ERROR_US = 1_000_000  # beyond this, one of the clocks was set or has paused


class MeterClock:
    _least_lag_us: int

    def __init__(self, meter_us: int, arrived_at: int) -> None:
        self._anchor(meter_us, arrived_at, slew=0.0, arrived_at=arrived_at)

    def at(self, meter_us: int) -> int:
        elapsed_us = meter_us - self._meter_us
        # A slew is worked out for a few seconds, and must not be carried across a long silence.
        return self._at + elapsed_us + round(min(elapsed_us, _SETTLING_US) * self._slew)

    def follow(self, meter_us: int, arrived_at: int) -> bool:
        """Learns from the latest sample. False if the mapping is too far off to be slewed."""
        at = self.at(meter_us)
        self._least_lag_us = min(self._least_lag_us, arrived_at - at)
        if self._least_lag_us < -_MOST_ERROR_US:
            return False
        # Both clocks must see the window out, so that a backlog is not taken for an error.
        if min(meter_us - self._meter_us, arrived_at - self._window_began_at) >= _WINDOW_US:
            if self._least_lag_us > _MOST_ERROR_US:
                return False
            slew = max(-_MOST_SLEW, min(_MOST_SLEW, self._least_lag_us / _SETTLING_US))
            self._anchor(meter_us, at, slew, arrived_at)
        return True

    def _anchor(self, meter_us: int, at: int, slew: float, arrived_at: int) -> None:
        self._meter_us, self._at, self._slew = meter_us, at, slew
        self._window_began_at = arrived_at
        self._least_lag_us = arrived_at - at
