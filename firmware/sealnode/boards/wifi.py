"""Keeps the station joined, without ever waiting.

Only `isconnected()` and the clock end an attempt. A good join can pass through "idle", and a
router that has just come back can call the right password wrong, so no status is final.
"""

import network

from sealnode import Stop, const
from sealnode.boards.base import STARVED_BYTES

if False:
    from collections.abc import Callable

_ATTEMPT_MS = const(20_000)
_PAUSE_MS = const(2000)  # the radio is left alone for this long between attempts
_STARVED = "Wi-Fi is starved of memory: lower backlog, or flash with --build"


def _starved(error: Exception) -> bool:
    """Older releases of the ESP32's port give ESP_ERR_NO_MEM by its number."""
    return str(error).endswith(("Out of Memory", "0x0101"))


class Wifi:
    """`join(station)` begins an attempt. `keep_link` is whether a link that is up may be kept."""

    def __init__(
        self, ssid: "str | None", join: "Callable[[network.WLAN], None]", keep_link: bool
    ) -> None:
        self._ssid = ssid
        self._join = join
        self._trying = self._out_of_memory = False
        self._due_ms = 0
        self._status = network.STAT_IDLE
        try:
            station = self.station = network.WLAN(network.STA_IF)
            access_point = network.WLAN(network.AP_IF)
            # The ESP8266 writes its mode to flash when it is set, so each is asked first.
            if not station.active():
                station.active(True)
        except (OSError, RuntimeError) as error:
            raise Stop(_STARVED) if _starved(error) else error
        if access_point.active():  # as on a new ESP8266, with a well-known password
            access_point.active(False)
        # An attempt outlives a soft reset, and an ESP32 takes no new settings during one.
        if not (keep_link and station.config("ssid") == ssid):
            self._try(station.disconnect)

    def service(self, now_ms: int) -> None:
        station = self.station
        if station.isconnected():
            # Losing the network then counts as the end of an attempt.
            self._trying, self._due_ms = True, now_ms
            self._status = network.STAT_IDLE
            return
        if not self._ssid:
            return
        if self._trying:
            status = station.status()
            if status in (network.STAT_WRONG_PASSWORD, network.STAT_NO_AP_FOUND):
                self._status = status
        if now_ms < self._due_ms:
            return
        self._trying = not self._trying
        self._due_ms = now_ms + _PAUSE_MS
        if not self._trying:
            self._try(station.disconnect)
        elif self._try(lambda: self._join(station)):
            self._due_ms, self._out_of_memory = now_ms + _ATTEMPT_MS, False

    def _try(self, call: "Callable[[], object]") -> bool:
        try:
            call()
        except (OSError, RuntimeError) as error:  # the next attempt starts afresh
            self._out_of_memory = self._out_of_memory or _starved(error)
            return False
        return True

    def require(self, free_system: "Callable[[], int | None]") -> None:
        """Raises OSError, with the likeliest cause, unless the station has an address."""
        if self.station.isconnected():
            return
        if not self._ssid:
            raise OSError("no Wi-Fi network is set: give wifi_ssid and flash the node again")
        # An ESP8266 may never say that a password is wrong.
        cause, free = "still trying; if this lasts, check the password", free_system()
        if self._status == network.STAT_WRONG_PASSWORD:
            cause = "it refused the password"
        elif self._out_of_memory or (free is not None and free < STARVED_BYTES):
            cause = _STARVED  # a scan with no buffers finds no network
        elif self._status == network.STAT_NO_AP_FOUND:
            cause = "no 2.4 GHz network of that name is in range"
        raise OSError("not joined to Wi-Fi %s: %s" % (self._ssid, cause))

    def signal_dbm(self) -> "int | None":
        try:
            dbm: int = self.station.status("rssi")
        except (OSError, RuntimeError):  # the ESP32's answer when it is not joined
            return None
        return dbm if -128 < dbm < 0 else None  # the ESP8266's is 31
