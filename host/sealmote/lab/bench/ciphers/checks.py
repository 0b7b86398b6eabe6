"""What a program must show on its own target before its figures count."""

from ..targets import Target
from .catalogue import Algorithm
from .known_answers import KnownAnswer
from .script import Buffer, Case, Step


class CounterCheck(Case):
    def __init__(self, target: Target) -> None:
        super().__init__(0)
        self._target = target
        self.ticks = self.known_loop()

    def verify(self) -> None:
        self._target.check_counter(self.ticks.number)


class AnswerCheck(Case):
    """The known answer, in both directions and through every step that a workload measures."""

    def __init__(self, algorithm: Algorithm, answer: KnownAnswer) -> None:
        super().__init__(len(answer.plaintext), len(answer.ad))
        self._answer = answer
        self.load(Buffer.KEY, answer.key)
        self.load(Buffer.AD, answer.ad)
        self.load(Buffer.TAG, bytes(len(answer.tag)))
        self.load(Buffer.DATA, answer.plaintext)
        if algorithm.kind == "block":
            self._block()
        else:
            self.load(Buffer.NONCE, answer.nonce)
            self.run(Step.INIT)
            {"stream": self._stream, "digest": self._digest, "aead": self._aead}[algorithm.kind]()
        self.stack()  # so that the driver knows how much to leave for the cases that follow

    def _expect(self, step: Step, content: bytes, buffer: Buffer = Buffer.DATA) -> None:
        self.run(step)
        shown, fault = self.show(buffer), f"it gave a wrong answer in {step.name.lower()}"
        self.require(lambda: shown.content == content, fault)

    def _block(self) -> None:
        plaintext, ciphertext = self._answer.plaintext, self._answer.ciphertext
        zeros = bytes(len(plaintext))
        self.run(Step.INIT)
        self._expect(Step.ENCRYPT, ciphertext)
        # With the plaintext as their nonce, both modes turn a block of zeros into the ciphertext.
        for step in (Step.CTR, Step.CBC_ENCRYPT):
            self.load(Buffer.NONCE, plaintext)
            self.load(Buffer.DATA, zeros)
            self._expect(step, ciphertext)
        self.run(Step.INVERT)
        self.inverts = self.verdict()
        self._expect(Step.CBC_DECRYPT, zeros)
        self.load(Buffer.DATA, ciphertext)
        self._expect(Step.DECRYPT, plaintext)

    def _stream(self) -> None:
        self._expect(Step.ENCRYPT, self._answer.ciphertext)
        self.run(Step.INIT)
        self._expect(Step.DECRYPT, self._answer.plaintext)

    def _digest(self) -> None:
        self.run(Step.UPDATE)
        self._expect(Step.FINAL, self._answer.tag, Buffer.TAG)

    def _aead(self) -> None:
        self._expect(Step.ENCRYPT, self._answer.ciphertext)
        tag = self.show(Buffer.TAG)
        self.require(lambda: tag.content == self._answer.tag, "it gave a wrong answer in its tag")
        self._expect(Step.DECRYPT, self._answer.plaintext)
        self.require_verdict(True, "it refused the right tag")
        self.run(Step.ENCRYPT)
        self.spoil_tag()
        self.run(Step.DECRYPT)
        self.require_verdict(False, "it accepted a wrong tag")
