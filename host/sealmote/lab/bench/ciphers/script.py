"""Scripts for harness/driver.c, and their replies."""

from collections.abc import Callable, Sequence
from enum import IntEnum
from pathlib import Path
from tempfile import TemporaryDirectory

from ....support.errors import UserError
from .. import simulators
from ..targets import Target

SCRIPT_BYTES = 4096  # as in harness.h
_PLACEHOLDER = b"The script goes here.".ljust(SCRIPT_BYTES, b"\0")  # as in buffers.c

# These three follow driver.c's order.
_Command = IntEnum(
    "_Command",
    "END CASE LOAD FILL RUN SHOW CHECKSUM VERDICT STACK SPOIL_TAG REPAINT KNOWN_LOOP",
    start=0,
)
Buffer = IntEnum("Buffer", "KEY NONCE AD DATA TAG", start=0)
Step = IntEnum(
    "Step", "INIT ENCRYPT DECRYPT INVERT CBC_ENCRYPT CBC_DECRYPT CTR UPDATE FINAL", start=0
)


class Reply:
    """What a command printed, once its script has run."""

    text = "-"

    @property
    def number(self) -> int:
        return int(self.text, 16)

    @property
    def content(self) -> bytes:
        return bytes.fromhex(self.text)[1:]  # after its length


class Case:
    """The commands that work on one set of buffers, and on one painted stack."""

    def __init__(self, data_bytes: int, ad_bytes: int = 0) -> None:
        self.script = b""
        self.replies: list[Reply] = []
        self._requirements: list[tuple[Callable[[], bool], str]] = []
        self.data_bytes, self.ad_bytes = data_bytes, ad_bytes
        # The bytes of the algorithm's state, nonce and tag together.
        self.own_bytes = self._ask(_Command.CASE)
        self.script += data_bytes.to_bytes(4) + ad_bytes.to_bytes(4)

    @property
    def fitted(self) -> bool:
        return all(reply.text != "-" for reply in self.replies)

    def require(self, holds: Callable[[], bool], fault: str) -> None:
        """Of the replies, once they are there."""
        self._requirements.append((holds, fault))

    def verify(self) -> None:
        for holds, fault in self._requirements:
            if not holds():
                raise UserError(fault)

    def forget(self) -> None:
        for reply in self.replies:
            reply.text = "-"

    def _ask(self, command: int, argument: int = 0) -> Reply:
        self.script += bytes([command, argument])
        self.replies.append(Reply())
        return self.replies[-1]

    def load(self, buffer: Buffer, content: bytes) -> None:
        """Also sets the buffer's length."""
        self.script += bytes([_Command.LOAD, buffer, len(content)]) + content

    def fill(self, buffer: Buffer, seed: int) -> None:
        self.script += bytes([_Command.FILL, buffer, seed % 256])

    def spoil_tag(self) -> None:
        self.script += bytes([_Command.SPOIL_TAG, 0])

    def repaint_stack(self) -> None:
        self.script += bytes([_Command.REPAINT, 0])

    def run(self, step: Step) -> Reply:
        """Replies with the step's ticks."""
        return self._ask(_Command.RUN, step)

    def known_loop(self) -> Reply:
        return self._ask(_Command.KNOWN_LOOP)

    def show(self, buffer: Buffer) -> Reply:
        return self._ask(_Command.SHOW, buffer)

    def checksum(self) -> Reply:
        """Of the data."""
        return self._ask(_Command.CHECKSUM)

    def require_verdict(self, accepted: bool, fault: str) -> None:
        verdict = self.verdict()
        self.require(lambda: verdict.number == accepted, fault)

    def verdict(self) -> Reply:
        """Whether the last tag was right, or whether the last schedule needed inverting."""
        return self._ask(_Command.VERDICT)

    def stack(self) -> Reply:
        """The most bytes that a step of this case has used."""
        return self._ask(_Command.STACK)


def run_cases(target: Target, program: Path, cases: Sequence[Case]) -> None:
    """Fills in their replies. A chip has no input, so the script is written into its program."""
    script = b"".join(case.script for case in cases) + b"\0"
    if target.simulator == "none":
        output = simulators.run(target, program, script)
    elif len(script) > SCRIPT_BYTES:
        raise UserError("so many runs do not fit in one script; ask for fewer")
    else:
        with TemporaryDirectory() as folder:
            scripted, padded = Path(folder, program.name), script.ljust(SCRIPT_BYTES, b"\0")
            scripted.write_bytes(program.read_bytes().replace(_PLACEHOLDER, padded))
            output = simulators.run(target, scripted)
    replies = [reply for case in cases for reply in case.replies]
    texts = output.rstrip("\n").rpartition("\n")[2].split()  # after any greeting of a simulator
    if not output.endswith("\n") or len(texts) != len(replies):
        raise UserError(f"it stopped after {len(texts)} of {len(replies)} replies")
    for reply, text in zip(replies, texts, strict=True):
        reply.text = text
