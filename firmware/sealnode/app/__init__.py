"""What a maker's code is given as `node`. docs/home/apps.md describes it."""

import json

from sealnode import Stop, const, start
from sealnode.app.dialler import Dialler
from sealnode.app.faults import Faults
from sealnode.app.readings import AppBacklog, AppSampler
from sealnode.app.sender import AppSender
from sealnode.protocol import values

if False:
    from collections.abc import Callable
    from typing import Any

    from sealnode.boards import Board
    from sealnode.counters import Counters
    from sealnode.node import Node
    from sealnode.protocol.backlog import Backlog
    from sealnode.protocol.sender import Sender
    from sealnode.protocol.values import Declaration
    from sealnode.sampler import Sampler
    from sealnode.settings_types import Settings

    Read = Callable[[], Any]

_CONTACT_MS = const(20)  # between two looks at the binary sensors
_MOST_UNFILED = const(8)
_FUNCTION = const(8)
_AT = const(9)
_INITIAL = const(10)


class App:
    """Only the methods without an underscore are for apps. The rest are for this package."""

    _is_guarded = True

    def __init__(self, settings: "Settings", board: "Board") -> None:
        self._settings, self._board = settings, board
        self._faults = Faults(settings, board)
        # Each is followed by its function, its place in a row and its initial state.
        self._declared: list[Declaration] = []
        self._row = bytearray()  # the last state of each contact and control
        # Readings wait here for the loop, since an interrupt's handler may take one at any moment.
        self._unfiled: list[bytes] = []
        self._longest_wait_ms = 1000
        self._is_reading = self._is_started = False
        self._sampler: AppSampler | None = None
        self._stepped: Node | None = None

    def sensor(
        self,
        name: str,
        read: "Read",
        unit: "str | None" = None,
        decimals: "int | None" = None,
        device_class: "str | None" = None,
    ) -> None:
        self._declare(("sensor", name, unit, decimals, device_class, None, None, None), read)

    def binary_sensor(self, name: str, read: "Read", device_class: "str | None" = None) -> None:
        self._declare(("binary_sensor", name, None, None, device_class, None, None, None), read)
        self._longest_wait_ms = _CONTACT_MS

    def switch(
        self,
        name: str,
        set: "Callable[[bool], object]",
        initial: "bool | None" = None,
        device_class: "str | None" = None,
    ) -> None:
        self._declare(("switch", name, None, None, device_class, None, None, None), set, initial)

    def number(
        self,
        name: str,
        set: "Callable[[Any], object]",
        low: float = 0,
        high: float = 100,
        step: float = 1,
        unit: "str | None" = None,
        initial: "float | None" = None,
        device_class: "str | None" = None,
    ) -> None:
        self._declare(("number", name, unit, None, device_class, low, high, step), set, initial)

    def button(self, name: str, press: "Read", device_class: "str | None" = None) -> None:
        self._declare(("button", name, None, None, device_class, None, None, None), press)

    def report(self) -> None:
        """Takes a reading now. Before the node has started, its first reading stands for this."""
        if self._sampler and not self._is_reading:
            self._look_at_contacts()
            self._take()

    def run(self) -> None:
        """Never returns. At the limit of a `node run`, it raises SystemExit."""
        try:
            if self._stepped:  # it goes on with the readings that it holds
                self._longest_wait_ms = _CONTACT_MS
                self._stepped.run()
                self._end(self._stepped.summary())
            self._end(start.supervise(self._settings, self._board, self))
        finally:
            self._board.release()

    def step(self) -> None:
        """Does what is due, and waits for no reply. Call it every 20 to 500 ms."""
        if not (node := self._stepped):
            if self._settings["deep_sleep"]:
                raise Stop("a node with deep_sleep cannot step; call run()")
            from sealnode.node import Node

            self._longest_wait_ms = 0
            started, _ = start.why_started(self._settings, self._board)
            node = self._stepped = Node(self._settings, self._board, started, None, self)
        # The watchdog would outlive a program that is interrupted. Only a trial needs it.
        if self._is_guarded and not self._settings.get("trial"):
            self._is_guarded = False
            self._board.release()
        if node.sampler.finished:
            self.run()
        node.step()

    def _end(self, summary: "dict[str, int]") -> None:
        print(json.dumps(summary))
        raise SystemExit

    def _declare(self, declaration: "Declaration", function: "Any", initial: "Any" = None) -> None:
        kind, name = declaration[:2]
        cause = values.objection(declaration, self._declared)
        if self._is_started:
            cause = "declare every value before the node starts"
        elif not callable(function):
            cause = "give a function, as in pin.value, without calling it"
        if cause:
            self._faults.refuse(name, cause)
            return
        self._declared.append(declaration + (function, len(self._row), initial))
        self._row += values.encode(kind, None)

    def _begin(self) -> "Backlog":
        self._is_started, self._sampler = True, None
        if self._settings["lab"]:
            raise Stop("a lab node runs no app")
        return AppBacklog(self)

    def _parts(self, backlog: "Any", counters: "Counters") -> "tuple[Sampler, Sender, Any]":
        """With the board as the link should see it."""
        sampler = AppSampler(self, backlog)
        return sampler, AppSender(self, backlog, counters), Dialler(self)

    def _declarations(self) -> bytes:
        return json.dumps([each[:8] for each in self._declared], separators=(",", ":")).encode()

    def _set_controls(self) -> None:
        """At a start, to what they were before a deep sleep, or else to their `initial`."""
        for control in self._declared:
            if control[0] in ("switch", "number"):
                kept = values.decode(control[0], bytes(self._row), control[_AT])
                if (value := control[_INITIAL] if kept is None else kept) is not None:
                    self._set(control, value)

    def _set(self, control: "Declaration", value: "Any") -> bool:
        """Returns whether the app's function ended well. If not, the state is unknown."""
        kind, at, write = control[0], control[_AT], control[_FUNCTION]

        def carry_out() -> bytes:
            state = values.encode(kind, value)
            write(*(() if kind == "button" else (bool(value) if kind == "switch" else value,)))
            return state

        state = self._faults.call(control[1], carry_out)
        self._row[at : at + values.width(kind)] = state or values.encode(kind, None)
        return state is not None

    def _read(self, sensor: "Declaration") -> bytes:
        kind, name, _, decimals = sensor[:4]

        def encoded() -> bytes:
            if (value := sensor[_FUNCTION]()) is None:
                raise ValueError("its function returned None")
            return values.encode(kind, value, decimals)

        self._is_reading = True
        try:
            return self._faults.call(name, encoded) or values.encode(kind, None)
        finally:
            self._is_reading = False

    def _look_at_contacts(self) -> bool:
        """Returns whether any has changed."""
        changed = False
        for contact in self._declared:
            if contact[0] == "binary_sensor":
                at, state = contact[_AT], self._read(contact)[0]
                changed |= state != self._row[at]
                self._row[at] = state
        return changed

    def _read_row(self) -> bytes:
        """Contacts stand as they were last seen, so that a short pulse is not read away."""
        row = bytearray(self._row)
        for sensor in self._declared:
            if sensor[0] == "sensor":
                at, number = sensor[_AT], self._read(sensor)
                row[at : at + len(number)] = number
        return bytes(row)

    def _take(self) -> None:
        if len(self._unfiled) == _MOST_UNFILED:
            self._faults.note("report()", "it was called 9 times before the node could step")
        else:
            self._unfiled.append(self._read_row())
