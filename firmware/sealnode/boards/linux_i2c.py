"""The sensor on Linux's I2C device, as on a Raspberry Pi."""

import errno
import sys

from sealnode.bme280 import locate


class LinuxI2c:
    def __init__(self, number: int) -> None:
        """Raises OSError, with the next step, if the device can't be opened."""
        if sys.platform != "linux":
            raise OSError('I2C needs Linux; on this machine, set bus = "simulated"')
        from smbus2 import SMBus

        self._path = f"/dev/i2c-{number}"
        self.address = self._busy_address = 0
        self._smbus = SMBus()
        try:
            self._smbus.open(self._path)
        except OSError as error:
            self._smbus.close()
            if error.errno == errno.ENOENT:
                cause = "does not exist; turn I2C on with raspi-config, or correct i2c_device"
            elif error.errno in (errno.EACCES, errno.EPERM):
                cause = "is not open to this user; join the group i2c, and log in again"
            else:
                cause = f"is not a working I2C device ({error.strerror}); correct i2c_device"
            raise OSError(f"{self._path} {cause}") from None

    def find_sensor(self, address: int | None) -> None:
        self._busy_address = 0
        if fault := locate(self, address):
            step = "check the sensor's power, SDA and SCL"
            if self._busy_address:
                step = f"a kernel driver holds {self._busy_address:#x}, so remove its overlay"
            raise OSError(f"{fault} on {self._path}: {step}")

    def read(self, register: int, buffer: bytearray) -> None:
        try:
            buffer[:] = self._smbus.read_i2c_block_data(self.address, register, len(buffer))
        except OSError as error:
            if error.errno == errno.EBUSY:
                self._busy_address = self.address
            raise

    def write(self, register: int, value: int) -> None:
        self._smbus.write_byte_data(self.address, register, value)

    def close(self) -> None:
        self._smbus.close()
