"""The sensor's wires on a chip. Both buses are driven by software, which works on any pins."""

import machine

from sealnode import const
from sealnode.bme280 import locate
from sealnode.boards import pins

if False:
    from sealnode.boards import Bus
    from sealnode.settings_types import Settings

_I2C_HZ = const(100_000)  # slow enough for a metre of cable
_SPI_HZ = const(500_000)
_SPI_READ = const(0x80)  # takes the place of a register's top bit


def open_bus(kind: str, chip: str, settings: "Settings") -> "Bus":
    numbers = pins.defaults(chip)
    numbers.update(settings["pins"])
    try:
        return SpiBus(numbers) if kind == "spi" else I2cBus(numbers, settings.get("i2c_address"))
    except KeyError as role:
        raise OSError("the %s has no default %s pin: set it in pins" % (chip, role.args[0]))
    except ValueError:
        raise OSError("the %s cannot use one of the %s pins: correct pins" % (chip, kind))


class I2cBus:
    def __init__(self, numbers: "dict[str, int]", address: "int | None") -> None:
        sda, scl = numbers["sda"], numbers["scl"]
        self._i2c = machine.SoftI2C(scl=machine.Pin(scl), sda=machine.Pin(sda), freq=_I2C_HZ)
        self._byte = bytearray(1)
        self.address = 0
        if fault := locate(self, address):
            raise OSError("%s: check power, SDA on GPIO %d and SCL on GPIO %d" % (fault, sda, scl))

    def read(self, register: int, buffer: bytearray) -> None:
        self._i2c.readfrom_mem_into(self.address, register, buffer)

    def write(self, register: int, value: int) -> None:
        self._byte[0] = value
        self._i2c.writeto_mem(self.address, register, self._byte)


class SpiBus:
    def __init__(self, numbers: "dict[str, int]") -> None:
        self._select = machine.Pin(numbers["cs"], machine.Pin.OUT, value=1)
        self._spi = machine.SoftSPI(
            baudrate=_SPI_HZ,
            polarity=0,
            phase=0,
            sck=machine.Pin(numbers["sck"]),
            mosi=machine.Pin(numbers["mosi"]),
            miso=machine.Pin(numbers["miso"]),
        )
        self._byte = bytearray(1)

    def read(self, register: int, buffer: bytearray) -> None:
        self._select.value(0)
        self._send(register | _SPI_READ)
        self._spi.readinto(buffer)
        self._select.value(1)

    def write(self, register: int, value: int) -> None:
        self._select.value(0)
        self._send(register & ~_SPI_READ)
        self._send(value)
        self._select.value(1)

    def _send(self, byte: int) -> None:
        self._byte[0] = byte
        self._spi.write(self._byte)
