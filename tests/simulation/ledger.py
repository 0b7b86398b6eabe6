"""What really happened to each reading and each nonce, to hold the store and the ciphers to."""

from collections import Counter

from sealmote.store import database
from sealmote.store.status import node_statuses
from sealnode.protocol import backlog, noise

_STORED = """
SELECT node, generation, boot, seq, temperature, humidity, pressure
FROM readings JOIN boots ON boots.id = boot_id
"""


def values_of(number):
    """No two readings have the same, so a reading is known wherever it turns up."""
    high, low = divmod(number, 8000)
    return low, 2 * (number * 7919 % 50_000), 300_000 + high


def number_of(temperature, _humidity, pressure):
    return 8000 * (pressure - 300_000) + temperature


class Ledger:
    def __init__(self):
        self.takers = []  # the node of each reading, by its number
        self.seqs = {}
        self.acknowledged = set()
        self.given_up = set()  # by a user who put an older store back
        self.frames = 0
        self._sealed = {}

    def take(self, node):
        self.takers.append(node)
        return values_of(len(self.takers) - 1)

    def stored(self, store_file):
        """The numbers of its readings, once each is found to be right and there only once."""
        with database.reading(store_file) as db:
            rows, statuses = db.execute(_STORED).fetchall(), node_statuses(db)
        numbers = set()
        for node, _, _, seq, *values in rows:
            number = number_of(*values)
            truth = self.takers[number], self.seqs[number], values_of(number)
            assert (node, seq, tuple(values)) == truth, "a reading is not as it was taken"
            numbers.add(number)
        assert len(numbers) == len(rows), "a reading is stored twice"
        assert len({row[:4] for row in rows}) == len(rows), "two readings have one name"
        counted = Counter({name: status.stored for name, status in statuses.items()})
        assert counted == Counter(row[0] for row in rows), "a node's count is wrong"
        return numbers

    def check(self, store_file):
        stored = self.stored(store_file)
        missing = self.acknowledged - stored - self.given_up
        assert not missing, f"{len(missing)} readings were acknowledged and are not stored"
        return stored

    def watched_backlog(ledger, kind=backlog.Backlog):
        class Backlog(kind):
            def __init__(self, size):
                super().__init__(size)
                self._numbers = {}

            def add(self, now_ms, values):
                seq, number = self.first + self.held, number_of(*values)
                self._numbers[seq], ledger.seqs[number] = number, seq
                super().add(now_ms, values)

            def release(self, first, count):
                ledger.frames += 1
                ledger.acknowledged.update(self._numbers[s] for s in range(first, first + count))
                super().release(first, count)

        return Backlog

    def watched_cipher(ledger):
        class CipherState(noise.CipherState):
            def __init__(self, cipher, key):
                super().__init__(cipher, key)
                self._key = key

            def seal(self, counter, ad, plaintext):
                ledger._note_nonce(self._key, counter, ad, plaintext)
                return super().seal(counter, ad, plaintext)

            def seal_into(self, counter, ad, plaintext, out):
                ledger._note_nonce(self._key, counter, ad, plaintext)
                return super().seal_into(counter, ad, plaintext, out)

        return CipherState

    def _note_nonce(self, key, counter, ad, plaintext):
        """The very same message again gives the very same bytes, which is only a resend."""
        message = bytes(ad), bytes(plaintext)
        assert self._sealed.setdefault((key, counter), message) == message, "a nonce was reused"
