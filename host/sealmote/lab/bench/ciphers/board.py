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
_PATIENCE_S = 600
# `_phases` gives each phase's function and arguments. Their results are the known answer's.
_CHOOSE = """\
def _phases(library, kind, name, key, nonce, tag_bytes, data, ad):
    module = __import__(library)
    if library == "sealcrypto" and kind == "stream":
        call = module.chacha20 if name == "chacha20" else module.aes_ctr
        return [("encrypt", call, (key, nonce, data))]
    if kind == "digest":
        return [("digest", module.digest, (name, data, key or None))]
    if kind == "stream":
        set_up = name, key, nonce
        return [("init", module.Stream, set_up), ("encrypt", module.Stream(*set_up).xor, (data,))]
    if kind == "block":
        make, set_up, inputs = module.Block, (name, key), lambda text: (text,)
    else:
        inputs = lambda text: (nonce, text, ad)
        if library == "lwcrypto":
            make, set_up = module.AEAD, (name, key, tag_bytes)
        else:
            make, set_up = module.AESGCM if name == "aes-gcm" else module.ChaCha20Poly1305, (key,)
    keyed = make(*set_up)
    return [
        ("init", make, set_up),
        ("encrypt", keyed.encrypt, inputs(data)),
        ("decrypt", keyed.decrypt, inputs(keyed.encrypt(*inputs(data)))),
    ]
def _choose(recipe, wanted, size, ad_size):
    for phase, call, arguments in _phases(*recipe + (bytes(size), bytes(ad_size))):
        if phase == wanted:
            return call, arguments
"""
_CHECK = """\
def _check(recipe, data, ad):
    import binascii
    try:
        phases = _phases(*recipe + (data, ad))
        found = [(phase, call(*inputs)) for phase, call, inputs in phases if phase != "init"]
    except ValueError:
        found = []
    return {phase: binascii.hexlify(result).decode() for phase, result in found}
"""
# A batch grows to 2 ms, which is 2,000 ticks of the clock.
_TIME = """\
def _nanoseconds(call, arguments, runs):
    import gc, time
    samples, batch = [], 1
    while len(samples) < runs:
        gc.collect()
        started = time.ticks_us()
        for _ in range(batch):
            call(*arguments)
        elapsed = time.ticks_diff(time.ticks_us(), started)
        if samples or elapsed >= 2000:
            samples.append(elapsed * 1000 // batch)
        else:
            batch *= 2
    return samples
def _time(recipe, size, ad_size, runs):
    try:
        phases = _phases(*recipe + (bytes(size), bytes(ad_size)))
        return [(phase, _nanoseconds(call, inputs, runs)) for phase, call, inputs in phases]
    except MemoryError:
        return None
"""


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
    timings = [(recipe, each.whole_blocks(size), ad, runs) for size, ad in cases]
    script = f"""\
if _check{(recipe, known.plaintext, known.ad)!r} == {_expected(each)!r}:
    answer([_time(*each) for each in {timings!r}])
else:
    answer(None)
"""
    results = board.remote.ask(_CHOOSE + _CHECK + _TIME + script, _PATIENCE_S)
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
        board.add_energy(_CHOOSE, [(row, _call_of(row)) for row in sent], progress)
    return [dict.fromkeys((sent or rows)[0]) | row for row in rows]
