"""Computes the known answers that no designer or standard gives.

To add one, write its inputs into known_answers.csv with the source of the other computed rows, and
a tag of the right length. Then run this module, which rewrites the results of all such rows.
"""

import csv
from dataclasses import replace

from . import build, simulators
from .catalogue import Algorithm, algorithms
from .known_answers import BYTE_FIELDS, COMPUTED, FILE, KnownAnswer, known_answers
from .script import Buffer, Case, Step
from .targets import HOST


def _compute(program: build.Program, algorithm: Algorithm, inputs: KnownAnswer) -> KnownAnswer:
    case = Case(len(inputs.plaintext), len(inputs.ad))
    contents = (inputs.key, inputs.nonce, inputs.ad, inputs.plaintext, bytes(len(inputs.tag)))
    for buffer, content in zip(Buffer, contents, strict=True):
        case.load(buffer, content)
    is_digest = algorithm.kind == "digest"
    for step in (Step.INIT, Step.UPDATE, Step.FINAL) if is_digest else (Step.INIT, Step.ENCRYPT):
        case.run(step)
    data, tag = case.show(Buffer.DATA), case.show(Buffer.TAG)
    simulators.run(HOST, program.path, [case])
    return replace(inputs, ciphertext=b"" if is_digest else data.content, tag=tag.content)


def computed() -> dict[str, KnownAnswer]:
    """What the host build gives now, for the inputs of each computed row."""
    port, library, answers = build.Port(HOST), build.lwcrypto(), {}
    for name, inputs in known_answers().items():
        if inputs.source == COMPUTED:
            algorithm = algorithms()[name]
            program = build.Program(port, library, algorithm, "-O0")
            answers[name] = _compute(program, algorithm, inputs)
    return answers


def rewrite() -> None:
    answers = known_answers() | computed()
    with FILE.open("w", newline="") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(["name", "source", *BYTE_FIELDS])
        for name, answer in answers.items():
            writer.writerow([name, answer.source, *(getattr(answer, f).hex() for f in BYTE_FIELDS)])


if __name__ == "__main__":
    rewrite()
