"""Times algorithms on a board over USB, through their MicroPython bindings."""

from collections.abc import Iterator, Sequence

from ....nodes.flash.remote import Remote
from ....support.errors import UserError
from ...power.meter import Meter
from .. import board_energy
from .catalogue import Algorithm, algorithms
from .known_answers import known_answer
from .measurement import Measurement, Workload
from .plan import NOTHING, Plan, Progress
from .rows import Row, row_of
from .workloads import PLANS, ad_sizes

_TAKES = ("seal", "panahi", "pereira")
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
        made = name, key, nonce
        return [("init", module.Stream, made), ("encrypt", module.Stream(*made).xor, (data,))]
    if kind == "block":
        make, made, given = module.Block, (name, key), lambda text: (text,)
    else:
        given = lambda text: (nonce, text, ad)
        if library == "lwcrypto":
            make, made = module.AEAD, (name, key, tag_bytes)
        else:
            make, made = module.AESGCM if name == "aes-gcm" else module.ChaCha20Poly1305, (key,)
    keyed = make(*made)
    return [
        ("init", make, made),
        ("encrypt", keyed.encrypt, given(data)),
        ("decrypt", keyed.decrypt, given(keyed.encrypt(*given(data)))),
    ]
def _choose(spec, wanted, size, ad_size):
    for phase, call, arguments in _phases(*spec + (bytes(size), bytes(ad_size))):
        if phase == wanted:
            return call, arguments
"""
_SURVEY = """\
def _has(library):
    try:
        return bool(__import__(library))
    except ImportError:
        return False
try:
    import machine
    _hertz = machine.freq()
except (ImportError, AttributeError):
    _hertz = None
answer((_hertz, [each for each in ("lwcrypto", "sealcrypto") if _has(each)]))
"""
_CHECK = """\
def _check(spec, data, ad):
    import binascii
    try:
        found = [(p, call(*given)) for p, call, given in _phases(*spec + (data, ad)) if p != "init"]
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
def _time(spec, size, ad_size, runs):
    try:
        phases = _phases(*spec + (bytes(size), bytes(ad_size)))
        return [(phase, _nanoseconds(call, given, runs)) for phase, call, given in phases]
    except MemoryError:
        return None
"""


def check(plan: Plan) -> None:
    """Before the board is stopped."""
    if refused := [each for each in plan.workloads if each not in _TAKES]:
        raise UserError(f"a board cannot run {refused[0]}; choose among {', '.join(_TAKES)}")
    if not any(_entrants(plan, workload) for workload in plan.workloads):
        raise UserError(NOTHING)


def _entrants(plan: Plan, workload: Workload) -> list[Algorithm]:
    return [each for each in plan.algorithms if each.kind in PLANS[workload].kinds]


def _spec(algorithm: Algorithm) -> tuple[object, ...]:
    known = known_answer(algorithm.name)
    names = algorithm.library, algorithm.kind, algorithm.family
    return *names, known.key, known.nonce, len(known.tag)


def _whole_blocks(algorithm: Algorithm, payload_bytes: int) -> int:
    return payload_bytes + -payload_bytes % ((algorithm.block_bits or 8) // 8)


def _expected(algorithm: Algorithm) -> dict[str, str]:
    known = known_answer(algorithm.name)
    if algorithm.kind == "digest":
        return {"digest": known.tag.hex()}
    back = {} if algorithm.kind == "stream" else {"decrypt": known.plaintext.hex()}
    return {"encrypt": (known.ciphertext + known.tag).hex(), **back}


def _caption(remote: Remote, plan: Plan) -> str:
    """Refuses firmware that lacks a library."""
    hertz, libraries = remote.ask(_SURVEY)
    wanted = {each.library for workload in plan.workloads for each in _entrants(plan, workload)}
    if "sealcrypto" in wanted and "sealcrypto" not in libraries:
        raise UserError("the board's firmware lacks sealcrypto; run `sealmote flash`")
    if "lwcrypto" in wanted and "lwcrypto" not in libraries:
        raise UserError(
            "the board's firmware lacks lwcrypto; add it with `LWCRYPTO=1 sealmote flash NODE`,"
            " or measure the node's own ciphers with --algorithm 'sealcrypto-*'"
        )
    if hertz:
        return f"Time on a board at {hertz // 1_000_000} MHz, with the cost of a Python call."
    return "An emulated board: these are this computer's times, and say nothing of a chip's."


def _time(remote: Remote, plan: Plan, workload: Workload, each: Algorithm) -> Iterator[Measurement]:
    known, spec = known_answer(each.name), _spec(each)
    cases = [
        (payload_bytes, ad_bytes)
        for payload_bytes in plan.payloads or PLANS[workload].payloads
        for ad_bytes in ad_sizes(workload, each, payload_bytes)
    ]
    runs = plan.runs or PLANS[workload].timed_runs
    timings = [(spec, _whole_blocks(each, size), ad, runs) for size, ad in cases]
    script = f"""\
if _check{(spec, known.plaintext, known.ad)!r} == {_expected(each)!r}:
    answer([_time(*each) for each in {timings!r}])
else:
    answer(None)
"""
    results = remote.ask(_CHOOSE + _CHECK + _TIME + script, _PATIENCE_S)
    if results is None:
        raise UserError(f"the board got {each.name} wrong; flash its firmware again")
    mode = "ecb" if each.kind == "block" else ""
    for case, phases in zip(cases, results, strict=True):
        absent = "" if phases else "does not fit in the board's heap"
        for phase, samples in phases or [(next(iter(_expected(each))), ())]:
            labels = phase, "", *case, mode
            yield Measurement("board", workload, each, *labels, tuple(samples), absent=absent)


def measure(remote: Remote, plan: Plan, progress: Progress) -> list[Row]:
    caption, rows = _caption(remote, plan), []
    for workload in plan.workloads:
        entrants = _entrants(plan, workload)
        for done, each in enumerate(entrants, 1):
            found = _time(remote, plan, workload, each)
            rows += [row_of(measurement, "nanoseconds", caption) for measurement in found]
            progress(f"{workload} on the board:", done, len(entrants), each.name)
    return rows


def add_energy(remote: Remote, rows: Sequence[Row], meter: Meter, progress: Progress) -> None:
    """For each message that is sent. The other rows get the same columns, empty."""
    sent = [row for row in rows if row["phase"] in ("encrypt", "digest") and not row["absent"]]
    calls = []
    for row in sent:
        each = algorithms()[row["algorithm"]]
        size = _whole_blocks(each, row["payload_bytes"])
        calls.append((_spec(each), row["phase"], size, row["ad_bytes"]))
    energies = board_energy.measure(remote, _CHOOSE, calls, meter)
    for done, (row, energy) in enumerate(zip(sent, energies, strict=True), 1):
        row.update(energy)
        progress("energy, 25 s or more each:", done, len(sent), row["algorithm"])
    for row in rows:
        row.update({column: None for column in (sent or rows)[0] if column not in row})
