"""The node's loop: sample, send, wait, and come back after any fault of the network."""

import errno
import json
import struct
import sys

import sealcrypto
from sealnode import VERSION, const
from sealnode.counters import Counters
from sealnode.protocol import records
from sealnode.protocol.backlog import Backlog
from sealnode.protocol.frames import HELLO, Rejected
from sealnode.protocol.sender import Sender
from sealnode.sampler import Sampler

if False:
    from collections.abc import Callable

    from sealnode.app import App
    from sealnode.boards import Board
    from sealnode.chores import Chore
    from sealnode.links import Link
    from sealnode.settings_types import Settings

_SLICE_MS = const(500)  # the longest wait between calls to the board's `service`
_FIRST_BACKOFF_MS = const(250)
_HEALTH_MS = const(60_000)
_SILENT_HELLOS = const(3)  # the third goes 6 s after the first
_TELLING_DROPS = const(3)  # of a working connection, each within a minute of the last


def make_link(settings: "Settings", board: "Board", tick: "Callable[[], object]") -> "Link":
    if settings["transport"] == "http":
        from sealnode.links.http import HttpLink

        return HttpLink(settings, board, tick)
    if sys.implementation.name == "cpython":
        from sealnode.links.paho import PahoLink

        return PahoLink(settings, tick)
    from sealnode.links.mqtt import MqttLink

    return MqttLink(settings, board, tick)


