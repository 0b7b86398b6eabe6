"""Moves a lab node through its trials, by what goes in the ACKs of its sealed frames."""

import struct

from sealnode.protocol import frames, records, trial_records
from sealnode.protocol.receiver import Session

from ..store.trials import Trial, Trials

_STOP = records.pack(records.CELL, bytes(struct.calcsize(trial_records.CELL_FIELDS)))


def trial_of(trials: Trials, node: str, session: Session) -> int | None:
    """A plain session may claim anything, so it counts only towards a plain trial."""
    trial = trials.running(node) if session.trial else None
    if trial and (trial.id, trial.cell.profile) == (session.trial, session.profile):
        return trial.id
    return None


def next_cell(trials: Trials, node: str, session: Session, boot_id: int, now: int) -> bytes:
    """The record for the ACK of a sealed frame, if any."""
    if session.trial:
        return b"" if trial_of(trials, node, session) else _STOP
    trial = trials.running(node)
    if trial and trial.offered_boot != boot_id:
        _conclude(trials, trial, session, now)
        trial = None
    trial = trial or trials.waiting(node)
    if not trial:
        return b""
    trials.offer(trial, boot_id, now)  # again with each ACK, until the node leaves this boot
    return _record(trial)


def _conclude(trials: Trials, trial: Trial, session: Session, now: int) -> None:
    trial_id, outcome, taken = session.result or (None, None, 0)
    if trial_id != trial.id:
        trials.fail(trial, "the node restarted", now)
    elif outcome == trial_records.DONE:
        trials.finish(trial, taken, now)
    elif outcome == trial_records.REFUSED:
        trials.refuse(
            trial, "the node cannot run this cell; check its cpu_mhz and its version", now
        )
    else:
        trials.fail(trial, "the node could not deliver", now)


def _record(trial: Trial) -> bytes:
    cell = trial.cell
    names = (frames.PROFILES, frames.TRANSPORTS, frames.AGREEMENTS, frames.CURVES, frames.CIPHERS)
    codes = [known.index(word or "") for known, word in zip(names, cell[:5], strict=True)]
    saving = {None: 0, True: trial_records.SAVES_POWER, False: trial_records.SAVES_NO_POWER}
    codes[0] |= saving[cell.wifi_power_saving] | trial_records.SLEEPS * cell.deep_sleep
    numbers = cell.interval_ms, cell.payload_bytes or 0, cell.cpu_mhz or 0, trial.duration_ms
    return records.pack(
        records.CELL, struct.pack(trial_records.CELL_FIELDS, trial.id, *codes, *numbers)
    )
