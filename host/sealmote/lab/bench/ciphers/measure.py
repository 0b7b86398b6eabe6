"""Measures algorithms in a workload on a target."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from itertools import product
from pathlib import Path

from ....support.errors import UserError
from . import build, simulators, workloads
from .build_cache import ToolError, sections
from .catalogue import LWCRYPTO, Algorithm
from .checks import AnswerCheck, CounterCheck
from .known_answers import known_answer
from .measurement import Measurement, Workload
from .script import SCRIPT_BYTES, Case, Reply
from .targets import KIB, Target
from .trials import CounterScenario, Trial

Progress = Callable[[int, int, str], None]  # algorithms done, their total, and the last one's name

_LEAST_FREE_RAM = 256  # what the driver needs, to find out whether a case fits
_STEPS = {
    "digest": ("step_init", "step_update", "step_final"),
    "": ("step_init", "step_encrypt", "step_decrypt"),
    "ecb": ("step_init", "step_invert", "step_encrypt", "step_decrypt"),
    "cbc": ("step_init", "step_invert", "step_cbc_encrypt", "step_cbc_decrypt"),
    "ctr": ("step_init", "step_ctr"),
}


class _Subject:
    """One algorithm on one target, at one optimisation level."""

    def __init__(
        self, target: Target, blank: Measurement, make: Callable[[], build.Program]
    ) -> None:
        self.target, self.blank, self.algorithm = target, blank, blank.algorithm
        self.key_bytes = self.algorithm.key_bits // 8
        self._make = make
        self._program: build.Program | None = None
        self._answer = AnswerCheck(self.algorithm, known_answer(self.algorithm.name))
        self._absent = f"does not fit in {target.ram_bytes // KIB:,} KiB of RAM"

    @property
    def program(self) -> build.Program:
        self._program = self._program or self._make()
        return self._program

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
            simulators.run(self.target, self.program.path, batch)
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

    def phases(self, trial: Trial) -> Iterator[Measurement]:
        runs = dict(trial.phases)
        if self.blank.workload == "prisec":
            set_ups = runs.pop("init")
            for phase, steps in runs.items():
                runs[phase] = [first + then for first, then in zip(set_ups, steps, strict=True)]
        blank = replace(
            self.blank, payload_bytes=trial.payload_bytes, ad_bytes=trial.ad_bytes, mode=trial.mode
        )
        if not trial.fitted:
            yield from (self.missing(replace(blank, phase=phase)) for phase in runs)
            return
        code, static = self.program.sizes(_STEPS.get(self.algorithm.kind) or _STEPS[trial.mode])
        stack = trial.stack_bytes.number
        buffers = self.key_bytes + trial.own_bytes.number + trial.ad_bytes + trial.data_bytes
        if trial.mode == "ecb":
            buffers -= self.algorithm.block_bytes  # it has no nonce
        blank = replace(blank, code_bytes=code, ram_bytes=static + buffers + stack)
        for phase, steps in runs.items():
            samples = tuple(map(self.cost, steps))
            yield replace(blank, phase=phase, samples=samples, stack_bytes=stack)

    def scenarios(self, runs: int) -> list[Measurement]:
        first = Trial(self.algorithm, workloads.SCENARIO_1_BYTES, 0, "cbc", runs)
        second = CounterScenario(self.algorithm, workloads.SCENARIO_2_BYTES, runs)
        self.run([first, second])
        return [self._scenario_1(first), self._scenario_2(second)]

    def _scenario_1(self, trial: Trial) -> Measurement:
        row = replace(self.blank, phase="scenario-1", payload_bytes=trial.payload_bytes, mode="cbc")
        if not trial.fitted:
            return self.missing(row)
        own = f"lw_{self.algorithm.symbol}"
        roots = ["step_cbc_encrypt", "step_cbc_decrypt", f"{own}_setup"]
        unused = ["cipher"]
        if self.program.defines(f"{own}_invert"):
            roots.append(f"{own}_invert")
        elif self._answer.inverts.number:  # by a function that only the descriptor names
            roots, unused = [*roots, own], []
        code, static = self.program.sizes(roots, unused)
        stack = trial.stack_bytes.number
        runs = zip(*trial.phases.values(), strict=True)
        return replace(
            row,
            samples=tuple(sum(map(self.cost, phases)) for phases in runs),
            code_bytes=code,
            ram_bytes=static + self.key_bytes + trial.own_bytes.number + trial.data_bytes + stack,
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
        trials = [
            Trial(self.algorithm, payload, ad, mode, runs)
            for mode, payload in product(workloads.modes(workload, self.algorithm), payloads)
            for ad in workloads.ad_sizes(workload, self.algorithm, payload)
        ]
        self.run(trials)
        return [row for trial in trials for row in self.phases(trial)]


def _build_failure(error: ToolError) -> str:
    lines = str(error).splitlines()
    return next((line for line in lines if "error" in line or "undefined" in line), lines[0])


def measure(
    target: Target,
    workload: Workload,
    algorithms: Sequence[Algorithm],
    *,
    payloads: Sequence[int] = (),
    runs: int | None = None,
    optimisations: Sequence[str] = (),
    progress: Progress | None = None,
    lwcrypto: Path = LWCRYPTO,
) -> Iterator[Measurement]:
    """Rows for those algorithms that are of the workload's kinds. The options default to its plan.

    A wrong answer or a miscounted loop raises UserError, in place of that algorithm's rows.
    """
    plan, timed = workloads.PLANS[workload], target.unit == "nanoseconds"
    chosen = [algorithm for algorithm in algorithms if algorithm.kind in plan.kinds]
    sizes = sorted(set(payloads or plan.payloads))
    repeats = (plan.timed_runs if timed else plan.counted_runs) if runs is None else runs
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
        raise UserError(f"nothing builds for {target.name}: {_build_failure(error)}") from None

    def at_level(algorithm: Algorithm, level: str) -> list[Measurement]:
        blank = Measurement(target.name, workload, algorithm, "", level, 0)
        library = libraries[algorithm.library]
        where = f"{algorithm.name} on {target.name} at {level}"
        try:
            subject = _Subject(
                target, blank, lambda: build.Program(port, library, algorithm, level)
            )
            return subject.measure(sizes, repeats)
        except ToolError as error:
            raise UserError(f"{where} did not build: {_build_failure(error)}") from None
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
            if progress:
                progress(done, len(chosen), algorithm.name)
    finally:
        pool.shutdown(cancel_futures=True)
