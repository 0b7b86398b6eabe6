"""A driver for Bosch's BME280 and BMP280, on any bus, in integers only.

Registers, timings and compensation follow Bosch's datasheets for the two chips.
"""

import struct

from sealnode import const

if False:
    from collections.abc import Callable
    from typing import Protocol

    # 0.01 degC, 0.001 %RH and 0.1 Pa. None marks a missing value.
    Values = tuple[int | None, int | None, int | None]

    class Bus(Protocol):
        def read(self, register: int, buffer: bytearray) -> None: ...
        def write(self, register: int, value: int) -> None: ...

    class I2c(Bus, Protocol):
        address: int


_CALIBRATION = const(0x88)
_CHIP_ID = const(0xD0)
_RESET = const(0xE0)
_HUMIDITY_CALIBRATION = const(0xE1)
_CTRL_HUM = const(0xF2)  # status and ctrl_meas follow it
_CTRL_MEAS = const(0xF4)
_DATA = const(0xF7)

_RESET_COMMAND = const(0xB6)
_COPYING = const(0x01)
_MEASURING = const(0x08)
# One sample of each channel, then sleep: continuous sampling warms the chip by a degree or more.
_HUMIDITY_1X = const(0x01)
_FORCED_1X = const(0x25)
# What a data register holds after a reset or a skipped conversion. Each is also a legal reading.
_IDLE_20_BITS = const(0x80000)
_IDLE_16_BITS = const(0x8000)

_STARTUP_MS = const(2)
_MEASUREMENT_MS = const(10)  # the datasheet's maximum is 9.3
_POLL_MS = const(2)
_POLLS = const(6)


class Calibration:
    """One chip's trimming, which turns its ADC codes into physical values.

    `t_fine` is the datasheet's name for the temperature in 1/5120 degC. With a real chip's trimming
    and within its range, a step seldom outgrows MicroPython's 31-bit small integers. One that does
    is only slower.
    """

    def __init__(
        self, main: "bytes | bytearray", humidity_block: "bytes | bytearray | None"
    ) -> None:
        """Takes the 26 bytes from register 0x88 and, for a BME280, the 7 from 0xE1."""
        self._t: tuple[int, ...] = struct.unpack_from("<Hhh", main)
        self._p: tuple[int, ...] = struct.unpack_from("<H8h", main, 6)
        # A dead bus or an unprogrammed chip reads as all zeros or all ones.
        blank = self._t[0] in (0, 0xFFFF) or self._p[0] in (0, 0xFFFF)
        if humidity_block:
            h2, h3, h4, nibbles, h5, h6 = struct.unpack("<hBbBbb", humidity_block)
            self._h: tuple[int, ...] = (
                main[25],
                h2,
                h3,
                h4 * 16 + (nibbles & 15),
                h5 * 16 + (nibbles >> 4),
                h6,
            )
            blank = blank or h2 in (0, -1)
        if blank:
            raise OSError("sensor calibration is blank: check the wiring, or replace the sensor")

    def t_fine(self, code: int, _: int = 0) -> int:
        """The temperature in 1/5120 degC. It takes the same arguments as the other channels."""
        t1, t2, t3 = self._t
        rise = (code >> 4) - t1
        return (((code >> 3) - t1 - t1) * t2 >> 11) + ((rise * rise >> 12) * t3 >> 14)

    def milli_percent(self, code: int, t_fine: int) -> int:
        """In 0.001 %RH, not yet limited to 0..100 %."""
        h1, h2, h3, h4, h5, h6 = self._h
        excess = t_fine - 76800  # above 15 degC
        # The datasheet's integer form drops this term's lowest bit, and half the resolution.
        signal = code - (h4 << 6) - ((h5 * excess + 8192) >> 14)
        drift = (excess * h6 >> 10) * ((excess * h3 >> 11) + 32768) >> 10
        linear = signal * (((drift + 2097152) * h2 + 8192) >> 14) >> 13  # 1/1024 %RH
        coarse = linear >> 3
        return ((linear - ((coarse * coarse >> 7) * h1 >> 16)) * 125 + 64) >> 7

    def deci_pascals(self, code: int, t_fine: int) -> int:
        """In 0.1 Pa, or 0 if the trimming makes no sense.

        Bosch's 64-bit form is slow in big integers, and its 32-bit form is 4 Pa worse. So here a
        wide factor is multiplied in two parts, and the division is done two digits at a time.
        """
        p1, p2, p3, p4, p5, p6, p7, p8, p9 = self._p
        excess = t_fine - 128000  # above 25 degC
        high, low = excess >> 6, excess & 63
        slope = (p2 << 4) + ((excess >> 1) * p3 + 16384 >> 15)
        drift = high * slope + (low * slope >> 6)  # of the scale, in parts of 2^33
        scale = (p1 << 8) + ((drift >> 16) * p1 + ((drift >> 4 & 4095) * p1 >> 12) + 256 >> 9)
        if scale <= 0:
            return 0
        slope = (p5 << 8) + (excess * p6 >> 9)
        rest = (1048576 - code - (p4 << 4) << 8) - (high * slope + (low * slope >> 6) >> 8)
        linear = rest // scale  # ends as a million times this ratio, which is in 1/160 Pa
        for _ in range(3):
            rest = rest % scale * 100
            linear = linear * 100 + rest // scale
        high, low = linear >> 10, linear & 1023
        slope = (p8 << 2) + (high * p9 + 1280) // 2560
        return linear + (high * slope + (low * slope >> 10) >> 11) + 10 * p7 + 12 >> 4  # rounded


