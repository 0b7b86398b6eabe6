"""The folder in which updates are staged, and in which their code stays."""

import os

if False:
    from sealnode.settings_types import Settings

READINGS = "updates/readings"  # those of a trial that could not deliver
_FOLDER = 0x4000  # in a file's mode


def sweep(settings: "Settings", *spared: str) -> None:
    """Deletes all that these settings don't use."""
    used = spared + tuple(settings.get("folders", {}).values())
    for name in os.listdir("updates"):
        if "updates/" + name not in used:
            remove("updates/" + name)


def remove(path: str) -> None:
    if os.stat(path)[0] & _FOLDER:
        for name in os.listdir(path):
            remove(path + "/" + name)
        os.rmdir(path)
    else:
        os.remove(path)
