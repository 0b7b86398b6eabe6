"""What a node is given: its node.json."""

import json
import re
import secrets
from pathlib import PurePath

from sealnode.app.faults import PACKAGE
from sealnode.settings_types import NodeFile

from ..home import apps
from ..home.folder import Home
from ..home.keys import Key
from ..home.settings import NodeSettings
from ..net.mqtt import Broker
from ..support.listening import local_address

APP_FOLDER = f"lib/{PACKAGE}"
_APP_LETTERS = 60  # of its path, which begins each fault's line
_PLAIN_PORT = 1883
_TIMEOUT_MS = 10_000
_KEEPALIVE_S = 60
_DRAIN_MS = 30_000  # how long a finite run waits for its last acknowledgements


def node_file(home: Home, name: str, key: Key, address: str | None = None) -> NodeFile:
    """`address` is this machine's, as a node elsewhere must dial it."""
    settings, node, serving = home.settings(), home.node(name), home.serving()
    elsewhere, address = address, address or local_address(serving.listen)
    content: NodeFile = {
        "format": 1,
        "name": name,
        "generation": key.generation,
        "key": key.secret.hex(),
        # The host keeps no copy, so stealing its key files does not give away ephemeral keys.
        "seed": secrets.token_hex(32),
        "lab": node.lab,
        "profile": node.profile,
        "transport": node.transport,
        "agreement": node.agreement,
        "curve": node.curve,
        "cipher": node.cipher,
        "interval_ms": round(node.interval_s * 1000),
        "backlog": node.backlog,
        "temperature_offset": round(node.temperature_offset_c * 100),
        "deep_sleep": node.deep_sleep,
        "awake_limit_ms": round(node.awake_limit_s * 1000),
        "cpu_mhz": node.cpu_mhz,
        "wifi_power_saving": node.wifi_power_saving,
        "bus": node.bus,
        "pins": node.pins.numbers(),
        "i2c_device": node.i2c_device,
        "i2c_address": node.i2c_address,
        "prefix": settings.prefix,
        "http_host": address,
        "http_port": serving.http_port,
        "mqtt_host": address,
        "mqtt_port": serving.mqtt_port,
        "timeout_ms": _TIMEOUT_MS,
        "keepalive_s": _KEEPALIVE_S,
        "drain_ms": _DRAIN_MS,
    }
    if node.app:
        is_folder = (home.folder / node.app).is_dir()
        content["app"] = PurePath(node.app).as_posix()[-_APP_LETTERS:] + ("/" if is_folder else "")
    if not node.bme280:
        content["no_bme280"] = True
    if node.humidity_follows_offset:
        content["humidity_follows_offset"] = True
    if node.lab:
        classic = settings.classic
        content["key_host"] = from_elsewhere(classic.key_server or address, elsewhere)
        content["key_port"] = classic.key_server_port if classic.key_server else serving.http_port
        content["ntp_host"] = classic.ntp_server and from_elsewhere(classic.ntp_server, elsewhere)
        content["ntp_port"] = classic.ntp_port
        content["utc_offset_minutes"] = classic.utc_offset_minutes
    if broker := nodes_broker(home, elsewhere):
        content["mqtt_host"], content["mqtt_port"] = broker.host, broker.port
        if broker.username:
            content["username"], content["password"] = broker.username, broker.password or ""
    return content


def app_files(home: Home, node: NodeSettings) -> dict[str, bytes]:
    """By their paths on the node."""
    files = apps.files_of(home.folder, node.app) if node.app else {}
    return {APP_FOLDER + name: content for name, content in files.items()}


def encode(content: NodeFile) -> bytes:
    """As UTF-8, since MicroPython's json does not join an escaped surrogate pair (modjson.c)."""
    return json.dumps(content, ensure_ascii=False).encode()


def is_own(host: str) -> bool:
    """Whether the host means the machine that dials it."""
    return bool(re.fullmatch(r"(.+\.)?localhost|127(\.\d+){3}|0\.0\.0\.0", host.lower()))


def from_elsewhere(host: str, address: str | None) -> str:
    """A host in the settings, as a node must dial it if it knows this machine as `address`."""
    return address if address and is_own(host) else host


def nodes_broker(home: Home, address: str | None = None) -> Broker | None:
    """An outside broker as nodes reach it, which is without TLS. Those here give no `address`."""
    section, passwords = home.settings().broker, home.secrets()
    if not section:
        return None
    port = section.node_port or (_PLAIN_PORT if section.tls else section.port)
    username, password = section.node_username, passwords.node_broker_password
    # A password that the host sends only under TLS must not cross the network in clear.
    if not username and not section.tls:
        username, password = section.username, passwords.broker_password
    secret = password.get_secret_value() if username and password else None
    host = section.host
    if address or ":" in host:  # no node has IPv6
        host = from_elsewhere(section.node_host or host, address)
    return Broker(host, port, "outside", username, secret)
