"""Recorded weather, streamed from a file that `sealmote.nodes.replay` wrote."""

import struct

if False:
    from sealnode.bme280 import Values

HEADER = b"SMRP\x01"  # the last byte is the format's version
RECORD = "<hii"  # temperature, humidity and pressure, in the driver's units
MISSING = -32768


class Replay:
    """A source for `Chip`. A call gives the next record, and EOFError ever after the last."""

    def __init__(self, path: str) -> None:
        self._record = bytearray(struct.calcsize(RECORD))
        self._ended = False
        self._file = open(path, "rb")  # noqa: SIM115 (it stays open until the replay ends)
        if self._file.read(len(HEADER)) != HEADER:
            self.close()
            raise OSError("%s is not a replay file: convert the CSV again" % path)

    def __call__(self) -> "Values":
        length = 0 if self._ended else self._file.readinto(self._record)
        if length != len(self._record):
            self.close()
            if length:
                raise OSError("the replay file is cut short: convert the CSV again")
            raise EOFError("the replay has ended")
        centi_celsius, milli_percent, deci_pascals = struct.unpack(RECORD, self._record)
        return (
            None if centi_celsius == MISSING else centi_celsius,
            None if milli_percent == MISSING else milli_percent,
            None if deci_pascals == MISSING else deci_pascals,
        )

    def close(self) -> None:
        if not self._ended:
            self._ended = True
            self._file.close()
