"""How a board reaches the home: Wi-Fi, this machine's address, and a `serve` to report to."""

import socket
from collections.abc import Iterator
from contextlib import contextmanager

import tomlkit

from sealnode.settings_types import WifiCredentials

from ...home.folder import Home
from ...home.provisioning import check_wifi, from_elsewhere, is_own, nodes_broker, saved_wifi
from ...home.serve_process import ServeProcess
from ...home.settings import NetworkSettings, NodeSettings, Settings, Transport
from ...support import checked_toml
from ...support.errors import UserError
from ...support.files import read_text, write_private
from .dialogue import Dialogue

_ELSEWHERE = "192.0.2.1"  # reserved for examples, so only the default route leads there
LOOPBACK = (
    'the home listens on loopback only, so the board cannot reach it; set listen = "0.0.0.0"'
    " under [serve] in sealmote.toml, and start `sealmote serve` again"
)


def wifi(home: Home, dialogue: Dialogue) -> WifiCredentials:
    """The entries for node.json."""
    ssid, saved = saved_wifi(home)
    if ssid and saved is not None:
        return {"wifi_ssid": ssid, "wifi_password": saved}
    if not dialogue.interactive:
        raise UserError(
            "the Wi-Fi network is not known; set wifi_ssid under [network] in sealmote.toml,"
            " and wifi_password in secrets.toml"
        )
    ssid = ssid or dialogue.text("Wi-Fi network (2.4 GHz)")
    checked_toml.check(NetworkSettings, {"wifi_ssid": ssid}, "the answer")
    password = dialogue.secret("Wi-Fi password") if saved is None else saved
    check_wifi(ssid, password)
    if dialogue.offer("Save these in the home, for the next board?"):
        _save_setting(home, "network", "wifi_ssid", ssid)
        with home.editing():
            path = home.secrets_file
            secrets = tomlkit.parse(read_text(path) if path.exists() else "")
            secrets["wifi_password"] = password
            write_private(path, tomlkit.dumps(secrets))
    return {"wifi_ssid": ssid, "wifi_password": password}


def _save_setting(home: Home, section: str, key: str, value: str) -> None:
    with home.editing():
        document = tomlkit.parse(read_text(home.settings_file))
        document.setdefault(section, tomlkit.table())[key] = value
        text = tomlkit.dumps(document)
        checked_toml.check(Settings, tomlkit.parse(text).unwrap(), home.settings_file)
        write_private(home.settings_file, text)


def address(home: Home) -> str:
    if configured := home.settings().network.address:
        return configured
    listen = home.serving().listen
    return address_towards(_ELSEWHERE) if is_own(listen) else listen


def address_towards(destination: str) -> str:
    """Connecting a datagram socket only looks the route up. It sends nothing."""
    with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as lookup:
        try:
            lookup.connect((destination, 9))
        except OSError:
            raise UserError(
                "this machine's address is not known; set address under [network] in sealmote.toml"
            ) from None
        return str(lookup.getsockname()[0])


def _loopback(host: str) -> bool:
    return is_own(host) and host != "0.0.0.0"


def destination(home: Home, node: NodeSettings, address: str) -> tuple[str, int]:
    """Where the node sends its readings, if it knows this machine as `address`."""
    if node.transport is Transport.HTTP:
        return address, home.serving().http_port
    broker = nodes_broker(home, address)
    return (broker.host, broker.port) if broker else (address, home.serving().mqtt_port)


def doubts(home: Home, node: NodeSettings, address: str, may_be_esp8266: bool) -> Iterator[str]:
    """Why a board might not reach the hosts that it is given."""
    settings = home.settings()
    host, port = destination(home, node, address)
    ours = not settings.broker or node.transport is Transport.HTTP
    if is_own(host):
        yield f"to a board, {host} is the board itself; correct address under [network]"
    elif not ours and host == address:
        yield f"the broker is on this machine, and must listen on {host}:{port} for the board"
    if ours and not (settings.serve.http_port and settings.serve.mqtt_port):
        yield "a port of 0 under [serve] changes each time, and a board's cannot"
    lab = (settings.classic.key_server or address, settings.classic.ntp_server) if node.lab else ()
    for each in sorted({from_elsewhere(each, address) for each in (host, *lab) if each}):
        if may_be_esp8266 and each.lower().endswith(".local"):
            yield f"an ESP8266 has no mDNS, so it may not find {each}; give its numeric address"


def shut_out(home: Home, name: str, dialled: str) -> bool:
    """Whether the node must dial a `serve` that listens on loopback only."""
    settings = home.settings()
    node = settings.nodes.get(name)
    dials_us = not settings.broker or (node is not None and node.transport is Transport.HTTP)
    return dials_us and _loopback(home.serving().listen) and not _loopback(dialled)


def offer_to_listen(home: Home, dialogue: Dialogue) -> None:
    question = "This home listens on loopback only. Let nodes on your network in?"
    if not home.is_served() and dialogue.offer(question):
        _save_setting(home, "serve", "listen", "0.0.0.0")


@contextmanager
def served(home: Home) -> Iterator[bool]:
    """Runs `serve` for the while, unless one is running. Yields whether it had to."""
    if home.is_served():
        yield False
        return
    with ServeProcess(home) as serve:
        serve.await_ready()
        yield True