class Node:
    """One boot. `started` says why it began, and `resumed` is for the counters."""

    _longest_backoff_ms = 16_000
    chores: "tuple[Chore, ...]" = ()

    def __init__(
        self,
        settings: "Settings",
        board: "Board",
        started: str = "",
        resumed: "tuple[int, int, int] | None" = None,
        app: "App | None" = None,
    ) -> None:
        self._settings = settings
        self._board = board
        # First, while the heap is in one piece
        self._backlog = backlog = app._begin() if app else Backlog(settings["backlog"])
        self._counters = counters = Counters(board, settings["generation"], resumed)
        if app:
            self.sampler, self._sender, board = app._parts(backlog, counters)
        else:
            self.sampler = Sampler(settings, board, backlog)
            self._sender = Sender(settings, backlog, counters, board)
        self._link = make_link(settings, board, self._tick)
        self._described = ""
        self._sender.describe = self._describe
        self._health_at = self._retry_at = 0
        self._backoff_ms = _FIRST_BACKOFF_MS
        self._fault = ""
        self.rejected = self._hellos = self._drops = self._dropped_ms = 0
        if started:
            self._sender.notify(records.pack(records.STARTED, started.encode()[:120]))
        if not settings["deep_sleep"]:  # a sleeper first restores its backlog
            self._find_chores()

    def run(self) -> None:
        """Runs until the sampler has finished, which on a board is never."""
        try:
            while not self.sampler.finished:
                self.step()
            give_up_at = self._board.now_ms() + self._settings["drain_ms"]
            self._drain(give_up_at)
            self._report_health()  # with it travel the last reading's timings
            self._drain(give_up_at)
        finally:
            self._board.timing_reply = False
            self._link.close()

    def summary(self) -> "dict[str, int]":
        backlog = self._backlog
        return {
            "boot": self._counters.boot,
            "taken": backlog.first + backlog.held,
            "dropped": backlog.dropped,
            "held": backlog.held,
            "rejected": self.rejected,
        }

    def step(self) -> None:
        """Sends what is due, then waits a little for a reply."""
        self._exchange()
        sender = self._sender
        answer, sender.answer = sender.answer, None
        if answer or self.chores:
            from sealnode.chores import attend

            attend(self, answer)

    def _find_chores(self) -> None:
        settings = self._settings
        if settings.get("trial") or settings.get("went_back") or "ways" in settings:
            from sealnode.chores import find

            find(self)

    def _exchange(self) -> None:
        board, sender, link = self._board, self._sender, self._link
        board.service()
        clock, sampler = board.now_ms, self.sampler
        wait_ms = sampler.poll(clock())
        if wait_ms > _SLICE_MS:
            wait_ms = _SLICE_MS
        now_ms = clock()
        if sampler.sensor != self._described:
            self._describe()
        if now_ms >= self._health_at:
            self._report_health()
        if now_ms < self._retry_at:
            board.sleep_ms(min(wait_ms, self._retry_at - now_ms))
            return
        try:
            send_in_ms = sender.wait_ms(now_ms)
            board.timing_reply = send_in_ms is not None and not self._fault
            if send_in_ms == 0:
                if link.open():  # before sealing, so that connecting is not timed as transport
                    if records.HEALTH in sender.notices:  # it may date from before Wi-Fi joined
                        self._report_health()
                    now_ms = clock()
                frame = sender.poll(now_ms)
                if frame:
                    link.send(frame)
                    if frame[0] == HELLO:
                        self._count_hello()
            elif send_in_ms:
                wait_ms = min(wait_ms, send_in_ms)
            reply = link.receive(wait_ms)
            if reply is not None:
                sender.receive(reply, clock())
                self._backoff_ms, self._hellos = _FIRST_BACKOFF_MS, 0
                if self._fault:
                    self._fault = ""
                    print("link: working again")
        except Rejected:
            self.rejected += 1
        except OSError as error:
            if error.args[:1] != (errno.EINPROGRESS,):  # which an app's link says while it dials
                self._back_off(str(error))

    def _drain(self, give_up_at: int) -> None:
        while (now_ms := self._board.now_ms()) < give_up_at:
            if self._sender.wait_ms(now_ms) is None:
                return
            self.step()

    def _tick(self) -> None:
        self._board.service()
        self.sampler.poll(self._board.now_ms())

    def _count_hello(self) -> None:
        self._hellos += 1
        if self._hellos == _SILENT_HELLOS:
            from sealnode.links.refusals import silence

            self._complain(silence(self._settings))

    def _complain(self, fault: str) -> None:
        if fault != self._fault:
            self._fault = fault
            print("link: %s: %s" % (self._link.server, fault))

    def _back_off(self, fault: str) -> None:
        self._link.close()
        now_ms = self._board.now_ms()
        if not self._fault:  # it was working
            self._drops = self._drops + 1 if now_ms - self._dropped_ms < _HEALTH_MS else 1
            self._dropped_ms = now_ms
        if self._drops >= _TELLING_DROPS and self._settings["transport"] == "mqtt":
            from sealnode.links.refusals import eviction

            fault += eviction(self._settings)
        self._complain(fault)
        # Between half and all of the backoff, so that nodes which failed together spread out.
        pause_ms = self._backoff_ms * (256 + self._board.random(1)[0]) >> 9
        self._retry_at = now_ms + pause_ms
        self._backoff_ms = min(2 * self._backoff_ms, self._longest_backoff_ms)

    def _describe(self) -> None:
        about = self._board.about()
        about["runtime"] = self._board.runtime
        about["firmware"] = VERSION
        about["backend"] = sealcrypto.BACKEND
        about["sensor"] = self._described = self.sampler.sensor
        text = json.dumps(about, separators=(",", ":"))
        server = ',"server":"%s"}' % self._link.server
        if len(text) + len(server) <= 256:  # a long host name may not fit in a record
            text = text[:-1] + server
        record = records.pack(records.ABOUT, text.encode())
        if mark := self._settings.get("mark"):
            record += records.pack(
                records.INSTALLED, bytes((bool(self._settings.get("trial")),)) + mark
            )
        self._sender.notify(record)

    def _report_health(self) -> None:
        board, backlog = self._board, self._backlog
        heap, signal = board.free_heap(), board.signal_dbm()
        health = struct.pack(
            records.HEALTH_FIELDS,
            backlog.first + backlog.held,
            backlog.dropped,
            backlog.held,
            0xFFFFFFFF if heap is None else heap,
            -128 if signal is None else signal,
        )
        if (system := board.free_system()) is not None:
            health += struct.pack(">I", system)
        self._sender.notify(records.pack(records.HEALTH, health))
        self._health_at = board.now_ms() + max(_HEALTH_MS, self.sampler.interval_ms)
