"""A board on USB, and the meter that its power may pass through."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from functools import partial

from mpremote.transport import TransportError
from mpremote.transport_serial import SerialTransport

from ...nodes.flash.ports import find_port
from ...nodes.flash.remote import Remote, script
from ...support.errors import UserError
from ..experiment.plan import same_port
from ..power import operation
from ..power.meter import Meter, MeterError
from ..power.meters import choice
from .common import Progress, Row, Wiring

_REMEDIES = {
    "sealcrypto": "run `sealmote flash`",
    "lwcrypto": "add it with `LWCRYPTO=1 sealmote flash NODE`,"
    " or measure the node's own ciphers with --algorithm 'sealcrypto-*'",
}
_ENERGY_STAGE = "energy, 25 s or more each:"
_LONGEST_CALL_S = 60


class Board:
    """Refuses firmware that lacks one of `libraries`. An emulated board has no `cpu_mhz`."""

    def __init__(
        self, remote: Remote, libraries: Iterable[str], meter: Callable[[], Meter] | None = None
    ) -> None:
        self.remote, self._open_meter = remote, meter
        wanted = sorted(libraries, reverse=True)
        self.cpu_mhz, lacking = remote.call("bench_board", "describe", wanted)
        if lacking:
            raise UserError(f"the board's firmware lacks {lacking[0]}; {_REMEDIES[lacking[0]]}")

    def add_energy(
        self, jobs: str, calls: Sequence[tuple[Row, tuple[object, ...]]], progress: Progress
    ) -> None:
        """Adds to each row the energy of its call, if there is a meter.

        `jobs` names the script whose `choose` turns a call into a function and its arguments.
        """
        if not self._open_meter:
            return
        with closing(self._open_meter()) as meter, _raw_prompt(self.remote) as prompt:
            _run(prompt, script(jobs) + script("bench_board"))
            idle, busy = (partial(_spell, prompt, c) for c in ("idle(%d)", "busy(*job, ms=%d)"))
            for done, (row, call) in enumerate(calls):
                progress(_ENERGY_STAGE, done, len(calls), row["job"])
                _run(prompt, f"job = choose{call!r}")
                row.update(
                    meter=meter.model.title, **operation.measure(meter, idle, busy)._asdict()
                )
        progress(_ENERGY_STAGE, len(calls), len(calls), "")


@contextmanager
def attached(wiring: Wiring, libraries: Iterable[str]) -> Iterator[Board]:
    """A node on the board is stopped for the while, but not if the meter is refused."""
    remote, meter = Remote(find_port(wiring.port)), None
    if wiring.meter_port and same_port(remote.port, wiring.meter_port):
        raise UserError("--meter-port is the board's port; give the meter's own")
    if wiring.meter or wiring.meter_port:
        meter = partial(_open_meter, wiring)
        meter().close()  # unread, it would overflow during the timing
    try:
        yield Board(remote, libraries, meter)
    finally:
        remote.resume()


def _open_meter(wiring: Wiring) -> Meter:
    try:
        return choice.opener(wiring.meter, wiring.meter_port, None)()
    except (MeterError, UserError) as error:
        raise UserError(str(error).replace("--port", "--meter-port")) from None


@contextmanager
def _raw_prompt(remote: Remote) -> Iterator[SerialTransport]:
    """One connection throughout: starting mpremote for each spell would blur when it began."""
    remote.interrupt()
    try:
        with closing(SerialTransport(remote.port)) as prompt:
            prompt.enter_raw_repl()
            yield prompt
    except (TransportError, OSError):
        raise UserError(f"the link on {remote.port} broke; try another cable") from None


def _run(prompt: SerialTransport, code: str, seconds: float = 0) -> bytes:
    printed, raised = prompt.exec_raw(code, timeout=seconds + _LONGEST_CALL_S)
    if raised:
        cause = raised.decode(errors="replace").strip().rpartition("\n")[2]
        raise UserError(f"the board raised {cause}; flash its firmware again")
    return bytes(printed)


def _spell(prompt: SerialTransport, call: str, seconds: float) -> operation.Phase:
    printed = _run(prompt, call % round(seconds * 1000), seconds)
    try:
        microseconds, count = map(int, printed.split())
    except ValueError:
        raise UserError("the board's answer was garbled; try another cable") from None
    return operation.Phase(microseconds / 1e6, count)
