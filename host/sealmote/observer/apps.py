"""The observer's side of a node's app: what it declares, its values, and its faults."""

import hashlib
import json
import logging
import struct
from dataclasses import dataclass
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

from sealnode.protocol import records, values
from sealnode.protocol.frames import Rejected
from sealnode.protocol.receiver import Delivery, Session

from ..store.values import AppWriter, Layout, Value, fault_lines

_log = logging.getLogger(__name__)
_PART_HEAD_BYTES = struct.calcsize(values.DECLARATIONS_FIELDS)


@dataclass
class _Told:
    """What a session has declared, so far."""

    declared: list[Value] | None
    text: bytes = b""


class AppPart(NamedTuple):
    """Of a DATA that verified."""

    declared: list[Value] | None
    rows: list[list[Any]]  # for each reading
    outcome: tuple[bytes, int] | None


class Apps:
    def __init__(self, store: AppWriter) -> None:
        self._store = store
        self._sessions: WeakKeyDictionary[Session, _Told] = WeakKeyDictionary()

    def greet(self, node: str, session: Session) -> bytes:
        assert session.app
        found = self._store.find(node, session.app[0])
        self._sessions[session] = _Told(list(found[1].values()) if found else None)
        faults = hashlib.sha256(self._store.faults(node)).digest()
        return records.pack(
            values.APP_KNOWN, struct.pack(values.APP_KNOWN_FIELDS, bool(found), faults)
        )

    def read(self, delivery: Delivery) -> AppPart:
        """Raises Rejected for values that can't be given their names, so that none is lost."""
        session, found = delivery.session, delivery.contents.records
        assert session.app
        told = self._sessions[session]
        if values.DECLARATIONS in found:
            _add_part(told, found[values.DECLARATIONS], session.app[0])
        outcome = found.get(values.OUTCOME)
        return AppPart(
            told.declared,
            _rows(told.declared, found.get(values.ROWS, b""), len(delivery.contents.readings)),
            None if outcome is None else records.fields(values.OUTCOME_FIELDS, outcome),
        )

    def record(self, node: str, delivery: Delivery, part: AppPart) -> Layout | None:
        """None while the node has not finished declaring."""
        assert delivery.session.app
        digest, interval_ms = delivery.session.app
        if (faults := delivery.contents.records.get(values.FAULTS)) is not None:
            known = fault_lines(self._store.faults(node))
            for line in fault_lines(faults):
                if line not in known:
                    _log.warning("%s: %s", node, line)
            self._store.note_faults(node, faults)
        if part.declared is None:
            return None
        return self._store.run(node, digest, part.declared, interval_ms)


def as_stored(layout: Layout, row: list[Any]) -> str:
    pairs = zip(layout, row, strict=True)
    return json.dumps({key: v for key, v in pairs if v is not None}, separators=(",", ":"))


def _add_part(told: _Told, record: bytes, digest: bytes) -> None:
    at, length = records.fields(values.DECLARATIONS_FIELDS, record)
    text = told.text[:at] + record[_PART_HEAD_BYTES:]
    if at > len(told.text) or len(text) > length:
        raise Rejected("malformed")
    if len(text) == length:
        if not hashlib.sha256(text).digest().startswith(digest):
            raise Rejected("malformed")
        told.declared = _declarations(text)
    told.text = text


def _declarations(text: bytes) -> list[Value]:
    declared: list[Any] = []
    try:
        for fields in json.loads(text.decode()):
            value = Value(*fields[: len(Value._fields)])
            if values.objection(value, declared):
                raise Rejected("malformed")
            declared.append(value)
    except (ValueError, TypeError, KeyError, RecursionError):
        raise Rejected("malformed") from None
    return declared


def _rows(declared: list[Value] | None, record: bytes, readings: int) -> list[list[Any]]:
    if not readings:
        return []
    if declared is None or len(record) != readings * sum(values.width(v.kind) for v in declared):
        raise Rejected("malformed")
    rows: list[list[Any]] = [[] for _ in range(readings)]
    at = 0
    for row in rows:
        for value in declared:
            row.append(values.decode(value.kind, record, at))
            at += values.width(value.kind)
    return rows
