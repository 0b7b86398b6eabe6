"""`machine`, `network` and `esp` for MicroPython itself to run, after the two ports' C source.

The emulated board plays the ESP8266, and the unix port the ESP32.
"""

import sys
import time as real_time

ESP8266 = sys.platform == "esp8266"
_TICKS = 0x3FFFFFFF


class Reset(BaseException):
    pass


class World:
    now = halted = flash_writes = cause = 0
    hz = 80_000_000 if ESP8266 else 160_000_000
    bite_at = power_mode = sensor = address = stranger = None
    timers = ()
    rtc = b""
    real_clock = False
    wiring = ()


def advance(ms):
    """Time passes, and the timers and the watchdog act."""
    end = World.now + ms
    while (due := min([t.due for t in World.timers] + [end + 1])) <= end:
        World.now = due
        for timer in World.timers:
            if timer.due == due:
                timer.due += timer.period
                timer.callback(timer)
    World.now = end
    if World.bite_at is not None and end >= World.bite_at:
        raise Reset("watchdog")


class Time:
    ticks_add, ticks_us, sleep_ms = real_time.ticks_add, real_time.ticks_us, advance

    def ticks_ms():
        return World.now - 5000 & _TICKS  # so every test crosses the wrap

    def ticks_diff(later, earlier):
        return (later - earlier + (1 << 29) & _TICKS) - (1 << 29)


class Stranger:
    """A BME680, which has the same addresses."""

    def read(register, buffer):
        buffer[0] = 0x61


