"""Reads node.json, which the host writes: the node's name, key and choices."""

import binascii
import json
import os

from sealnode import Stop

if False:
    from sealnode.settings_types import Settings

FILE = "node.json"
# Every release has written these. One string costs less heap than as many names.
_NEEDED = (
    "name generation key seed lab profile transport agreement curve cipher interval_ms backlog"
    " temperature_offset deep_sleep awake_limit_ms cpu_mhz wifi_power_saving bus pins prefix"
    " http_host http_port mqtt_host mqtt_port timeout_ms keepalive_s drain_ms"
)


def chosen() -> "Settings":
    """Those of node.json, or of an update that is to be tried."""
    try:
        os.stat("updates")
    except OSError:
        return load()
    from sealnode.update.trial import choose

    return choose()


def go_back(settings: "Settings | None", error: BaseException) -> None:
    """Does not return if an update is on trial."""
    for trial in settings.get("trial", ()) if settings else ():
        trial.fail("%s: %s" % (type(error).__name__, error))


def load(path: str = FILE) -> "Settings":
    try:
        with open(path, "rb") as file:
            settings: Settings = json.load(file)
        if settings["format"] != 1:
            raise Stop("node.json is from a newer Sealmote: flash the node again")
        for name in _NEEDED.split():
            if name not in settings:
                raise ValueError
        for secret in ("key", "seed"):
            settings[secret] = binascii.unhexlify(settings[secret])
            if len(settings[secret]) != 32:
                raise ValueError
        if "mark" in settings:
            settings["mark"] = binascii.unhexlify(settings["mark"])
    except (OSError, ValueError, KeyError, TypeError):
        raise Stop("node.json is missing or damaged: flash the node again")
    checked: Settings = settings
    return checked
