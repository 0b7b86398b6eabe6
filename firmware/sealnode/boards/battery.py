"""A real chip with any of the settings that save a battery. Its radio starts only when asked."""

import sys
import time

import machine

from sealnode import Stop, const
from sealnode.boards.esp import EspBoard, chip_name
from sealnode.boards.wifi import Wifi

if False:
    from network import WLAN

_ACCESS_POINT_FILE = (
    "access_point"  # its address, or zeros if none was found, and its network's name
)
_WITHOUT_RADIO = const(4)  # an option of the ESP8266's system_deep_sleep_set_option


class BatteryBoard(EspBoard):
    _has_radio = False
    _wakes_with_radio = True

    def _begin(self) -> None:
        options = self._options = self._settings["battery"]
        self._address = options.get("address")
        # An ESP8266's SDK keeps its access point by itself, and writes flash if it is given one.
        self._remembers = "remember_access_point" in options and sys.platform != "esp8266"
        self._access_point = b""
        try:
            self._arm_pin()
        except (ImportError, AttributeError, ValueError):
            raise Stop(
                "the %s cannot wake on GPIO %d: change wake_pin"
                % (chip_name(), options["wake_pin"])
            )

    def start_radio(self) -> None:
        ssid = self._settings.get("wifi_ssid") or ""
        if self._remembers:
            try:
                saved = self.load(_ACCESS_POINT_FILE)
                self._access_point = saved[:6] if saved[6:] == ssid.encode() else b""
            except OSError:
                pass
        self._wifi, self._has_radio = Wifi(ssid, self._join, self._port.credentials_held), True
        if self._address:
            self._wifi.station.ifconfig(tuple(self._address))
        self.configure(self._settings)
        self.service()

    def _join(self, station: "WLAN") -> None:
        if any(self._access_point):  # the port's `connect` clears any channel that it was given
            station.connect(*self._port._credentials, bssid=self._access_point)
        else:
            self._port.join(station)

    def has_shortcut(self) -> bool:
        return bool(self._address) or any(self._access_point)

    def join_in_full(self) -> bool:
        """Gives up a fixed address, and an access point that is silent. False for neither."""
        station = self._wifi.station
        is_gone = any(self._access_point) and not station.isconnected()
        if not (self._address or is_gone):
            return False
        if is_gone:
            self._access_point = b""
        self._wifi = Wifi(self._settings.get("wifi_ssid"), self._join, False)
        if self._address:
            self._address = None
            station.ipconfig(dhcp4=True)
        return True

    def service(self) -> None:
        if self._has_radio:
            super().service()
        else:
            self._port.feed()

    def woke_by_pin(self) -> bool:
        return "wake_pin" in self._options and machine.wake_reason() == machine.EXT0_WAKE

    def ms_until(self, alarm: bytes) -> int:
        """By the clock that runs through a sleep."""
        left_ms = (int.from_bytes(alarm, "big") - time.time_ns() // 1_000_000) & 0xFFFFFFFF
        return 0 if left_ms >> 31 else left_ms

    def plan_wake(self, ms: int, with_radio: bool) -> bytes:
        """If a pin may end the sleep early, returns what `ms_until` then takes."""
        self._wakes_with_radio = with_radio
        if "wake_pin" not in self._options:
            return b""
        return ((time.time_ns() // 1_000_000 + ms) & 0xFFFFFFFF).to_bytes(4, "big")

    def _arm_pin(self) -> None:
        """For the level that it does not have now, so a change during this wake brings another."""
        if "wake_pin" in self._options:
            import esp32

            pin = machine.Pin(self._options["wake_pin"], machine.Pin.IN)
            esp32.wake_on_ext0(pin, not pin.value())

    def deep_sleep(self, ms: int) -> None:
        if self._remembers and self._has_radio and not self._access_point:
            began_ms = self.now_ms()
            self._remember()
            ms -= self.now_ms() - began_ms
        if sys.platform != "esp8266" or self._wakes_with_radio:
            super().deep_sleep(ms)
        import esp

        # The port reads a signed word, and hands it on unsigned.
        esp.deepsleep((1000 * ms + (1 << 31) & 0xFFFFFFFF) - (1 << 31), _WITHOUT_RADIO)
        while True:  # the SDK goes down from its own loop
            time.sleep(1)

    def _remember(self) -> None:
        """The port names no access point but in a scan, which takes seconds, once."""
        station, ssid = self._wifi.station, self._settings["wifi_ssid"].encode()
        try:
            if station.isconnected():  # a hidden network is in no scan
                heard = [(each[3], each[1]) for each in station.scan() if each[0] == ssid]
                self.save(_ACCESS_POINT_FILE, (max(heard)[1] if heard else bytes(6)) + ssid)
        except (OSError, RuntimeError):  # the next wake tries again
            pass
