"""A register-level model of a BME280, which the real driver uses as its bus."""

from sealnode import const
from sealnode.bme280 import Calibration

if False:
    from collections.abc import Callable

    from sealnode.bme280 import Values

# Offsets into the register file, which starts at address 0x80.
_BASE = const(0x80)
_CALIBRATION = const(0x88 - _BASE)
_CHIP_ID = const(0xD0 - _BASE)
_RESET = const(0xE0 - _BASE)
_HUMIDITY_CALIBRATION = const(0xE1 - _BASE)
_CTRL_HUM = const(0xF2 - _BASE)
_CTRL_MEAS = const(0xF4 - _BASE)
_CONFIG = const(0xF5 - _BASE)
_PRESSURE = const(0xF7 - _BASE)
_TEMPERATURE = const(0xFA - _BASE)
_HUMIDITY = const(0xFD - _BASE)

_IDLE_20_BITS = const(0x80000)
_IDLE_16_BITS = const(0x8000)

# Made up, within the spread of real chips. T1..T3: 28200 26500 50.
# P1..P9: 37200 -10650 3024 7400 -90 -7 9900 -10230 4285. H1..H6: 75 364 0 313 50 30.
_TRIMMING = (
    b"\x28\x6e\x84\x67\x32\x00"
    b"\x50\x91\x66\xd6\xd0\x0b\xe8\x1c\xa6\xff\xf9\xff\xac\x26\x0a\xd8\xbd\x10\x00\x4b"
)
_HUMIDITY_TRIMMING = b"\x6c\x01\x00\x13\x29\x03\x1e"
# With that trimming in a room, the ADC codes that move each channel by 1024 of its units.
_FINE_GAIN = const(633)
_HUMIDITY_GAIN = const(184)
_PRESSURE_GAIN = const(-612)


def _nearest(
    compensate: "Callable[[int, int], int]", t_fine: int, code: int, target: int, gain: int
) -> int:
    """The code that compensates nearest to `target`, by Newton's method from `code`.

    The true slope is always within a quarter of `gain`, so only the last step fails to improve.
    """
    error = target - compensate(code, t_fine)
    while error:
        step = (abs(error) >> 1) * abs(gain) >> 9 or 1  # shifted in two to stay a small int
        trial = code + step if (error > 0) == (gain > 0) else code - step
        trial_error = target - compensate(trial, t_fine)
        if abs(trial_error) >= abs(error):
            break
        code, error = trial, trial_error
    return code


class Chip:
    """Measures `source()` whenever it is forced to, at once and without noise."""

    def __init__(self, source: "Callable[[], Values]") -> None:
        self._source = source
        self._calibration = Calibration(_TRIMMING, _HUMIDITY_TRIMMING)
        # The last solutions, where the next searches start. These are a room's.
        self._temperature_code = 520000
        self._humidity_code = 28000
        self._pressure_code = 330000
        registers = self._registers = bytearray(0x80)
        registers[_CALIBRATION : _CALIBRATION + 26] = _TRIMMING
        registers[_HUMIDITY_CALIBRATION : _HUMIDITY_CALIBRATION + 7] = _HUMIDITY_TRIMMING
        registers[_CHIP_ID] = 0x60
        self._reset()

    def read(self, register: int, buffer: bytearray) -> None:
        start = register - _BASE
        end = start + len(buffer)
        if start < 0 or end > 0x80:
            raise OSError("no such register")
        buffer[:] = self._registers[start:end]

    def write(self, register: int, value: int) -> None:
        offset = register - _BASE
        if offset == _CTRL_MEAS:
            mode = value & 3
            if mode == 3:
                raise OSError("the model has no normal mode")
            self._registers[offset] = value & 0xFC  # asleep again by the time anyone looks
            if mode:
                self._measure()
        elif offset in (_CTRL_HUM, _CONFIG):
            self._registers[offset] = value
        elif offset == _RESET and value == 0xB6:
            self._reset()

    def _reset(self) -> None:
        self._registers[_CTRL_HUM : _HUMIDITY + 2] = b"\0\0\0\0\0\x80\0\0\x80\0\0\x80\0"

    def _measure(self) -> None:
        centi_celsius, milli_percent, deci_pascals = self._source()
        registers, calibration = self._registers, self._calibration
        temperature_on = registers[_CTRL_MEAS] & 0xE0

        # A value that the source lacks shows as a channel whose oversampling is off.
        if centi_celsius is None:
            # The last code stays in its register, so that the other channels survive the gap.
            registers[_CTRL_MEAS] &= 0x1F
        else:
            target = min(max(centi_celsius, -4000), 8500) * 256 // 5
            code = _nearest(calibration.t_fine, 0, self._temperature_code, target, _FINE_GAIN)
            # The lowest bit is too fine to count. With it set, no reading looks like a reset.
            self._temperature_code = code | 1
        self._store(_TEMPERATURE, self._temperature_code if temperature_on else _IDLE_20_BITS)
        t_fine = calibration.t_fine(self._temperature_code)

        code = _IDLE_20_BITS
        if deci_pascals is None:
            registers[_CTRL_MEAS] &= 0xE3
        elif registers[_CTRL_MEAS] & 0x1C:
            target = min(max(deci_pascals, 300000), 1100000)
            code = _nearest(
                calibration.deci_pascals, t_fine, self._pressure_code, target, _PRESSURE_GAIN
            )
            self._pressure_code = code
        self._store(_PRESSURE, code)

        code = _IDLE_16_BITS
        if milli_percent is None:
            registers[_CTRL_HUM] &= 0xF8
        elif registers[_CTRL_HUM] & 0x07:
            target = min(max(milli_percent, 0), 100000)
            code = _nearest(
                calibration.milli_percent, t_fine, self._humidity_code, target, _HUMIDITY_GAIN
            )
            self._humidity_code = code
        registers[_HUMIDITY] = code >> 8
        registers[_HUMIDITY + 1] = code & 0xFF

    def _store(self, offset: int, code: int) -> None:
        registers = self._registers
        registers[offset] = code >> 12
        registers[offset + 1] = code >> 4 & 0xFF
        registers[offset + 2] = code << 4 & 0xF0
