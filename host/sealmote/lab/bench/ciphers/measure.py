"""Measures algorithms in a workload on a target."""

import os
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import cached_property
from itertools import product

from ....support.errors import UserError
from ..common import Progress, Row
from ..targets import HOST, KIB, Target
from ..toolchain import ToolError, sections
from . import build, workloads
from .cases import CounterScenario, MessageCase
from .catalogue import Algorithm
from .checks import AnswerCheck, CounterCheck
from .known_answers import known_answer
from .plan import NOTHING, Plan
from .rows import Measurement, row_of
from .script import SCRIPT_BYTES, Case, Reply, run_cases
from .workloads import Workload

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
            first = MessageCase(self.algorithm, workloads.SCENARIO_1_BYTES, 0, "cbc", runs)
            second = CounterScenario(self.algorithm, workloads.SCENARIO_2_BYTES, runs)
            self.run([first, second])
            return [self._scenario_1(first), self._scenario_2(second)]
        cases = [
            MessageCase(self.algorithm, payload, ad, mode, runs)
            for mode, payload in product(workloads.modes(workload, self.algorithm), payloads)
            for ad in workloads.ad_sizes(workload, self.algorithm, payload)
        ]
        self.run(cases)
        return [row for case in cases for row in self.phases(case)]


def measurements(
    plan: Plan, workload: Workload, target: Target
) -> Iterator[tuple[Algorithm, list[Measurement]]]:
    """A wrong answer or a miscounted loop raises UserError, in place of that algorithm's."""
    default, chosen = workloads.WORKLOADS[workload], plan.algorithms_of(workload)
    runs = plan.runs or (default.timed_runs if target is HOST else default.counted_runs)
    levels = workloads.TRIATHLON_LEVELS if workload == "triathlon" else (target.optimisation,)
    try:
        port = build.Port(target)
        libraries = {"lwcrypto": build.lwcrypto(plan.lwcrypto)}
        if any(algorithm.library == "sealcrypto" for algorithm in chosen):
            libraries["sealcrypto"] = build.sealcrypto(target)
    except ToolError as error:
        raise UserError(f"nothing builds for {target.name}: {error.cause}") from None

    def at_level(algorithm: Algorithm, level: str) -> list[Measurement]:
        blank = Measurement(target.name, workload, algorithm, "", level, 0)
        where = f"{algorithm.name} on {target.name} at {level}"
        try:
            measurer = _Measurer(port, libraries[algorithm.library], blank)
            return measurer.measure(plan.payloads_of(workload), runs)
        except ToolError as error:
            raise UserError(f"{where} did not build: {error.cause}") from None
        except UserError as error:
            raise UserError(f"{where}: {error}") from None

    # Timed programs run one at a time, so that none disturbs another.
    pool = ThreadPoolExecutor(1 if target is HOST else os.cpu_count())
    try:
        jobs = {
            algorithm: [pool.submit(at_level, algorithm, at) for at in plan.optimisations or levels]
            for algorithm in chosen
        }
        for algorithm, its_jobs in jobs.items():
            yield algorithm, [row for job in its_jobs for row in job.result()]
    finally:
        pool.shutdown(cancel_futures=True)


def measure(plan: Plan, progress: Progress) -> list[Row]:
    for target in plan.targets:
        target.require_tools()
    stages = list(product(plan.workloads, plan.targets))
    # A stage in which no payload fits is left out, unless that would hide the reason.
    stages = [(w, t) for w, t in stages if plan.payloads_of(w)[0] < t.ram_bytes] or stages
    rows = []
    for number, (workload, target) in enumerate(stages, 1):
        stage = f"{number}/{len(stages)} {workload} on {target.name}:"
        for done, (algorithm, found) in enumerate(measurements(plan, workload, target), 1):
            rows += [row_of(each, target.unit, target.caption) for each in found]
            progress(stage, done, len(plan.algorithms_of(workload)), algorithm.name)
    if not rows:
        raise UserError(NOTHING)
    return rows
