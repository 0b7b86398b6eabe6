"""Detection and the USB transport, through the real pyusb over a stand-in for libusb."""

import errno
from types import SimpleNamespace

import pytest
import usb.backend.libusb1
import usb.core
from serial.tools import list_ports

from sealmote.lab.power.meter import MeterError
from sealmote.lab.power.meters import choice, raw, serial_port, usb_port
from sealmote.support.errors import UserError
from support.usb_meters import Fnirsi, Km003c, joined, read_out


class Descriptor(SimpleNamespace):
    def __getattr__(self, name):
        return 0


class Bus(usb.backend.IBackend):
    """Each device has a disk as interface 0 and the meter as 1, both held by the kernel."""

    def __init__(self):
        self.devices, self.serial_ports = [], []

    def plug(self, name, hub_port, serial="0001"):
        ids, meter, kind = {
            "fnb58": ((0x2E3C, 0x5558), Fnirsi(), 3),
            "km003c": ((0x5FC9, 0x0063), Km003c(), 255),
            "impostor": ((0x0483, 0x003A), Fnirsi(), 255),
        }[name]
        device = SimpleNamespace(ids=ids, meter=meter, kind=kind, hub_port=hub_port, serial=serial)
        device.kernel, device.claimed, device.refusal = {0, 1}, set(), None
        self.devices.append(device)
        return device

    def plug_serial(self, path, ids, product, location="1-2:1.0"):
        port = SimpleNamespace(device=path, product=product, location=location, serial_number=None)
        port.vid, port.pid = ids
        self.serial_ports.append(port)

    def enumerate_devices(self):
        return self.devices

    def get_device_descriptor(self, dev):
        rest = {"bus": 1, "port_numbers": (4, dev.hub_port), "bNumConfigurations": 1}
        return Descriptor(idVendor=dev.ids[0], idProduct=dev.ids[1], iSerialNumber=3, **rest)

    def get_configuration_descriptor(self, dev, config):
        return Descriptor(bNumInterfaces=2, bConfigurationValue=1)

    def get_interface_descriptor(self, dev, intf, alt, config):
        if alt:
            raise IndexError
        kind = dev.kind if intf else 8
        return Descriptor(bInterfaceNumber=intf, bInterfaceClass=kind, bNumEndpoints=2)

    def get_endpoint_descriptor(self, dev, ep, intf, alt, config):
        return Descriptor(bEndpointAddress=(0x81, 0x01)[ep] + (not intf), bmAttributes=2)

    def get_configuration(self, dev):
        return 1

    def open_device(self, dev):
        if dev.refusal:
            raise usb.core.USBError("refused", errno=dev.refusal)
        return dev

    def close_device(self, dev):
        pass

    def ctrl_transfer(self, dev, kind, request, value, index, buffer, timeout):
        text = dev.serial.encode("utf-16-le") if value & 0xFF else b"\x09\x04"
        return self._fill(buffer, bytes([len(text) + 2, 3]) + text)

    def is_kernel_driver_active(self, dev, intf):
        return intf in dev.kernel

    def detach_kernel_driver(self, dev, intf):
        dev.kernel.remove(intf)

    def attach_kernel_driver(self, dev, intf):
        assert intf not in dev.claimed
        dev.kernel.add(intf)

    def claim_interface(self, dev, intf):
        assert intf not in dev.kernel
        dev.claimed.add(intf)

    def release_interface(self, dev, intf):
        dev.claimed.remove(intf)

    def bulk_write(self, dev, ep, intf, data, timeout):
        dev.meter.write(bytes(data))
        return len(data)

    def bulk_read(self, dev, ep, intf, buffer, timeout):
        assert timeout > 0
        if dev not in self.devices:
            raise usb.core.USBError("No such device", errno=errno.ENODEV)
        if data := dev.meter.read(timeout / 1000):
            return self._fill(buffer, data)
        raise usb.core.USBTimeoutError("timed out", errno=errno.ETIMEDOUT)

    @staticmethod
    def _fill(buffer, data):
        memoryview(buffer)[: len(data)] = data
        return len(data)


@pytest.fixture
def bus(monkeypatch):
    bus = Bus()
    monkeypatch.setattr(usb.backend.libusb1, "get_backend", lambda: bus)
    monkeypatch.setattr(list_ports, "comports", lambda: bus.serial_ports)
    clock = property(lambda port: port._device._ctx.dev.meter.now_us)
    monkeypatch.setattr(usb_port.UsbPort, "now_us", clock, raising=False)
    return bus


