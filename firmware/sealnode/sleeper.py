"""One wake of a battery node: a reading, a handshake, and back to sleep within a hard limit."""

import struct

from sealnode import const, rtc_memory
from sealnode.node import Node
from sealnode.protocol import records

if False:
    from sealnode.app import App
    from sealnode.boards import Board
    from sealnode.boards.battery import BatteryBoard
    from sealnode.settings_types import Settings

# Boot, next and reserved session; first, dropped and first unsent reading; wakes since the last
# report of health; the sensor as the observer knows it; wakes to go with the radio off; the last
# exchange's times. No key is kept.
_STATE = ">IIIIIIBBB14s"
_STATE_BYTES = const(41)
_HAS_ALARM = const(0x80)  # among those wakes: 4 more bytes say when the sleep would end by itself
_READINGS = const(40)  # 11 bytes each: with the rest, 490 of the ESP8266's 492
_SENSORS = ("", "missing", "bme280", "bmp280", "simulated", "replay", "none")
_HEALTH_WAKES = const(16)
_SHORTEST_SLEEP_MS = const(100)


class _Overdue(Exception):
    pass


class Sleeper(Node):
    _longest_backoff_ms = 250  # Wi-Fi is joining at each wake, and every moment awake costs
    _hello_us: "int | None" = None
    _has_greeted = False
    _shortcut_ms = 0  # how long a fixed address or a remembered access point has to bring an answer

    def __init__(
        self,
        settings: "Settings",
        board: "Board",
        started: str,
        state: bytes,
        app: "App | None" = None,
    ) -> None:
        """`state` is what the last wake left, if anything."""
        self._woke_ms = board.now_ms()
        settings = settings.copy()
        settings["backlog"] = min(settings["backlog"], _READINGS)
        if settings.get("trial"):  # it has only this wake
            settings["awake_limit_ms"] = settings["trial_ms"]
        if "ways" in settings:  # where RAM outlives a sleep, the last wake may have moved on
            settings.update(settings["ways"][0])  # type: ignore[typeddict-item]
        fields = struct.unpack_from(_STATE, state) if state else None
        resumed = fields[:3] if fields else None
        super().__init__(settings, board, "" if fields else started, resumed, app)
        self._wakes, self._reported_sensor, self._quiet_wakes = _HEALTH_WAKES, "", 0
        self._chip: BatteryBoard | None = board if hasattr(board, "join_in_full") else None  # type: ignore[assignment]
        if fields:
            first, dropped, self._sender.unsent, self._wakes, sensor, quiet, times = fields[3:]
            self._quiet_wakes, held, due_ms = (
                quiet & ~_HAS_ALARM,
                state[_STATE_BYTES:],
                self._woke_ms,
            )
            if quiet & _HAS_ALARM:
                if self._chip and self._chip.woke_by_pin():  # early, and with news
                    self._quiet_wakes = 0
                    due_ms += self._chip.ms_until(held[:4])
                held = held[4:]
            self._backlog.restore(first, dropped, held, due_ms)
            self._reported_sensor = _SENSORS[sensor]
            self._sender.exchange_times = times if times[0] else b""
        self._find_chores()

    def run(self) -> None:
        sender, sampler = self._sender, self.sampler
        sampler.poll(self._board.now_ms())
        if sampler.finished:  # past the end of a run, a wake only delivers what is held
            sampler.identify()
        elif self._quiet_wakes and self.summary()["taken"] != self._settings.get("count"):
            self._quiet_wakes -= 1
            return
        send_every = self._settings.get("battery", {}).get("send_every", 1)
        self._quiet_wakes = min(send_every, self._backlog.capacity) - 1
        if self._chip:
            self._chip.start_radio()
        last, sampler.finished = sampler.finished, True
        self._describe()
        if sampler.sensor == self._reported_sensor:
            del sender.notices[records.ABOUT]
        if self._wakes >= _HEALTH_WAKES or sampler.fault:
            self._report_health()
        self._health_at = self._woke_ms + self._settings["awake_limit_ms"] + 1000
        try:
            self._deliver()
        except _Overdue:
            pass
        finally:
            self._link.close()
        for chore in self.chores:
            chore.close()
        sampler.finished = last
        if records.ABOUT not in sender.notices:
            self._reported_sensor = sampler.sensor
        if records.HEALTH not in sender.notices:
            self._wakes = self._wakes % _HEALTH_WAKES + 1

    def _count_hello(self) -> None:
        """One has just gone. The wait for Wi-Fi since it was made is no part of the handshake."""
        if self._hello_us is not None:
            self._sender._began_us, self._hello_us = self._board.ticks_us() - self._hello_us, None
        self._has_greeted = True
        super()._count_hello()

    @property
    def _is_answered(self) -> bool:
        """Whether a WELCOME has come, to the last HELLO of this wake."""
        return self._has_greeted and not self._sender._handshake

    def _deliver(self) -> None:
        board, sender, limit_ms = self._board, self._sender, self._settings["awake_limit_ms"]
        # So soon after a wake the clock always says the same. Only an earlier exchange's times set
        # this key apart from one that the board made before it was restored from a backup.
        if sender.exchange_times and sender.wait_ms(board.now_ms()) is not None:
            try:
                sender._create_hello(board.now_ms())  # while Wi-Fi joins
            except OSError:  # of the counters' file, which the loop meets again and tells of
                pass
            self._hello_us = board.ticks_us() - sender._began_us
        if self._chip and self._chip.has_shortcut():
            self._shortcut_ms = limit_ms // 3
            try:
                self._drain(self._woke_ms + self._shortcut_ms)
            except _Overdue:
                self._link.close()
            self._shortcut_ms = 0
            if not self._is_answered and self._chip.join_in_full():
                self._link.close()
        self._drain(self._woke_ms + limit_ms)

    def sleep(self, prefix: bytes = b"") -> None:
        """The next wake finds `prefix` before the state."""
        board, backlog = self._board, self._backlog
        now_ms = board.now_ms()
        sleep_ms = max(self._woke_ms + self.sampler.interval_ms - now_ms, _SHORTEST_SLEEP_MS)
        sleep_ms = min(sleep_ms, board.longest_sleep_ms)
        fields = self._counters.state() + (backlog.first, backlog.dropped, self._sender.unsent)
        alarm = self._chip.plan_wake(sleep_ms, not self._quiet_wakes) if self._chip else b""
        quiet = self._quiet_wakes | (_HAS_ALARM if alarm else 0)
        sensor, times = _SENSORS.index(self._reported_sensor), self._sender.exchange_times
        state = struct.pack(_STATE, *(fields + (self._wakes, sensor, quiet, times)))
        state += alarm + backlog.saved(now_ms + sleep_ms)
        rtc_memory.leave(board, self._settings["seed"], rtc_memory.SLEEP + prefix + state)
        board.deep_sleep(sleep_ms)

    def _tick(self) -> None:
        """Every wait on the network comes through here, at least four times a second."""
        self._board.service()
        limit_ms = self._settings["awake_limit_ms"]
        if self._shortcut_ms and not self._is_answered:
            limit_ms = self._shortcut_ms
        if self._board.now_ms() - self._woke_ms >= limit_ms:
            raise _Overdue