class Machine:
    PWRON_RESET, WDT_RESET, DEEPSLEEP_RESET = (0, 1, 5) if ESP8266 else (1, 3, 4)

    def freq(hz=None):
        if hz and hz > 160_000_000 and ESP8266:
            raise ValueError
        World.hz = hz or World.hz
        return World.hz

    def idle():
        if World.real_clock:
            return real_time.sleep_us(200)
        ms = min(timer.due for timer in World.timers) - World.now
        World.halted += ms
        return advance(ms)

    def reset_cause():
        return World.cause

    def reset():
        raise Reset("reset")

    def deepsleep(ms):
        raise Reset((ms * 1000 & 0xFFFFFFFF) // 1000 if ESP8266 else ms)

    class WDT:
        def __init__(self, timeout=5000):
            if ESP8266 and timeout != 5000:
                raise ValueError
            World.timeout = 1600 if ESP8266 else timeout
            self.feed()

        def feed(self):
            World.bite_at = World.now + World.timeout

    class Timer:
        PERIODIC = 1

        def __init__(self, number):
            pass

        def init(self, mode, period, callback):
            self.period, self.callback, self.due = period, callback, World.now + period
            self.deinit()
            World.timers += (self,)

        def deinit(self):
            World.timers = tuple(timer for timer in World.timers if timer is not self)

    class RTC:
        def memory(self, content=None):
            World.rtc = World.rtc if content is None else content
            return World.rtc

    class Pin:
        IN, OUT = 0, 1

        def __init__(self, number, mode=None, value=None):
            if number > 39:
                raise ValueError("invalid pin")
            self.number = number

        def value(self, level):
            World.sent = None if level else (self.number, bytearray())

    class SoftI2C:
        def __init__(self, scl, sda, freq):
            self.wiring = sda.number, scl.number

        def _sensor(self, address):
            if address == World.stranger:
                return Stranger
            if (address, self.wiring) != (World.address, World.wiring):
                raise OSError(19)
            return World.sensor

        def readfrom_mem_into(self, address, register, buffer):
            self._sensor(address).read(register, buffer)

        def writeto_mem(self, address, register, data):
            self._sensor(address).write(register, data[0])

    class SoftSPI:
        def __init__(self, baudrate, polarity, phase, sck, mosi, miso):
            assert polarity == phase
            self.wiring = sck.number, mosi.number, miso.number

        def write(self, data):
            select, sent = World.sent
            if self.wiring + (select,) == World.wiring:  # noqa: RUF005
                sent.extend(data)
            if len(sent) == 2:
                assert sent[0] < 0x80
                World.sensor.write(sent[0] | 0x80, sent[1])

        def readinto(self, buffer):
            if sent := World.sent[1]:
                World.sensor.read(sent[0], buffer)


IDLE, CONNECTING, WRONG_PASSWORD, NO_AP_FOUND, GOT_IP = (
    (0, 1, 2, 3, 5) if ESP8266 else (1000, 1001, 202, 201, 1010)
)


class Interface:
    """`router(began)` gives the steps of the attempt that began then: (after ms, status)."""

    def __init__(self, on):
        self.on, self.credentials = on, ("", "")
        self.began, self.attempts = None, []
        self.down = (0, 0)  # from, until
        self.router = lambda began: ((0, GOT_IP),)

    def active(self, on=None):
        if on is not None:
            self.on, self.began = on, None
            World.flash_writes += ESP8266
        return self.on

    def ifconfig(self, addresses):
        self.addresses = addresses

    def ipconfig(self, dhcp4):
        self.addresses = None

    def scan(self):
        """network_wlan_scan: name, address, channel, signal, security, and whether it is hidden."""
        advance(2000)
        return [(b"home", b"far-ap", 1, -80, 3, 0), (b"home", b"nearap", 6, -50, 3, 0)]

    def config(self, name=None, pm=None):
        if name:
            return self.credentials[0] if name == "ssid" else World.power_mode
        World.flash_writes += ESP8266
        World.power_mode = pm
        self._set_config()  # network_wlan_config ends with this, whatever it was given
        return None

    def _set_config(self):
        """ESP-IDF's esp_wifi.h: esp_wifi_set_config gives ESP_ERR_WIFI_STATE during an attempt."""
        if not ESP8266 and self.began is not None and not self.isconnected():
            raise OSError("Wifi Internal State Error")

    def connect(self, *credentials, bssid=None):
        self.bssid = bssid
        self._set_config()
        if not self.on or (not ESP8266 and self.began is not None):
            raise OSError("Wifi Internal Error")
        if credentials:
            self.credentials = credentials
            World.flash_writes += ESP8266
        self.began = World.now
        self.attempts.append(World.now)
        self.steps = self.router(World.now)

    def disconnect(self):
        self.began = None

    def status(self, name=None):
        if name == "rssi":
            if not (ESP8266 or self.isconnected()):
                raise OSError("Wifi Not Connected")
            return -61 if self.isconnected() else 31
        if self.began is None:
            return IDLE
        if self.began < self.down[1] and World.now >= self.down[0]:
            return NO_AP_FOUND
        if self.credentials != ("home", "right"):
            # The ESP8266 goes on trying, and says only that (ESP8266_NONOS_SDK, report 218).
            return CONNECTING if ESP8266 or World.now <= self.began + 3000 else WRONG_PASSWORD
        status = CONNECTING
        for after, step in self.steps:
            if World.now >= self.began + after:
                status = step
        return status

    def isconnected(self):
        return self.status() == GOT_IP


station, access_point = Interface(False), Interface(ESP8266)


class Network:
    STA_IF, AP_IF = 0, 1
    STAT_IDLE, STAT_WRONG_PASSWORD, STAT_NO_AP_FOUND = IDLE, WRONG_PASSWORD, NO_AP_FOUND

    class WLAN:
        PM_NONE, PM_PERFORMANCE = "awake", "modem"

        def __new__(cls, number):
            return access_point if number else station


class Esp:
    SLEEP_NONE, SLEEP_MODEM = "awake", "modem"

    def sleep_type(mode):
        World.power_mode = mode

    def deepsleep(us, option):
        """esp_deepsleep, in ports/esp8266/modesp.c, reads a signed word into an unsigned one."""
        if not -(1 << 31) <= us < 1 << 31:
            raise OverflowError
        raise Reset(((us & 0xFFFFFFFF) // 1000, option))


def install(real_clock=False):
    sys.modules.update({"machine": Machine, "network": Network, "esp": Esp})
    World.real_clock = real_clock
    if not real_clock:
        Time.ticks_add = lambda ticks, ms: ticks + ms & _TICKS
        sys.modules["time"] = Time


def boot(soft=False, **changes):
    """A reset, which keeps only what a chip keeps. A soft one leaves the Wi-Fi driver running."""
    from sealnode.boards import esp

    if not ESP8266:
        esp.chip_name = lambda: "esp32"
    if not (soft or ESP8266):
        station.on, station.credentials = False, ("", "")
    station.began, World.timers, World.bite_at = station.began if soft else None, (), None
    settings = {"wifi_ssid": "home", "wifi_password": "right", "wifi_power_saving": True}
    settings.update({"cpu_mhz": None, "bus": None, "pins": {}, "seed": b"seed"})
    settings.update(changes)
    if "battery" in settings:
        from sealnode.boards.battery import BatteryBoard

        return BatteryBoard(settings)
    return esp.EspBoard(settings)


def run(board, ms, until=lambda: False):
    end = World.now + ms
    while World.now < end and not until():
        before = World.now
        board.service()
        assert World.now == before, "service() waited"
        advance(250)


def fault(call, *arguments):
    try:
        call(*arguments)
    except (OSError, ValueError, Reset) as error:
        return error.args[0]
    return None
