"""Measures algorithms in a workload on a target."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import cached_property
from itertools import product
from pathlib import Path

from ....support.errors import UserError
from ..targets import KIB, Target
from ..toolchain import ToolError, sections
from . import build, workloads
from .cases import CounterScenario, MessageCase
from .catalogue import LWCRYPTO, Algorithm
from .checks import AnswerCheck, CounterCheck
from .known_answers import known_answer
from .measurement import Measurement, Workload
from .script import SCRIPT_BYTES, Case, Reply, run_cases

_LEAST_FREE_RAM = 256  # what the driver needs, to find out whether a case fits
_STEPS = {
    "digest": ("step_init", "step_update", "step_final"),
    "": ("step_init", "step_encrypt", "step_decrypt"),
    "ecb": ("step_init", "step_invert", "step_encrypt", "step_decrypt"),
    "cbc": ("step_init", "step_invert", "step_cbc_encrypt", "step_cbc_decrypt"),
    "ctr": ("step_init", "step_ctr"),
}


class _Measurer:
    """Of one algorithm on one target, at one optimisation level, which `blank` names."""

    def __init__(self, port: build.Port, library: build.Library, blank: Measurement) -> None:
        self.port, self.library, self.blank = port, library, blank
        self.target, self.algorithm = port.target, blank.algorithm
        self.key_bytes = self.algorithm.key_bits // 8
        self._answer = AnswerCheck(self.algorithm, known_answer(self.algorithm.name))
        self._absent = f"does not fit in {self.target.ram_bytes // KIB:,} KiB of RAM"

    @cached_property
    def program(self) -> build.Program:
        return build.Program(self.port, self.library, self.algorithm, self.blank.optimisation)

    def _can_run(self) -> bool:
        if self.algorithm.library == "sealcrypto" and not self.target.runs_sealcrypto:
            self._absent = "sealcrypto needs a 32-bit chip"
            return False
        try:
            linked = sections(self.program.path)
        except ToolError as error:
            if "will not fit in region" not in str(error):
                raise
            self._absent = "does not fit in flash"
            return False
        if self.target.simulator != "simavr":  # elsewhere the arena is part of .bss
            return True
        return linked[".data"] + linked[".bss"] + _LEAST_FREE_RAM <= self.target.ram_bytes

    def run(self, cases: Sequence[Case]) -> None:
        """In as few scripts as will hold them, each of which starts with the two checks."""
        waiting = [case for case in cases if case.data_bytes < self.target.ram_bytes]
        if not waiting or not self._can_run():
            return
        while waiting:
            counter = CounterCheck(self.target)
            batch = [counter, self._answer, waiting.pop(0)]
            while waiting and sum(len(c.script) for c in (*batch, waiting[0])) < SCRIPT_BYTES:
                batch.append(waiting.pop(0))
            run_cases(self.target, self.program.path, batch)
            if not (counter.fitted and self._answer.fitted):
                for case in batch:
                    case.forget()
            for case in batch:
                if case.fitted:
                    case.verify()

    def cost(self, steps: Iterable[Reply]) -> int:
        return sum(self.target.cost(step.number) for step in steps)

    def missing(self, row: Measurement) -> Measurement:
        return replace(row, absent=self._absent)

    def phases(self, case: MessageCase) -> Iterator[Measurement]:
        runs = dict(case.phases)
        if self.blank.workload == "prisec":
            set_ups = runs.pop("init")
            for phase, steps in runs.items():
                runs[phase] = [first + then for first, then in zip(set_ups, steps, strict=True)]
        blank = replace(
            self.blank, payload_bytes=case.payload_bytes, ad_bytes=case.ad_bytes, mode=case.mode
        )
        if not case.fitted:
            yield from (self.missing(replace(blank, phase=phase)) for phase in runs)
            return
        code, static = self.program.sizes(_STEPS.get(self.algorithm.kind) or _STEPS[case.mode])
        stack = case.stack_bytes.number
        buffers = self.key_bytes + case.own_bytes.number + case.ad_bytes + case.data_bytes
        if case.mode == "ecb":
            buffers -= self.algorithm.block_bytes  # it has no nonce
        blank = replace(blank, code_bytes=code, ram_bytes=static + buffers + stack)
        for phase, steps in runs.items():
            samples = tuple(map(self.cost, steps))
            yield replace(blank, phase=phase, samples=samples, stack_bytes=stack)

    def scenarios(self, runs: int) -> list[Measurement]:
        first = MessageCase(self.algorithm, workloads.SCENARIO_1_BYTES, 0, "cbc", runs)
        second = CounterScenario(self.algorithm, workloads.SCENARIO_2_BYTES, runs)
        self.run([first, second])
        return [self._scenario_1(first), self._scenario_2(second)]

    def _scenario_1(self, case: MessageCase) -> Measurement:
        row = replace(self.blank, phase="scenario-1", payload_bytes=case.payload_bytes, mode="cbc")
        if not case.fitted:
            return self.missing(row)
        own = f"lw_{self.algorithm.symbol}"
        roots = ["step_cbc_encrypt", "step_cbc_decrypt", f"{own}_setup"]
        unused = ["cipher"]
        if self.program.defines(f"{own}_invert"):
            roots.append(f"{own}_invert")
        elif self._answer.inverts.number:  # by a function that only the descriptor names
            roots, unused = [*roots, own], []
        code, static = self.program.sizes(roots, unused)
        stack = case.stack_bytes.number
        runs = zip(*case.phases.values(), strict=True)
        return replace(
            row,
            samples=tuple(sum(map(self.cost, phases)) for phases in runs),
            code_bytes=code,
            ram_bytes=static + self.key_bytes + case.own_bytes.number + case.data_bytes + stack,
            stack_bytes=stack,
        )

    def _scenario_2(self, case: CounterScenario) -> Measurement:
        row = replace(self.blank, phase="scenario-2", payload_bytes=case.payload_bytes, mode="ctr")
        if not case.fitted:
            return self.missing(row)
        code, static = self.program.sizes(["step_ctr"], unused=["cipher", "decrypt_block"])
        counter_bytes, stack = self.algorithm.block_bytes, case.stack_bytes.number
        return replace(
            row,
            samples=tuple(self.cost([ticks]) for ticks in case.ticks),
            code_bytes=code + case.own_bytes.number - counter_bytes,
            ram_bytes=static + counter_bytes + case.data_bytes + stack,
            stack_bytes=stack,
        )

    def measure(self, payloads: Sequence[int], runs: int) -> list[Measurement]:
        workload = self.blank.workload
        if workload == "triathlon":
            return self.scenarios(runs)
        cases = [
            MessageCase(self.algorithm, payload, ad, mode, runs)
            for mode, payload in product(workloads.modes(workload, self.algorithm), payloads)
            for ad in workloads.ad_sizes(workload, self.algorithm, payload)
        ]
        self.run(cases)
        return [row for case in cases for row in self.phases(case)]


def measure(
    target: Target,
    workload: Workload,
    algorithms: Sequence[Algorithm],
    *,
    payloads: Sequence[int] = (),
    runs: int | None = None,
    optimisations: Sequence[str] = (),
    progress: Callable[[int, int, str], None] = lambda done, total, name: None,
    lwcrypto: Path = LWCRYPTO,
) -> Iterator[Measurement]:
    """Rows for those algorithms that are of the workload's kinds. It supplies the defaults.

    A wrong answer or a miscounted loop raises UserError, in place of that algorithm's rows.
    """
    default, timed = workloads.WORKLOADS[workload], target.unit == "nanoseconds"
    chosen, sizes = default.takes(algorithms), sorted(set(payloads or default.payloads))
    repeats = (default.timed_runs if timed else default.counted_runs) if runs is None else runs
    if repeats < 1 or not 0 <= sizes[0] <= sizes[-1] < 1 << 32:
        raise UserError("a measurement needs at least one run, and payloads of 0 bytes to 4 GiB")
    levels = workloads.TRIATHLON_LEVELS if workload == "triathlon" else (target.optimisation,)
    target.require_tools()
    try:
        port = build.Port(target)
        libraries = {"lwcrypto": build.lwcrypto(lwcrypto)}
        if any(algorithm.library == "sealcrypto" for algorithm in chosen):
            libraries["sealcrypto"] = build.sealcrypto(target)
    except ToolError as error:
        raise UserError(f"nothing builds for {target.name}: {error.cause}") from None

    def at_level(algorithm: Algorithm, level: str) -> list[Measurement]:
        blank = Measurement(target.name, workload, algorithm, "", level, 0)
        where = f"{algorithm.name} on {target.name} at {level}"
        try:
            return _Measurer(port, libraries[algorithm.library], blank).measure(sizes, repeats)
        except ToolError as error:
            raise UserError(f"{where} did not build: {error.cause}") from None
        except UserError as error:
            raise UserError(f"{where}: {error}") from None

    # Timed programs run one at a time, so that none disturbs another.
    pool = ThreadPoolExecutor(1 if timed else os.cpu_count())
    try:
        jobs = [
            [pool.submit(at_level, algorithm, level) for level in optimisations or levels]
            for algorithm in chosen
        ]
        for done, (algorithm, its_jobs) in enumerate(zip(chosen, jobs, strict=True), 1):
            yield from [row for job in its_jobs for row in job.result()]
            progress(done, len(chosen), algorithm.name)
    finally:
        pool.shutdown(cancel_futures=True)
