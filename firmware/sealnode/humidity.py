"""Relative humidity of the same air at another temperature."""

from math import exp


def _saturation(centi_celsius: int) -> float:
    """The exponent of Magnus's formula, with Sonntag's constants (1990) for -45 to 60 degC."""
    return 17.62 * centi_celsius / (24312 + centi_celsius)


def carried(milli_percent: int, from_centi_celsius: int, to_centi_celsius: int) -> int:
    if min(from_centi_celsius, to_centi_celsius) < -10_000:  # a broken sensor's
        return milli_percent
    ratio = exp(_saturation(from_centi_celsius) - _saturation(to_centi_celsius))
    return min(round(milli_percent * ratio), 100_000)
