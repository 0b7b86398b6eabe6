"""One algorithm's phases on one size of message, run several times with new keys."""

import hashlib
from collections import defaultdict

from .catalogue import Algorithm
from .script import Buffer, Case, Reply, Step

_MODES = {
    "": (Step.ENCRYPT, Step.DECRYPT),
    "ecb": (Step.ENCRYPT, Step.DECRYPT),
    "cbc": (Step.CBC_ENCRYPT, Step.CBC_DECRYPT),
    "ctr": (Step.CTR, Step.CTR),
}
_LEAST_BYTES_THAT_MUST_CHANGE = 8  # fewer could encrypt to the same checksum by chance


def _key(algorithm: Algorithm, run: int) -> bytes:
    return hashlib.shake_128(b"%d" % run).digest(algorithm.key_bits // 8)


class MessageCase(Case):
    def __init__(
        self, algorithm: Algorithm, payload_bytes: int, ad_bytes: int, mode: str, runs: int
    ) -> None:
        super().__init__(algorithm.whole_blocks(payload_bytes), ad_bytes)
        self.payload_bytes, self.mode = payload_bytes, mode
        # For each phase and each run, the ticks of its steps.
        self.phases: defaultdict[str, list[list[Reply]]] = defaultdict(list)
        for run in range(runs):
            self.load(Buffer.KEY, _key(algorithm, run))
            for buffer in (Buffer.NONCE, Buffer.AD, Buffer.DATA):
                self.fill(buffer, run + 64 * buffer)
            self.phases["init"].append([self.run(Step.INIT)])
            if algorithm.kind == "digest":
                self.phases["update"].append([self.run(Step.UPDATE)])
                self.phases["final"].append([self.run(Step.FINAL)])
            else:
                self._round_trip(algorithm, run)
        self.stack_bytes = self.stack()

    def _round_trip(self, algorithm: Algorithm, run: int) -> None:
        encrypt, decrypt = _MODES[self.mode]
        before = self.checksum()
        self.phases["encrypt"].append([self.run(encrypt)])
        encrypted = self.checksum()
        if self.mode == "ctr":
            self.fill(Buffer.NONCE, run + 64 * Buffer.NONCE)
        elif self.mode:
            self.phases["init"][-1].append(self.run(Step.INVERT))
        elif algorithm.kind == "stream":
            self.run(Step.INIT)
        self.phases["decrypt"].append([self.run(decrypt)])
        after, fault = self.checksum(), f"{self.data_bytes} bytes did not survive a round trip"
        self.require(lambda: after.text == before.text, fault)
        if self.data_bytes >= _LEAST_BYTES_THAT_MUST_CHANGE:
            self.require(lambda: encrypted.text != before.text, fault)
        if algorithm.kind == "aead":
            self.require_verdict(True, f"it refused its own tag on {self.data_bytes} bytes")


class CounterScenario(Case):
    """The Triathlon's second scenario, whose time and stack leave out the key schedule's."""

    def __init__(self, algorithm: Algorithm, payload_bytes: int, runs: int) -> None:
        super().__init__(algorithm.whole_blocks(payload_bytes))
        self.payload_bytes = payload_bytes
        self.load(Buffer.KEY, _key(algorithm, 0))
        self.run(Step.INIT)
        self.repaint_stack()
        self.fill(Buffer.DATA, 0)
        self.load(Buffer.NONCE, bytes(algorithm.block_bytes))
        self.ticks = [self.run(Step.CTR) for _ in range(runs)]
        self.stack_bytes = self.stack()
