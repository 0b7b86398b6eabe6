"""Values that the host works out from a BME280's."""

import math

from ..store.values import Value
from .settings import NodeSettings

DEW_POINT = Value("sensor", "dew_point_c", "°C", 1, "temperature")
SEA_LEVEL_PRESSURE = Value("sensor", "sea_level_pressure_hpa", "hPa", 1, "atmospheric_pressure")
# Of Magnus's formula, by Sonntag (1990), for water from -45 to 60 degC
_SLOPE, _OFFSET_C = 17.62, 243.12


def derive(
    node: NodeSettings | None,
    temperature_c: float | None,
    humidity_pct: float | None,
    pressure_hpa: float | None,
) -> dict[str, float | None]:
    dew_point_c = at_sea_level_hpa = None
    if temperature_c is not None and humidity_pct:
        if node and not node.humidity_follows_offset:  # the humidity is of the chip's own air
            temperature_c -= node.temperature_offset_c
        exponent = math.log(humidity_pct / 100) + _SLOPE * temperature_c / (
            _OFFSET_C + temperature_c
        )
        dew_point_c = round(_OFFSET_C * exponent / (_SLOPE - exponent), 2)
    if pressure_hpa is not None and node and node.altitude_m is not None:
        # By the International Standard Atmosphere, as an altimeter's setting is
        at_sea_level_hpa = round(pressure_hpa / (1 - node.altitude_m / 44_330.8) ** 5.25588, 2)
    return {DEW_POINT.name: dew_point_c, SEA_LEVEL_PRESSURE.name: at_sea_level_hpa}
