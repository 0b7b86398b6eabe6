"""The records of an update. docs/reference/protocol.md describes the exchange."""

from sealnode import const

PROGRESS = ">8sIB"  # the update's id, the bytes that have come, 1 if it failed; then why
PIECE = ">8sI"  # the id, and where in the update the rest of the record belongs
OFFER = ">8sII32s"  # the id, IS_OFFER, the update's length and its SHA-256
IS_OFFER = const(0xFFFFFFFF)
