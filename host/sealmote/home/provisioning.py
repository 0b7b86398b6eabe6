"""What a node is given: its node.json."""

import json
import re
import secrets
from ipaddress import IPv4Interface
from pathlib import PurePath
from typing import Any, NamedTuple

from sealnode.app.faults import PACKAGE
from sealnode.settings_types import Battery, NodeFile, WifiCredentials

from ..support.errors import UserError
from ..support.listening import local_address
from . import apps
from .folder import Home
from .keys import Key
from .settings import BrokerSettings, NodeSettings, Updates

APP_FOLDER = f"lib/{PACKAGE}"
_APP_LETTERS = 60  # of its path, which begins each fault's line
_PLAIN_PORT = 1883
_TIMEOUT_MS = 10_000
_KEEPALIVE_S = 60
_DRAIN_MS = 30_000  # how long a finite run waits for its last acknowledgements
_SERVER_S = 10  # for each server to answer, where no network has to be joined first
_SSID_BYTES = 32
_PASSWORD_BYTES = (0, 5, *range(8, 65))  # an open network, WEP's short key, and WPA


class NodesBroker(NamedTuple):
    host: str
    port: int
    username: str | None
    password: str | None


def node_file(
    home: Home, name: str, key: Key, address: str | None = None, wifi: WifiCredentials | None = None
) -> NodeFile:
    """`address` is this machine's, as a node elsewhere must dial it. Only a board has `wifi`."""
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
    if battery := _battery(node):
        content["battery"] = battery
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
    if node.updates is not Updates.ALL:
        content["updates"] = node.updates
    if ways := _other_ways(home, content, elsewhere, has_wifi=wifi is not None):
        has_network = any("wifi_ssid" in way for way in ways)
        way_s = node.trial_s if has_network else min(node.trial_s, _SERVER_S)
        content["ways"], content["way_ms"] = ways, round(way_s * 1000)
    return {**content, **(wifi or {})}


def _battery(node: NodeSettings) -> Battery:
    found: Battery = {}
    if node.send_every > 1:
        found["send_every"] = node.send_every
    if node.wake_pin is not None:
        found["wake_pin"] = node.wake_pin
    if node.fixed_address and node.router:
        own = IPv4Interface(node.fixed_address)
        found["address"] = [str(own.ip), str(own.netmask), node.router, node.router]
    if node.remember_access_point:
        found["remember_access_point"] = True
    return found


def _other_ways(
    home: Home, content: NodeFile, own_address: str | None, has_wifi: bool
) -> list[dict[str, Any]]:
    """The router or the server may be replaced first, so each pairing of old and next is one."""
    network = home.settings().network
    networks: list[dict[str, Any]] = [{}]
    servers: list[dict[str, Any]] = [{}]
    if has_wifi and (ssid := network.next_wifi_ssid):
        if (secret := home.secrets().next_wifi_password) is None:
            raise UserError(
                'next_wifi_ssid needs next_wifi_password in secrets.toml; give "" if it is open'
            )
        check_wifi(ssid, secret.get_secret_value())
        networks.append({"wifi_ssid": ssid, "wifi_password": secret.get_secret_value()})
    if content["transport"] == "mqtt":
        servers += [{"mqtt_host": h, "mqtt_port": p} for h, p in other_brokers(home, own_address)]
    if address := network.next_address:
        broker = nodes_broker(home, address)
        servers.append({"http_host": address, "mqtt_host": broker.host if broker else address})
    return [wifi | server for wifi in networks for server in servers][1:]


def saved_wifi(home: Home) -> tuple[str | None, str | None]:
    ssid, secret = home.settings().network.wifi_ssid, home.secrets().wifi_password
    password = None if secret is None else secret.get_secret_value()
    check_wifi(ssid or "", password or "")
    return ssid, password


def check_wifi(ssid: str, password: str) -> None:
    if len(ssid.encode()) > _SSID_BYTES:
        raise UserError(f"a Wi-Fi network's name has at most {_SSID_BYTES} bytes; check wifi_ssid")
    if len(password.encode()) not in _PASSWORD_BYTES:
        raise UserError("a Wi-Fi password has 8 to 64 bytes, or none if it is open; check it")


def app_files(home: Home, node: NodeSettings) -> dict[str, bytes]:
    """By their paths on the node."""
    files = apps.files_of(home.folder, node.app) if node.app else {}
    return {APP_FOLDER + name: content for name, content in files.items()}


def encode(content: object) -> bytes:
    """As UTF-8, since MicroPython's json does not join an escaped surrogate pair (modjson.c)."""
    return json.dumps(content, ensure_ascii=False).encode()


def is_own(host: str) -> bool:
    """Whether the host means the machine that dials it."""
    return bool(re.fullmatch(r"(.+\.)?localhost|127(\.\d+){3}|0\.0\.0\.0", host.lower()))


def from_elsewhere(host: str, address: str | None) -> str:
    """A host in the settings, as a node must dial it if it knows this machine as `address`."""
    return address if address and is_own(host) else host


def other_brokers(home: Home, address: str | None) -> list[tuple[str, int]]:
    """The rest of its cluster, as nodes reach them."""
    if not (section := home.settings().broker):
        return []
    others = section.other_addresses()
    return [(from_elsewhere(host, address), _nodes_port(section, port)) for host, port in others]


def _nodes_port(section: BrokerSettings, hosts_port: int) -> int:
    return section.node_port or (_PLAIN_PORT if section.tls else hosts_port)


def nodes_broker(home: Home, address: str | None = None) -> NodesBroker | None:
    """An outside broker as nodes reach it, which is without TLS. Those here give no `address`."""
    section, passwords = home.settings().broker, home.secrets()
    if not section:
        return None
    port = _nodes_port(section, section.port)
    username, password = section.node_username, passwords.node_broker_password
    # A password that the host sends only under TLS must not cross the network in clear.
    if not username and not section.tls:
        username, password = section.username, passwords.broker_password
    secret = password.get_secret_value() if username and password else None
    host = section.host
    if address or ":" in host:  # no node has IPv6
        host = from_elsewhere(section.node_host or host, address)
    return NodesBroker(host, port, username, secret)
