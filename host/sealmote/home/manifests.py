"""What the home wants on a node, and the mark by which a node says what it has.

A manifest is a node's settings, with a digest for each secret and each package of its code. A mark
is a keyed digest of that, and then the kind of node that it was put on.
"""

import hmac
import json
import struct
from enum import IntEnum
from pathlib import Path
from typing import Any, NamedTuple

from sealnode import packing
from sealnode.settings_types import WifiCredentials

from ..support.errors import UserError
from . import node_code
from .folder import Home
from .keys import Key
from .provisioning import app_files, node_file, saved_wifi
from .settings import Bus, Updates

Manifest = dict[str, Any]

PACKAGES = ("sealapp", "sealnode", "sealcrypto")
_SECRETS = ("wifi_password", "password", "ways")
# Where the home's files don't give one of these, the node keeps what it has.
_KEPT = {f"{server}_{part}" for server in ("http", "mqtt", "key") for part in ("host", "port")}
_KEPT |= {"wifi_ssid", "wifi_password"}
_UNKNOWN_HOST = "?"
_DIGEST_BYTES = 8
_TARGET = struct.Struct(">BB???B")
MARK_BYTES = _DIGEST_BYTES + _TARGET.size


class Place(IntEnum):
    HERE = 0  # `node run`, in the observer's home
    EXPORTED = 1
    BOARD = 2


class Target(NamedTuple):
    """What only a cable changes."""

    place: Place
    updates: Updates
    lab: bool
    is_emulated: bool = False
    has_node_as_files: bool = False
    native_architecture: int = 0  # of our native module, if it has that as files

    @staticmethod
    def of(mark: bytes) -> "Target | None":
        try:
            place, updates, *rest = _TARGET.unpack(mark[_DIGEST_BYTES:])
            target = Target(Place(place), list(Updates)[updates], *rest)
        except (struct.error, ValueError, IndexError):
            return None
        return target if target.native_architecture in (0, *node_code.ARCHITECTURES) else None

    def extras(self, bus: str | None) -> frozenset[str]:
        return packing.extras_for(self.lab, simulated=self.is_emulated or bus == Bus.SIMULATED)


def wanted_settings(home: Home, name: str, key: Key, target: Target) -> dict[str, Any]:
    """With its secrets, but for the key and the seed."""
    address = None
    wifi: WifiCredentials | None = None
    if target.place is not Place.HERE:
        address = home.settings().network.address or _UNKNOWN_HOST
    if target.place is Place.BOARD:
        ssid, password = saved_wifi(home)
        wifi = (
            {"wifi_ssid": ssid, "wifi_password": password} if ssid and password is not None else {}
        )
    wanted: dict[str, Any] = dict(node_file(home, name, key, address, wifi))
    if target.place is Place.EXPORTED:  # as its small home has them
        wanted.pop("battery", None)
        wanted |= {"deep_sleep": False, "pins": {}, "bus": wanted["bus"] or Bus.I2C}
        if app := home.node(name).app:
            wanted["app"] = exported_app(home, app) + "/" * wanted["app"].endswith("/")
    if any(way.get("mqtt_host") == _UNKNOWN_HOST for way in wanted.get("ways", ())):
        raise UserError("one of the other brokers is on this machine; set address under [network]")
    return {
        setting: value
        for setting, value in wanted.items()
        if setting not in ("key", "seed")
        and not (value == _UNKNOWN_HOST and setting.endswith("_host"))
        and not (value == 0 and setting.endswith("_port"))
    }


def exported_app(home: Home, app: str) -> str:
    return f"apps/{Path(home.folder, app).resolve().name}"


def manifest_of(
    home: Home, name: str, key: Key, target: Target, settings: dict[str, Any]
) -> Manifest:
    manifest = json.loads(json.dumps(settings))
    for secret in manifest.keys() & _SECRETS:
        manifest[secret] = _digest(key, manifest[secret]).hex()
    if files := app_files(home, home.node(name)):
        manifest["sealapp"] = node_code.digest(files)
    if target.has_node_as_files:
        manifest["sealnode"] = node_code.node_digest(target.extras(settings["bus"]))
    if target.native_architecture:
        manifest["sealcrypto"] = node_code.native_digest(target.native_architecture)
    return dict(manifest)


def mark_of(manifest: Manifest, key: Key, target: Target) -> bytes:
    numbers = target.place, list(Updates).index(target.updates), *target[2:]
    return _digest(key, manifest) + _TARGET.pack(*numbers)


def differences(had: Manifest, wanted: Manifest) -> list[str]:
    gone = had.keys() - wanted.keys() - _KEPT
    return [key for key in wanted if key not in had or had[key] != wanted[key]] + sorted(gone)


def in_words(had: Manifest, wanted: Manifest) -> list[str]:
    """Each difference, with no secret in it."""
    words = {
        "sealapp": "its app" if "sealapp" in wanted else "no app",
        "sealnode": "Sealmote's code",
        "sealcrypto": "the native module",
        "generation": "a new key",
        "wifi_password": "the Wi-Fi password",
        "password": "the broker's password",
        "ways": "its other networks and servers",
    }
    return [
        words.get(key) or "{}: {} -> {}".format(*_shown(key, had.get(key), wanted.get(key)))
        for key in differences(had, wanted)
        if key != "way_ms" or "ways" not in differences(had, wanted)
    ]


def _shown(key: str, *values: Any) -> tuple[str, ...]:
    """By the names and in the units of sealmote.toml."""
    scales = {"_ms": ("_s", 1000), "_offset": ("_offset_c", 100)}
    for ending, (shown, scale) in scales.items():
        if key.endswith(ending):
            numbers = ("none" if value is None else f"{value / scale:g}" for value in values)
            return key.removesuffix(ending) + shown, *numbers
    return key, *(
        "none" if value is None else json.dumps(value, ensure_ascii=False) for value in values
    )


def _digest(key: Key, value: object) -> bytes:
    text = "sealmote manifest " + json.dumps(value, sort_keys=True)
    return hmac.digest(key.secret, text.encode(), "sha256")[:_DIGEST_BYTES]
