"""The watchdog, idling and power saving of the ESP32 family."""

import errno
import socket
import time

import machine
import network

from sealnode import const

if False:
    from collections.abc import Callable

    from sealnode.settings_types import Settings

_WATCHDOG_MS = const(60_000)  # longer than a name lookup that fails, which nothing can feed
_RELEASED_MS = const(86_400_000)
_RECEIVE_MS = const(100)  # SOCKET_POLL_US: any timeout of a socket's is at least this long
_PEEK = getattr(socket, "MSG_PEEK", 0)  # which MicroPython 1.25 lacks


class Port:
    longest_sleep_ms = 0x3FFFFFFF
    credentials_held = False  # what a soft reset leaves in the driver may be another program's
    _credentials: tuple[str | None, ...] = ()

    def __init__(self, settings: "Settings", _: object) -> None:
        self.choose_network(settings)
        self._watchdog = machine.WDT(timeout=_WATCHDOG_MS)

    def choose_network(self, settings: "Settings") -> bool:
        """Returns whether it is another."""
        before = self._credentials
        self._credentials = settings.get("wifi_ssid"), settings.get("wifi_password") or ""
        return self._credentials != before

    def join(self, station: network.WLAN) -> None:
        station.connect(*self._credentials)

    def feed(self) -> None:
        self._watchdog.feed()

    def release(self) -> None:
        """The watchdog can't be stopped, but it can be given a day."""
        machine.WDT(timeout=_RELEASED_MS).feed()

    def is_watchdog(self, cause: int) -> bool:
        return cause == machine.WDT_RESET

    def save_power(self, saving: bool) -> None:
        # PM_PERFORMANCE is the default: the modem sleeps between the router's beacons.
        mode = network.WLAN.PM_PERFORMANCE if saving else network.WLAN.PM_NONE
        station = network.WLAN(network.STA_IF)
        try:
            station.config(pm=mode)
        except OSError:  # it sets the mode, and then the rest, which is refused during an attempt
            if station.config("pm") != mode:
                raise

    def await_reply(self, ms: int, ready: "Callable[[int], bool]", sock: socket.socket) -> bool:
        """The port's `poll` sleeps in ticks of 10 ms, and no socket wakes it.

        A packet does wake a blocking `recv`. For a wait too short for one, this spins.
        """
        end = time.ticks_add(time.ticks_ms(), ms)
        while not ready(0):
            ms = time.ticks_diff(end, time.ticks_ms())
            if ms <= 0:
                return False
            if _PEEK and ms >= _RECEIVE_MS:
                sock.settimeout(0.05)
                try:
                    sock.recv(1, _PEEK)
                    break
                except OSError as error:
                    if error.errno not in (errno.EAGAIN, errno.ETIMEDOUT):
                        raise
                finally:
                    sock.setblocking(False)
        return True

    def wait(self, ms: int, ready: "Callable[[int], object]") -> bool:
        """The port's own waits block its task, and the idle task then halts the core."""
        return bool(ready(ms))
