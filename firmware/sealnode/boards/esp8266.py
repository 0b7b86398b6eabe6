"""The ESP8266's watchdog, idling, power saving and stored credentials."""

import time

import esp
import machine

from sealcrypto import hmac_sha256
from sealnode import const

if False:
    from collections.abc import Callable

    from network import WLAN

    from sealnode.boards.micropython import MicroPythonBoard
    from sealnode.settings_types import Settings

_DIGEST_FILE = "wifi.id"  # a digest of the credentials that the SDK was last given
_CHECK_MS = const(15_000)
_MOST_UNFED_CHECKS = const(4)
_WAKE_MS = const(10)
_SOFT_WDT_RESET = const(3)  # the SDK's REASON_SOFT_WDT_RST, which `machine` does not name


def _nothing(_: object) -> None:
    pass


class Port:
    """`machine.WDT` is not used for feeding. It bites after 1.6 to 3.2 s, can't be stopped, and is
    not fed by a name lookup, a curve operation or the REPL. Without it, the interpreter and
    sealcrypto feed the SDK's watchdog, which catches stuck C, and a timer catches stuck Python.
    """

    longest_sleep_ms = 4_294_967  # the port counts deep sleep in 32 bits of microseconds
    _credentials: tuple[str | None, ...] = ()

    def __init__(self, settings: "Settings", board: "MicroPythonBoard") -> None:
        self._board = board
        self.choose_network(settings)
        self._unfed_checks = 0
        self._waker = machine.Timer(-1)
        self._checker = machine.Timer(-1)
        self._checker.init(mode=machine.Timer.PERIODIC, period=_CHECK_MS, callback=self._check)

    def choose_network(self, settings: "Settings") -> bool:
        """Returns whether it is another."""
        before = self._credentials
        self._credentials = settings.get("wifi_ssid"), settings.get("wifi_password") or ""
        # The seed is new at each flashing, which thus also mends what another program stored.
        self._digest = hmac_sha256(settings["seed"], repr(self._credentials).encode())
        try:
            self.credentials_held = self._board.load(_DIGEST_FILE) == self._digest
        except OSError:
            self.credentials_held = False
        return self._credentials != before

    def join(self, station: "WLAN") -> None:
        """The SDK writes credentials to flash each time that it is given them, so it gets them
        once. Its copy of the password can't be read, and its status may never call that wrong.
        """
        if self.credentials_held and station.config("ssid") == self._credentials[0]:
            station.connect()
            return
        station.connect(*self._credentials)
        self.credentials_held = True
        try:
            self._board.save(_DIGEST_FILE, self._digest)
        except OSError:  # the counters will meet the same fault, and name it
            pass

    def feed(self) -> None:
        self._unfed_checks = 0

    def release(self) -> None:
        """Must come before the board is dropped: the SDK would go on using the timers' memory."""
        self._checker.deinit()
        self._waker.deinit()

    def _check(self, _: object) -> None:
        self._unfed_checks += 1
        if self._unfed_checks > _MOST_UNFED_CHECKS:
            machine.WDT()  # which nothing feeds, so the next boot knows the cause

    def is_watchdog(self, cause: int) -> bool:
        return cause in (machine.WDT_RESET, _SOFT_WDT_RESET)

    def save_power(self, saving: bool) -> None:
        # `WLAN.config(pm=...)` would also write the credentials to flash.
        esp.sleep_type(esp.SLEEP_MODEM if saving else esp.SLEEP_NONE)

    def await_reply(self, ms: int, ready: "Callable[[int], bool]", _: object) -> bool:
        """A packet's interrupt ends the halt in `wait`, which is what calls this."""
        return ready(ms)

    def wait(self, ms: int, ready: "Callable[[int], object]") -> bool:
        """The port's own waits spin. This halts the core until each next interrupt."""
        if ms > _WAKE_MS:
            end = time.ticks_add(time.ticks_ms(), ms)
            # A quiet radio makes no interrupts.
            self._waker.init(mode=machine.Timer.PERIODIC, period=_WAKE_MS, callback=_nothing)
            try:
                while (ms := time.ticks_diff(end, time.ticks_ms())) > _WAKE_MS:
                    if ready(0):
                        return True
                    machine.idle()
            finally:
                self._waker.deinit()
        return bool(ready(max(ms, 0)))
