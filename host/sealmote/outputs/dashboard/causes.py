"""Why frames are rejected, in words. Each follows "The frame"."""

CAUSES = {
    "bad_tag": "was forged, altered, or sealed with another key",
    "replayed": "was a copy of an earlier one, or was overtaken",
    "unknown_session": "belonged to no current session, as after a restart",
    "unknown_node": "came under a name that is not enrolled",
    "revoked_node": "came from a node whose key is revoked",
    "not_lab": "was not sealed, and its node is not a lab node",
    "not_classic": "used the classic protocol, which its node is not set to",
    "undecryptable": "used the classic protocol, and did not decrypt to a reading",
    "skipped_record": "was stored, but for a description or timing that made no sense",
    "truncated": "was too short",
    "oversized": "was too long",
    "unknown_version": "was not a Sealmote frame of a known version",
    "wrong_type": "was of a type that nodes do not send",
    "unknown_suite": "asked for an unknown curve or cipher",
    "bad_point": "held an invalid public key",
    "malformed": "held a record that makes no sense",
    "overloaded": "arrived while too many others were waiting",
}


def in_words(cause: str) -> str:
    return CAUSES.get(cause, f"was refused as {cause}")
