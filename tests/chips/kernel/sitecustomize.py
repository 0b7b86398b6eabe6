"""Linux's I2C device, beneath the real smbus2, in each Python that has this folder on its path.

STANDIN_I2C says what /dev/i2c-1 is: a sensor's address, or the name of an error. At 0x77, the
sensor has another kind of chip beside it at 0x76.
"""

import errno
import os

from smbus2 import smbus2

from sealnode.simulation.chip import Chip

STATE = os.environ["STANDIN_I2C"]
sensor = Chip(lambda: (-525, 48_200, 1_003_210))
selected = {}
real_open = os.open


def fail(number):
    raise OSError(number, os.strerror(number))


def open_device(path, *arguments, **options):
    if not str(path).startswith("/dev/i2c-"):
        return real_open(path, *arguments, **options)
    if path != "/dev/i2c-1":
        fail(errno.ENOENT)
    if STATE == "EACCES":
        fail(errno.EACCES)
    return real_open(os.devnull, os.O_RDWR)


def ioctl(device, request, argument):
    if request == smbus2.I2C_SLAVE:
        if STATE == "EBUSY":
            fail(errno.EBUSY)
        selected[device] = hex(argument)
    elif request == smbus2.I2C_SMBUS:
        data = argument.data.contents
        if (selected[device], STATE) == ("0x76", "0x77"):
            data.block[1] = 0x61
        elif selected[device] != STATE:
            fail(errno.EREMOTEIO)
        elif argument.read_write == smbus2.I2C_SMBUS_WRITE:
            sensor.write(argument.command, data.byte)
        else:
            content = bytearray(data.block[0])
            sensor.read(argument.command, content)
            data.block[1 : 1 + len(content)] = content


os.open, smbus2.ioctl = open_device, ioctl
