"""All that differs from one board to the next."""

if False:
    import socket
    from typing import Any, Protocol

    from sealnode.settings_types import Settings

    class Bus(Protocol):
        def read(self, register: int, buffer: bytearray) -> None: ...
        def write(self, register: int, value: int) -> None: ...

    class Board(Protocol):
        runtime: str  # "hardware", "modelled", "emulated" or "host"
        longest_sleep_ms: int
        timing_reply: bool  # a reply is due and is being timed, so `ready` must notice it at once
        model: "Bus | None"  # a simulated sensor, which outlives a node as a real one would

        def configure(self, settings: "Settings") -> None:
            """Sets the CPU clock and Wi-Fi power saving. ValueError for a clock that it lacks."""

        def join(self, settings: "Settings") -> None:
            """Moves to the Wi-Fi network that they name, if that is another."""

        def read_rtc_memory(self) -> bytes:
            """What `write_rtc_memory` was last given, unless the power has been off."""

        def write_rtc_memory(self, content: bytes) -> None:
            """Keeps at most 492 bytes through a reset or a deep sleep."""

        def deep_sleep(self, ms: int) -> None:
            """A chip does not return from this: it starts afresh."""

        def restart(self) -> None:
            """A chip does not return from this either."""

        def reset_cause(self) -> str: ...

        def release(self) -> None:
            """The node has stopped, so the watchdog must leave the prompt alone."""

        def now_ms(self) -> int:
            """Time since start, which never wraps."""

        def ticks_us(self) -> int:
            """A stopwatch that wraps at 2^30."""

        def sleep_ms(self, ms: int) -> None: ...

        def service(self) -> None:
            """Called at least every half second: feeds the watchdog, keeps Wi-Fi joined."""

        def random(self, length: int) -> bytes: ...

        def load(self, name: str) -> bytes: ...

        def save(self, name: str, content: bytes) -> None:
            """Returns when a power cut would keep it. An earlier cut keeps the old content."""

        def dial(self, host: str, port: int) -> socket.socket:
            """A non-blocking TCP socket that has begun to connect, without Nagle's delay."""

        def ready(self, sock: socket.socket, writing: bool, ms: int) -> bool:
            """Waits up to `ms` until the socket can be used, or has failed."""

        def bus(self) -> "Bus | None":
            """The way to the sensor, or None on a board that has no such wires."""

        def about(self) -> "dict[str, Any]":
            """What a measurement depends on: the machine, its clock, Wi-Fi power saving."""

        def free_heap(self) -> "int | None":
            """Bytes free in Python's heap, as large as it is now."""

        def free_system(self) -> "int | None":
            """Bytes free outside it on an ESP32, which Wi-Fi and a growing heap compete for."""

        def signal_dbm(self) -> "int | None": ...
