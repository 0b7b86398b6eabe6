"""Made-up indoor weather, in small integers only."""

from sealnode import const

_REACH = const(1 << 14)  # a walk's position stays within plus or minus this


class _RandomWalk:
    """A weight on a damped spring, nudged at random: it moves smoothly and keeps coming home."""

    def __init__(self, seed: int, modulus: int, multiplier: int, centre: int, span: int) -> None:
        self._modulus = modulus
        self._multiplier = multiplier
        self._span = span
        # 7919 is prime, so it loses no seed, and it sets neighbouring seeds far apart.
        self._random = seed % (modulus - 1) * 7919 % (modulus - 1) + 1
        # Each room has its own average, up to half a span from the centre.
        self._centre = centre + (self._random * multiplier % 1024 - 512) * span // 1024
        self._position = self._speed = 0

    def step(self) -> int:
        random = self._random = self._random * self._multiplier % self._modulus
        position = self._position
        self._speed += (random & 127) - 64 - (self._speed >> 4) - (position >> 10)
        position = self._position = min(max(position + self._speed, -_REACH), _REACH)
        return self._centre + ((position >> 2) * self._span >> 12)


class Weather:
    """A source for `Chip`, within 17..26 degC, 27..63 %RH and 998..1028 hPa. A call is a step."""

    def __init__(self, seed: int) -> None:
        # The moduli and multipliers are those of Wichmann and Hill's generator (AS 183).
        self._centi_celsius = _RandomWalk(seed, 30269, 171, 2150, 300)
        self._milli_percent = _RandomWalk(seed, 30307, 172, 45000, 12000)
        self._deci_pascals = _RandomWalk(seed, 30323, 170, 1013000, 10000)

    def __call__(self) -> "tuple[int, int, int]":
        return self._centi_celsius.step(), self._milli_percent.step(), self._deci_pascals.step()
