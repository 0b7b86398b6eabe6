"""Measures each job, and checks its result."""

from collections.abc import Iterator, Sequence
from typing import Any

from sealnode import VERSION

from ...support.errors import UserError
from ...support.folders import SOURCES
from .build import Recipe, programs
from .jobs import ANSWERS
from .targets import Target

Row = dict[str, Any]


def measure(target: Target, recipe: Recipe, jobs: Sequence[str], **labels: str) -> Iterator[Row]:
    with programs(target, recipe, jobs) as built:
        empty_code, empty_constants = target.sizes(built["empty"])
        for job in jobs:
            cost, stack, output = target.run(built[job])
            if not output.startswith(ANSWERS[job]()):
                raise UserError(f"{recipe.adapter} gave a wrong answer for {job} on {target.name}")
            code, constants = target.sizes(built[job])
            yield {
                "job": job,
                "library": recipe.adapter,
                "version": labels["version"],
                "variant": labels["variant"],
                "opt": " ".join(flag for flag in recipe.optimise.split() if flag[:2] != "-D"),
                target.unit: cost,
                "code_bytes": code - empty_code,
                "const_bytes": constants - empty_constants,
                "stack_bytes": stack,
                "constant_time": labels["constant_time"],
            }


def ours(target: Target, jobs: Sequence[str]) -> list[Row]:
    target.require_tools()
    recipe = Recipe("sealcrypto", SOURCES / "modules" / "sealcrypto", target.firmware_flags)
    claim = "by design: not checked in this run"
    return list(
        measure(target, recipe, jobs, version=VERSION, variant="as firmware", constant_time=claim)
    )
