"""A few seeds, and proof that the checks can fail. `make simulate` runs many more."""

from collections import Counter
from functools import partial

import pytest

from sealmote.observer import dispatch
from sealmote.store import boots
from sealmote.store.writer import Writer
from sealnode.protocol import receiver, sender
from sealnode.update import on_trial, verdicts
from simulation import faults, world

run = partial(world.run, faulty_s=1200, quick_s=1)


def test_every_promise_holds_through_every_fault():
    counts = sum(map(run, range(3)), Counter())
    assert counts.keys() >= {fault.__name__ for fault in faults.FAULTS}
    assert counts["acknowledged"] > 3000
    assert counts["orders_carried_out"] > 20
    assert counts["updates_tried"] > counts["updates_gone_back"] > 0


def test_a_seed_decides_everything():
    assert run(5, faulty_s=200) == run(5, faulty_s=200) != run(6, faulty_s=200)


def take_a_name_for_a_duplicate(patch):
    def by_name(db, own, others, offered):
        return [seq for seq in offered if seq >= own.next_seq], False

    patch.setattr(boots, "sort_out", by_name)
    patch.setattr(Writer, "start_again", lambda _, boot: boot)


def never_find_a_duplicate(patch):
    patch.setattr(boots, "sort_out", lambda db, own, others, offered: (list(offered), False))


def never_answer_an_old_hello(patch):
    patch.setattr(receiver.Receiver, "_is_insistent", lambda *_: False)


def make_keys_from_the_header_alone(patch):
    derive = sender.hkdf_sha256
    patch.setattr(
        sender, "hkdf_sha256", lambda s, noise, info, n: derive(s, noise[:32], info[:7], n)
    )


def send_a_press_again_in_any_session(patch):
    class Any(dict):
        def get(self, _):
            return self.session

    acknowledge = dispatch.Dispatch.acknowledge

    def forgetful(self, node, delivery, *rest):
        self._sessions = Any()
        self._sessions.session = delivery.session
        return acknowledge(self, node, delivery, *rest)

    patch.setattr(dispatch.Dispatch, "acknowledge", forgetful)


def keep_an_update_that_never_delivered(patch):
    patch.setattr(on_trial.OnTrial, "close", lambda self: verdicts.keep(self._node))


@pytest.mark.parametrize(
    ("take_out", "finding"),
    [
        (take_a_name_for_a_duplicate, "acknowledged and are not stored"),
        (never_find_a_duplicate, "stored twice"),
        (never_answer_an_old_hello, "delivery did not resume"),
        (make_keys_from_the_header_alone, "a nonce was reused"),
        (send_a_press_again_in_any_session, "a button fired twice"),
        (keep_an_update_that_never_delivered, "cannot deliver|did not resume"),
    ],
)
@pytest.mark.slow
def test_a_fix_that_is_taken_out_is_missed(monkeypatch, take_out, finding):
    take_out(monkeypatch)
    with pytest.raises(AssertionError, match=finding):
        list(map(run, range(10)))
