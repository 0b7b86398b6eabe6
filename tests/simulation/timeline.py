"""Simulated time, and code that can wait in it."""

import heapq
import itertools
import os

from greenlet import getcurrent, greenlet

from support.past import Clocks

SECOND = 10**6


class PowerCut(BaseException):
    """Unwinds a node's code, which catches only Exception."""


class Timeline(Clocks):
    """Nothing takes any time, but waiting. Times are in microseconds."""

    def __init__(self):
        super().__init__()
        self._events, self._order = [], itertools.count()

    def after(self, delay, action, *arguments):
        heapq.heappush(self._events, (self.now + int(delay), next(self._order), action, arguments))

    def run(self, duration):
        end, events = self.now + duration, self._events
        while events and events[0][0] <= end:
            self.now, _, action, arguments = heapq.heappop(events)
            action(*arguments)
        self.now = end


class Processor:
    """Runs one board's code, which blocks as it would on a chip."""

    def __init__(self, timeline, program, folder):
        self._timeline, self._folder = timeline, os.fspath(folder)
        self._code = greenlet(program)
        self._waits = 0
        self._is_listening = False
        timeline.after(0, self._wake, 0)

    def wait(self, duration, listening=False):
        """`interrupt` ends the wait early if it is `listening`."""
        self._is_listening = listening
        self._timeline.after(max(duration, 100), self._wake, self._waits)
        getcurrent().parent.switch()

    def interrupt(self):
        if self._is_listening:
            self._wake(self._waits)

    def cut_power(self):
        self._waits, self._is_listening = -1, False
        try:  # noqa: SIM105
            self._code.throw(PowerCut)
        except PowerCut:
            pass

    def _wake(self, wait):
        if wait == self._waits:
            self._waits, self._is_listening = wait + 1, False
            os.chdir(self._folder)
            self._code.switch()