@pytest.fixture
def tried(monkeypatch):
    """The serial ports that were opened, none of which answers."""
    paths = []

    def refuse(path, baud):
        paths.append((path, baud))
        raise MeterError("no answer")

    monkeypatch.setattr(serial_port, "SerialPort", refuse)
    return paths


@pytest.mark.parametrize("name", ["fnb58", "km003c"])
def test_a_lone_meter_is_found_read_saved_and_given_back_to_the_kernel(bus, name, tmp_path):
    device = bus.plug(name, 1)
    meter = choice.opener(None, None, tmp_path / "raw")()
    assert (meter.model.name, device.kernel) == (name, {0})
    assert set(joined([part for _ in range(12) for part in meter.read()]).volts) == {5.0}
    meter.close()
    assert (device.kernel, device.claimed) == ({0, 1}, set())
    assert set(joined(raw.replay(tmp_path / "raw", *choice.DRIVERS[name])).volts) == {5.0}


def test_reopening_never_takes_a_twin(bus):
    first, twin = bus.plug("fnb58", 1), bus.plug("fnb58", 2)
    with pytest.raises(UserError, match=r"several.*fnb58 at 1-4\.1, fnb58 at 1-4\.2"):
        choice.opener(None, None, None)
    opener = choice.opener(None, "1-4.1", None)
    meter = opener()
    bus.devices.remove(first)
    assert "No such device" in read_out(meter)[1]
    meter.close()
    with pytest.raises(MeterError, match=r"socket 1-4\.1"):
        opener()
    again = bus.plug("fnb58", 1)
    opener().close()
    assert again.meter.written
    assert not twin.meter.written


def test_a_meter_named_by_its_serial_number_is_followed_to_another_socket(bus):
    first = bus.plug("km003c", 1, "A")
    opener = choice.opener("km003c", "A", None)
    bus.devices.remove(first)
    other, moved = bus.plug("km003c", 1, "B"), bus.plug("km003c", 3, "A")
    opener().read()
    assert moved.meter.written
    assert not other.meter.written


@pytest.mark.parametrize(
    ("code", "advice"), [(errno.EACCES, '=="2e3c".*udev'), (errno.EBUSY, "another program")]
)
def test_a_refusal_names_the_next_step(bus, code, advice):
    bus.plug("fnb58", 1).refusal = code
    with pytest.raises(MeterError, match=advice):
        choice.opener(None, None, None)()


def test_a_device_without_the_meters_interface_is_left_alone(bus):
    device = bus.plug("impostor", 1)
    with pytest.raises(MeterError, match="not its interface"):
        choice.opener(None, None, None)()
    assert (device.meter.written, device.kernel) == ([], {0, 1})


@pytest.mark.parametrize(
    ("meter", "port", "message"),
    [
        (None, None, "found no meter"),
        ("ct3", None, "found no ct3"),
        (None, "/dev/ttyACM0", "give --meter"),
        ("fnb58", "1-9", "found no fnb58 at 1-9"),
        ("um25c", None, "--port"),
        ("fnb59", None, "choose from"),
    ],
)
def test_a_debug_probe_is_no_meter(bus, meter, port, message):
    bus.plug_serial("/dev/ttyACM0", (0x0483, 0x374B), "STM32 STLink")
    with pytest.raises(UserError, match=message):
        choice.opener(meter, port, None)


@pytest.mark.parametrize(("name", "ids"), [("tc66", (0x28E9, 0x018A)), ("ct3", (0x0483, 0xFFFF))])
def test_a_shared_id_is_opened_only_when_the_model_is_named(bus, tried, name, ids):
    bus.plug_serial("/dev/ttyACM0", ids, "Virtual COM port")
    with pytest.raises(UserError, match=f"--meter {name}"):
        choice.opener(None, None, None)
    with pytest.raises(MeterError, match="no answer"):
        choice.opener(name, None, None)()
    assert tried == [("/dev/ttyACM0", 115200)]


def test_both_ports_of_a_ct3_are_tried_under_their_new_names(bus, tried):
    for n in (0, 2):
        bus.plug_serial(f"/dev/old{n}", (0x0483, 0x374B), "Shizuku in App", f"1-2:1.{n}")
    opener = choice.opener(None, None, None)
    for port in bus.serial_ports:
        port.device = port.device.replace("old", "new")
    with pytest.raises(MeterError, match="no answer"):
        opener()
    assert [path for path, _ in tried] == ["/dev/new0", "/dev/new2"]


def test_a_bluetooth_meter_is_opened_at_its_port(bus, tried):
    with pytest.raises(MeterError, match="no answer"):
        choice.opener("um34c", "/dev/rfcomm0", None)()
    assert tried == [("/dev/rfcomm0", 9600)]
