"""Computes the known answers that no designer or standard gives.

To add one, write its inputs into known_answers.csv with the source of the other computed rows, and
a tag of the right length. Then run `make known-answers`, which rewrites all such rows' results.
"""

import csv
from dataclasses import replace

from sealmote.lab.bench.ciphers import build
from sealmote.lab.bench.ciphers.catalogue import Algorithm, algorithms
from sealmote.lab.bench.ciphers.known_answers import BYTE_FIELDS, FILE, KnownAnswer, known_answers
from sealmote.lab.bench.ciphers.script import Buffer, Case, Step, run_cases
from sealmote.lab.bench.targets import HOST

COMPUTED = "computed by lwcrypto's host build"


def _compute(program: build.Program, algorithm: Algorithm, inputs: KnownAnswer) -> KnownAnswer:
    case = Case(len(inputs.plaintext), len(inputs.ad))
    contents = (inputs.key, inputs.nonce, inputs.ad, inputs.plaintext, bytes(len(inputs.tag)))
    for buffer, content in zip(Buffer, contents, strict=True):
        case.load(buffer, content)
    is_digest = algorithm.kind == "digest"
    for step in (Step.INIT, Step.UPDATE, Step.FINAL) if is_digest else (Step.INIT, Step.ENCRYPT):
        case.run(step)
    data, tag = case.show(Buffer.DATA), case.show(Buffer.TAG)
    run_cases(HOST, program.path, [case])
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
