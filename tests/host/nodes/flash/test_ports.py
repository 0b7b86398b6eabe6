"""Following a board from one port name to the next, and its reset line."""

from types import SimpleNamespace

import pytest

from sealmote.nodes.flash import console, ports
from sealmote.nodes.flash.ports import Port
from sealmote.support.errors import UserError


@pytest.fixture
def listed(monkeypatch):
    """Each port's location by its name. Nothing is opened."""
    locations = {}

    def comports():
        return [SimpleNamespace(device=name, location=at) for name, at in locations.items()]

    monkeypatch.setattr(ports.list_ports, "comports", comports)
    return locations


def test_another_board_that_takes_the_old_name_is_left_alone(listed, monkeypatch):
    listed["COM3"] = "1-2:x.0"
    port = Port("com3")
    listed["COM3"] = "1-4"
    monkeypatch.setattr(ports, "_RETURN_S", 0)
    with pytest.raises(UserError, match="went away and has not come back"):
        port.wait()
    listed["COM7"] = "1-2"
    assert port.wait() == "COM7"


def test_an_adapter_with_two_channels_keeps_the_chosen_one(listed):
    listed.update(COM3="1-2:1.0", COM4="1-2:1.1")
    port = Port("COM4")
    listed.clear()
    listed.update(COM5="1-2:1.0", COM6="1-2:1.1")
    assert port.wait() == "COM6"


class Usbser:
    """Windows' driver sends both lines when DTR is written, and never for RTS alone.

    So says set_rts, which esptool's reset.py uses. RTS without DTR holds the chip in reset.
    """

    in_waiting = 0

    def __init__(self):
        self.rts, self.in_reset = True, []

    def _write_dtr(self, level):
        self.in_reset.append(self.rts and not level)

    dtr = property(fset=_write_dtr)

    def write(self, _):
        pass

    def read(self, _):
        return b">"

    def close(self):
        pass


@pytest.mark.parametrize(("step", "in_reset"), [("reset", [True, False]), ("close", [False])])
def test_windows_never_leaves_the_board_in_reset(listed, monkeypatch, step, in_reset):
    line = Usbser()
    monkeypatch.setattr(console.serial, "serial_for_url", lambda *_, **__: line)
    opened = console.Console(Port("COM3"))
    assert opened.exchange(b"", b">", 1)
    getattr(opened, step)()
    assert line.in_reset == in_reset
