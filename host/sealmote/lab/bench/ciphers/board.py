"""Times algorithms on a board over USB, through their MicroPython bindings."""

from collections.abc import Iterator

from ....support.errors import UserError
from ..board import Board, attached
from ..common import Progress, Row, Wiring
from .catalogue import Algorithm, algorithms
from .known_answers import known_answer
from .plan import NOTHING, Plan
from .rows import Measurement, row_of
from .workloads import WORKLOADS, Workload, ad_sizes

_RUNNABLE = ("seal", "panahi", "pereira")
_SCRIPT, _PATIENCE_S = "bench_ciphers", 600


def _recipe(algorithm: Algorithm) -> tuple[object, ...]:
    known = known_answer(algorithm.name)
    names = algorithm.library, algorithm.kind, algorithm.family
    return *names, known.key, known.nonce, len(known.tag)


def _expected(algorithm: Algorithm) -> dict[str, str]:
    known = known_answer(algorithm.name)
    if algorithm.kind == "digest":
        return {"digest": known.tag.hex()}
    back = {} if algorithm.kind == "stream" else {"decrypt": known.plaintext.hex()}
    return {"encrypt": (known.ciphertext + known.tag).hex(), **back}


def _time(board: Board, plan: Plan, workload: Workload, each: Algorithm) -> Iterator[Measurement]:
    known, recipe = known_answer(each.name), _recipe(each)
    cases = [(n, ad) for n in plan.payloads_of(workload) for ad in ad_sizes(workload, each, n)]
    runs = plan.runs or WORKLOADS[workload].timed_runs
    sizes = [(each.whole_blocks(size), ad) for size, ad in cases]
    arguments = recipe, (known.plaintext, known.ad, _expected(each)), sizes, runs
    results = board.remote.call(_SCRIPT, "time_cipher", *arguments, patience_s=_PATIENCE_S)
    if results is None:
        raise UserError(f"the board got {each.name} wrong; flash its firmware again")
    mode = "ecb" if each.kind == "block" else ""
    for case, phases in zip(cases, results, strict=True):
        absent = "" if phases else "does not fit in the board's heap"
        for phase, samples in phases or [(next(iter(_expected(each))), ())]:
            labels = phase, "", *case, mode
            yield Measurement("board", workload, each, *labels, tuple(samples), absent=absent)


def timed_rows(board: Board, plan: Plan, progress: Progress) -> list[Row]:
    caption = "An emulated board: these are this computer's times, and say nothing of a chip's."
    if board.cpu_mhz:
        caption = f"Time on a board at {board.cpu_mhz} MHz, with the cost of a Python call."
    rows = []
    for workload in plan.workloads:
        chosen = plan.algorithms_of(workload)
        for done, each in enumerate(chosen, 1):
            found = _time(board, plan, workload, each)
            rows += [row_of(measurement, "nanoseconds", caption) for measurement in found]
            progress(f"{workload} on the board:", done, len(chosen), each.name)
    return rows


def _call_of(row: Row) -> tuple[object, ...]:
    each = algorithms()[row["algorithm"]]
    return _recipe(each), row["phase"], each.whole_blocks(row["payload_bytes"]), row["ad_bytes"]


def measure(wiring: Wiring, plan: Plan, progress: Progress) -> list[Row]:
    """A meter measures each message that is sent. The other rows get its columns, empty."""
    if refused := [each for each in plan.workloads if each not in _RUNNABLE]:
        raise UserError(f"a board cannot run {refused[0]}; choose among {', '.join(_RUNNABLE)}")
    libraries = {each.library for work in plan.workloads for each in plan.algorithms_of(work)}
    if not libraries:
        raise UserError(NOTHING)
    with attached(wiring, libraries) as board:
        rows = timed_rows(board, plan, progress)
        sent = [row for row in rows if row["phase"] in ("encrypt", "digest") and not row["absent"]]
        board.add_energy(_SCRIPT, [(row, _call_of(row)) for row in sent], progress)
    return [dict.fromkeys((sent or rows)[0]) | row for row in rows]
