"""A USB serial port as a pseudo-terminal, which can go away and come back under another name.

A chip's own USB does so at each reset. MicroPython also moves an S3 from the ROM's 303a:1001 to
303a:4001 (USB_TUSB_PID in ports/esp32/mpconfigport.h). Only its socket, which pyserial calls the
location, stays the same.
"""

import os
import tty
from types import SimpleNamespace


class UsbPort:
    def __init__(self):
        self.names, self._slaves = [], []
        self.leave_at = []  # it goes when it is sent the first of these, then the next
        self._open()

    def _open(self):
        self.master, slave = os.openpty()
        tty.setraw(slave)
        self.port = os.ttyname(slave)
        self._slaves.append(slave)  # while it is open, no other test is given its name
        self.names.append(self.port)

    def take(self):
        """What the host has sent. That is lost if the port leaves at it."""
        sent = os.read(self.master, 65536)
        if not self.leave_at or self.leave_at[0] not in sent:
            return sent
        del self.leave_at[0]
        os.close(self.master)
        self._open()
        self.replugged()
        return b""

    def replugged(self):
        pass

    def comports(self):
        """Stands in for pyserial's list of ports."""
        pid = (0x4001, 0x1001)[len(self.names) % 2]
        return [SimpleNamespace(device=self.port, vid=0x303A, pid=pid, location="1-2:1.0")]

    def close(self):
        for each in (self.master, *self._slaves):
            os.close(each)