def _known(chip_id: int) -> bool:
    return chip_id == 0x60 or 0x56 <= chip_id <= 0x58  # 0x56 and 0x57 are BMP280 samples


def locate(bus: "I2c", chosen: "int | None") -> str:
    """Sets the bus's address: to a sensor's, or else to another chip's, for the driver to name.

    Returns "", or a complaint if nothing answers at all.
    """
    chip_id, found = bytearray(1), 0
    for address in (chosen,) if chosen else (0x76, 0x77):
        bus.address = address
        try:
            bus.read(_CHIP_ID, chip_id)
        except OSError:
            continue
        if _known(chip_id[0]):
            return ""
        found = address
    bus.address = found
    return "" if found else "nothing answers at " + (hex(chosen) if chosen else "0x76 or 0x77")


class BME280:
    """`chip` is "bme280" or "bmp280". Any call may raise OSError, and the next may succeed."""

    def __init__(self, bus: "Bus", sleep_ms: "Callable[[int], object]") -> None:
        self._bus = bus
        self._sleep_ms = sleep_ms
        self._control = bytearray(3)

        chip_id = self._fetch(_CHIP_ID, 1)[0]
        has_humidity = chip_id == 0x60
        if not _known(chip_id):
            raise OSError(
                "chip id 0x%02x is not a BME280 or BMP280: check the wiring and address" % chip_id
            )
        self.chip = "bme280" if has_humidity else "bmp280"
        self._data = bytearray(8 if has_humidity else 6)

        bus.write(_RESET, _RESET_COMMAND)  # which also turns the filter off
        self._wait(_STARTUP_MS, _COPYING)
        self._calibration = Calibration(
            self._fetch(_CALIBRATION, 26),
            self._fetch(_HUMIDITY_CALIBRATION, 7) if has_humidity else None,
        )

    def read(self) -> "Values":
        """Measures once: (0.01 degC, 0.001 %RH, 0.1 Pa), with None for a missing value."""
        bus, data, calibration = self._bus, self._data, self._calibration
        has_humidity = len(data) == 8
        # Both are written every time, as a power cut clears them. ctrl_meas latches ctrl_hum.
        if has_humidity:
            bus.write(_CTRL_HUM, _HUMIDITY_1X)
        bus.write(_CTRL_MEAS, _FORCED_1X)
        self._wait(_MEASUREMENT_MS, _MEASURING)
        bus.read(_DATA, data)  # in one burst, so that all bytes are of one measurement

        pressure_code = data[0] << 12 | data[1] << 4 | data[2] >> 4
        temperature_code = data[3] << 12 | data[4] << 4 | data[5] >> 4
        humidity_code = data[6] << 8 | data[7] if has_humidity else _IDLE_16_BITS
        # Only the oversampling that the chip reports tells a skipped channel from a reading.
        ctrl_hum, _, ctrl_meas = self._control
        has_temperature = ctrl_meas & 0xE0
        if temperature_code == _IDLE_20_BITS and (
            not has_temperature
            or (pressure_code == _IDLE_20_BITS and humidity_code == _IDLE_16_BITS)
        ):
            return None, None, None  # the other channels can't be compensated without it

        t_fine = calibration.t_fine(temperature_code)
        milli_percent = None
        if has_humidity and ctrl_hum & 0x07:
            milli_percent = calibration.milli_percent(humidity_code, t_fine)
            if not 0 <= milli_percent <= 100000:
                milli_percent = 0 if milli_percent < 0 else 100000
        deci_pascals = calibration.deci_pascals(pressure_code, t_fine) if ctrl_meas & 0x1C else 0
        return (
            (t_fine * 5 + 128) >> 8 if has_temperature else None,
            milli_percent,
            deci_pascals if deci_pascals > 0 else None,
        )

    def _fetch(self, register: int, length: int) -> bytearray:
        buffer = bytearray(length)
        self._bus.read(register, buffer)
        return buffer

    def _wait(self, delay_ms: int, busy: int) -> None:
        """Waits until the `busy` status bit is clear, and leaves F2..F4 in `_control`."""
        for _ in range(_POLLS):
            self._sleep_ms(delay_ms)
            self._bus.read(_CTRL_HUM, self._control)
            if not self._control[1] & busy:
                return
            delay_ms = _POLL_MS
        raise OSError("sensor stays busy: check its wiring and power")
