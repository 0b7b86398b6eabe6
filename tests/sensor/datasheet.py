"""The floating-point compensation of Bosch's BME280 datasheet, section 8.1.

It shares nothing with the driver, which works in integers, so it can judge both driver and model.
"""


def _number(block, at, size=2, signed=True):
    return int.from_bytes(block[at : at + size], "little", signed=signed)


def compensate(main, humidity_block, data):
    """From the registers at 0x88, 0xE1 and 0xF7: degC, %RH (None on a BMP280) and Pa."""
    t_fine = _t_fine(main, int.from_bytes(data[3:6]) >> 4)
    percent = None
    if humidity_block:
        percent = _percent(main, humidity_block, int.from_bytes(data[6:8]), int(t_fine))
    return t_fine / 5120, percent, _pascals(main, int.from_bytes(data[:3]) >> 4, int(t_fine))


def _t_fine(main, code):
    t1, t2, t3 = _number(main, 0, signed=False), _number(main, 2), _number(main, 4)
    rise = code / 2**14 - t1 / 2**10
    return rise * t2 + (rise / 8) ** 2 * t3


def _pascals(main, code, t_fine):
    p1 = _number(main, 6, signed=False)
    p2, p3, p4, p5, p6, p7, p8, p9 = (_number(main, at) for at in range(8, 24, 2))
    excess = t_fine / 2 - 64_000
    offset = (excess**2 * p6 / 2**15 + 2 * excess * p5) / 4 + p4 * 2**16
    scale = (1 + (p3 * excess**2 / 2**19 + p2 * excess) / 2**34) * p1
    linear = (2**20 - code - offset / 2**12) * 6250 / scale
    return linear + (p9 * linear**2 / 2**31 + p8 * linear / 2**15 + p7) / 16


def _percent(main, block, code, t_fine):
    h1, h2, h3, h6 = main[25], _number(block, 0), block[2], _number(block, 6, 1)
    h4 = _number(block, 3, 1) << 4 | block[4] & 0x0F
    h5 = _number(block, 5, 1) << 4 | block[4] >> 4
    excess = t_fine - 76_800
    gain = h2 / 2**16 * (1 + h6 / 2**26 * excess * (1 + h3 / 2**26 * excess))
    linear = (code - 64 * h4 - h5 / 2**14 * excess) * gain
    return min(max(linear * (1 - h1 * linear / 2**19), 0), 100)
