"""The ways in which a frame reaches the observer. A node imports only the one that it uses."""

if False:
    from typing import Protocol

    from sealnode.protocol.frames import Buffer

    class Link(Protocol):
        """Any fault is an OSError, after which the caller closes the link."""

        server: str  # host:port

        def aim(self) -> None:
            """Takes the server from the settings again. The link is closed."""

        def open(self) -> bool:
            """Connects, unless it is connected. Returns whether it had to."""

        def send(self, frame: Buffer) -> None: ...

        def receive(self, wait_ms: int) -> "bytes | None":
            """Waits up to `wait_ms` for a frame to begin. It may return early with none."""

        def close(self) -> None: ...
