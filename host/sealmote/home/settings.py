"""What sealmote.toml and secrets.toml may hold. docs/reference/commands.md describes each key."""

import ipaddress
import re
import unicodedata
from collections.abc import Callable
from ipaddress import IPv4Address, IPv4Interface
from typing import Annotated, Any, Literal, Self, get_args

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    SecretStr,
    WrapValidator,
    model_validator,
)

from ..support import checked_toml
from ..support.checked_toml import Choice
from .runtimes import Runtime

NODE_NAME = re.compile(r"[a-z0-9][a-z0-9-]{0,31}")
LONGEST_INTERVAL_S = 86_400


class Transport(Choice):
    MQTT = "mqtt"
    HTTP = "http"


class Agreement(Choice):
    STATIC = "static"
    EPHEMERAL = "ephemeral"


class Curve(Choice):
    X25519 = "x25519"
    P521 = "p521"
    X25519_MLKEM768 = "x25519-mlkem768"


class Cipher(Choice):
    CHACHA20 = "chacha20"
    AES128 = "aes128"
    AES192 = "aes192"
    AES256 = "aes256"


class Bus(Choice):
    I2C = "i2c"
    SPI = "spi"
    SIMULATED = "simulated"


BUS_ROLES = {Bus.I2C: ("sda", "scl"), Bus.SPI: ("sck", "mosi", "miso", "cs")}
# As NodeMCU and D1 mini boards print them.
_ESP8266_LABELS = {f"D{n}": gpio for n, gpio in enumerate((16, 5, 4, 0, 2, 14, 12, 13, 15))}


class Profile(Choice):
    SEALED = "sealed"
    CLASSIC = "classic"
    PLAIN = "plain"


class Updates(Choice):
    """What a node takes over the air."""

    ALL = "all"
    SETTINGS = "settings"
    NONE = "none"


class Part(Choice):
    GATEWAY = "gateway"
    OBSERVER = "observer"


def _matching(pattern: str, rule: str) -> AfterValidator:
    def checked(text: str) -> str:
        if not re.fullmatch(pattern, text):
            raise ValueError(rule)
        return text

    return AfterValidator(checked)


def checked_node_name(name: str) -> str:
    if NODE_NAME.fullmatch(name):
        return name
    rule = "use 1 to 32 lower-case letters, digits and hyphens, with no hyphen first"
    unaccented = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", name.casefold()))
    similar = "-".join(re.findall("[a-z0-9]+", unaccented))[:32]
    raise ValueError(f"{rule}, such as {similar}" if similar else rule)


def _ipv6_or_host(value: object, as_host: Callable[[object], str]) -> str:
    try:
        return str(ipaddress.IPv6Address(str(value).strip("[]")))
    except ValueError:
        return as_host(value)


def _i2c_address(value: object) -> int:
    """TOML reads 0x76 as a number. It may also be in quotes."""
    for address in (0x76, 0x77):
        if str(value).strip().lower() in (str(address), hex(address)):
            return address
    raise ValueError("a BME280 answers at 0x76 or 0x77; give one of those")


def _pin(value: object) -> int | str:
    """A label stays as it is, since it means another GPIO on the boards of other chips."""
    text = str(value).strip().upper()
    if text in _ESP8266_LABELS:
        return text
    number = re.fullmatch(r"(?:GPIO|IO)? ?(\d+)(?:\.0)?", text)
    if not number or int(number[1]) > 48:
        raise ValueError('give a GPIO number from 0 to 48, or an ESP8266 board\'s "D0" to "D8"')
    return int(number[1])


NodeName = Annotated[str, AfterValidator(checked_node_name)]
# The lengths keep a node's description and its MQTT packets within their buffers.
Host = Annotated[
    str,
    _matching(
        r"(?=.{1,64}$)[A-Za-z0-9_-]{1,63}(\.[A-Za-z0-9_-]+)*",
        "give an IPv4 address or a host name of at most 64 characters, with no port",
    ),
]
Prefix = Annotated[
    str,
    _matching(
        r"(?=.{1,48}$)[A-Za-z0-9_-]+(/[A-Za-z0-9_-]+)*",
        "use at most 48 letters, digits, hyphens and underscores, with / between levels",
    ),
]
Port = Annotated[int, Field(ge=0, le=65535)]
Pin = Annotated[int | str, BeforeValidator(_pin)] | None


def _host_and_port(text: str) -> str:
    found = re.fullmatch(r"(?=[^:]{1,64}(:|$))[\w-]+(\.[\w-]+)*(:(\d{1,5}))?", text, re.ASCII)
    if not found or not 0 < int(found[4] or 1) < 65536:
        raise ValueError('give an IPv4 address or a host name, as "broker2" or "broker2:1883"')
    return text


def _without_password(dsn: str) -> str:
    if re.search(r"password\s*=|://[^/@]*:[^@]*@", dsn, re.IGNORECASE):
        raise ValueError("leave the password out; it goes in secrets.toml, as postgres_password")
    return dsn


def checked_url(url: str) -> str:
    if not re.fullmatch(r"https?://(\[[0-9a-fA-F:]+\]|[\w-]+(\.[\w-]+)*)(:\d{1,5})?([/?].*)?", url):
        raise ValueError("give an address that starts with http:// or https://, with no password")
    return url


class Section(checked_toml.Section):
    @classmethod
    def hint(cls, key: str) -> str:
        """Points to another table or file, if the key belongs to just one."""
        if cls is not Secrets and "password" in key:
            names = [key] if key in Secrets.model_fields else _PASSWORDS
            return f"passwords go in secrets.toml, as {' or '.join(names)}"
        places = [place for place, table in _PLACES.items() if key in table.model_fields]
        if len(places) == 1:
            return f"it goes {places[0]} in sealmote.toml"
        return super().hint(key)


class Pins(Section):
    """GPIO numbers or labels. Those left out are the board's defaults."""

    sda: Pin = None
    scl: Pin = None
    sck: Pin = None
    mosi: Pin = None
    miso: Pin = None
    cs: Pin = None

    def numbers(self) -> dict[str, int]:
        pins = self.model_dump(exclude_none=True)
        return {role: _ESP8266_LABELS.get(pin, pin) for role, pin in pins.items()}


def _label(text: str) -> str:
    if not text.strip() or any(unicodedata.category(c) in ("Cc", "Cs", "Zl", "Zp") for c in text):
        raise ValueError("give one line of text, with no control character")
    return text.strip()


BATTERY_SETTINGS = ("send_every", "wake_pin", "fixed_address", "router", "remember_access_point")


class NodeSettings(Section):
    label: Annotated[str, Field(max_length=64), AfterValidator(_label)] | None = None
    app: str | None = Field(None, min_length=1)  # a file or a folder, relative to the home
    bme280: bool = True
    lab: bool = False
    profile: Profile = Profile.SEALED
    transport: Transport = Transport.MQTT
    agreement: Agreement = Agreement.STATIC
    curve: Curve = Curve.X25519
    cipher: Cipher = Cipher.CHACHA20
    interval_s: float = Field(10, ge=0, le=LONGEST_INTERVAL_S)
    backlog: int = Field(256, ge=1, le=65_535)
    temperature_offset_c: float = Field(0, ge=-20, le=20)
    humidity_follows_offset: bool = False
    altitude_m: float | None = Field(None, ge=-500, le=9000)
    deep_sleep: bool = False
    awake_limit_s: float = Field(15, ge=2, le=600)
    send_every: int = Field(1, ge=1, le=40)  # an ESP8266 keeps 40 readings through a sleep
    wake_pin: int | None = Field(None, ge=0, le=48)
    fixed_address: str | None = None
    router: str | None = None
    remember_access_point: bool = False
    cpu_mhz: Literal[80, 160, 240] | None = None
    wifi_power_saving: bool = True
    bus: Bus | None = None
    pins: Pins = Pins()
    i2c_device: int = Field(1, ge=0, le=255)
    i2c_address: Annotated[int, BeforeValidator(_i2c_address)] | None = None
    updates: Updates = Updates.ALL
    trial_s: float = Field(60, ge=1, le=3600)

    @model_validator(mode="after")
    def _is_allowed(self) -> Self:
        if self.profile is not Profile.SEALED and not self.lab:
            raise ValueError(
                f"{self.profile} is not authenticated; allow it with --lab or lab = true"
            )
        if self.lab and self.deep_sleep:
            raise ValueError("a lab node stays awake; turn off lab or deep_sleep")
        if self.lab and (self.app or not self.bme280):
            raise ValueError("a lab node measures a BME280 alone; turn off lab, or app and bme280")
        if self.profile is Profile.CLASSIC and self.curve is Curve.X25519_MLKEM768:
            raise ValueError("classic has no ML-KEM; choose x25519 or p521")
        return self

    @model_validator(mode="after")
    def _can_save_a_battery(self) -> Self:
        for name in BATTERY_SETTINGS:
            if getattr(self, name) != type(self).model_fields[name].default and not self.deep_sleep:
                raise ValueError(f"{name} is for a node that sleeps; add deep_sleep = true")
        if self.send_every > self.backlog:
            raise ValueError("send_every is over backlog, so readings would be lost; raise backlog")
        if self.fixed_address or self.router:
            example = 'as in fixed_address = "192.168.1.50/24" and router = "192.168.1.1"'
            try:
                own, router = IPv4Interface(self.fixed_address), IPv4Address(self.router)
            except ValueError:
                raise ValueError(f"give an address and its router, {example}") from None
            if router not in own.network or router == own.ip:
                raise ValueError(f"router is not another address of that network, {example}")
        return self


class ServeSettings(Section):
    listen: Host = "127.0.0.1"
    http_port: Port = 8266
    mqtt_port: Port = 1883


class _BrokerAddress(Section):
    host: Annotated[Host, WrapValidator(_ipv6_or_host)]
    port: int = Field(1883, ge=1, le=65535)
    username: str | None = Field(None, max_length=64)
    tls: bool = False
    ca_file: str | None = None  # relative to the home; without it, the system's authorities

    @model_validator(mode="before")
    @classmethod
    def _usual_port(cls, table: Any) -> Any:
        return {"port": 8883} | table if isinstance(table, dict) and table.get("tls") else table

    @model_validator(mode="after")
    def _is_verified(self) -> Self:
        if self.ca_file and not self.tls:
            raise ValueError("ca_file does nothing without TLS; add tls = true")
        return self


class BrokerSettings(_BrokerAddress):
    """Nodes have no TLS, so they may need another port, and should have another account."""

    node_host: Host | None = None
    node_port: int | None = Field(default=None, ge=1, le=65535)
    node_username: str | None = Field(default=None, max_length=64)
    others: tuple[Annotated[str, AfterValidator(_host_and_port)], ...] = Field((), max_length=7)

    def other_addresses(self) -> list[tuple[str, int]]:
        """Of the same cluster."""
        parts = (other.partition(":") for other in self.others)
        return [(host, int(port or self.port)) for host, _, port in parts]

    @model_validator(mode="after")
    def _nodes_can_dial(self) -> Self:
        if ":" in self.host and not self.node_host:
            raise ValueError("nodes have no IPv6; add node_host, with an IPv4 address or a name")
        return self


class StoreSettings(Section):
    retention_days: int | None = Field(default=None, ge=1, le=36_500)


class HomeAssistantSettings(_BrokerAddress):
    discovery_prefix: Prefix = "homeassistant"
    allow_orders: bool = False


class FeedSettings(_BrokerAddress):
    topic: Prefix = "readings"


class PostgresSettings(Section):
    dsn: Annotated[str, Field(min_length=1), AfterValidator(_without_password)]


class AlertSettings(Section):
    """With no `url`, secrets.toml has it."""

    url: Annotated[str, AfterValidator(checked_url)] | None = Field(None, repr=False)


class DashboardSettings(Section):
    enabled: bool = True
    listen: Host = "127.0.0.1"
    port: Port = 8267
    allow_orders: bool = False


class NetworkSettings(Section):
    """How boards reach this home."""

    wifi_ssid: str | None = Field(default=None, min_length=1, max_length=32)
    address: Host | None = None
    next_wifi_ssid: str | None = Field(default=None, min_length=1, max_length=32)
    next_address: Host | None = None


class ClassicSettings(Section):
    """With no `key_server`, the gateway is that. docs/experiments/classic.md describes each key."""

    key_server: Host | None = None
    key_server_port: int = Field(default=5000, ge=1, le=65535)
    ntp_server: Host | None = None
    ntp_port: int = Field(default=123, ge=1, le=65535)
    utc_offset_minutes: int = Field(default=0, ge=-720, le=840)


class FaultKind(Choice):
    DELAY = "delay"
    LOSS = "loss"
    OUTAGE = "outage"
    NODE = "node"
    BROKER = "broker"
    OBSERVER = "observer"


class DemoSettings(Section):
    """Only `sealmote demo` reads these. docs/first-node/demo.md describes each key."""

    seconds: float = Field(default=15, ge=1, le=86_400)
    runtimes: dict[NodeName, Runtime] = Field(default_factory=dict)
    faults: tuple[FaultKind, ...] = ()
    experiment: bool = False


class Settings(Section):
    format: Literal[1] = 1
    name: Annotated[str, Field(max_length=64), AfterValidator(_label)] | None = None
    prefix: Prefix = "sealmote"
    serve: ServeSettings = ServeSettings()
    network: NetworkSettings = NetworkSettings()
    broker: BrokerSettings | None = None
    home_assistant: HomeAssistantSettings | None = None
    postgres: PostgresSettings | None = None
    feed: FeedSettings | None = None
    alerts: AlertSettings | None = None
    dashboard: DashboardSettings = DashboardSettings()
    store: StoreSettings = StoreSettings()
    classic: ClassicSettings = ClassicSettings()
    demo: DemoSettings = DemoSettings()
    nodes: dict[NodeName, NodeSettings] = Field(default_factory=dict)

    def lab_nodes(self) -> set[str]:
        return {name for name, node in self.nodes.items() if node.lab}


class Secrets(Section):
    format: Literal[1] = 1
    wifi_password: SecretStr | None = None
    next_wifi_password: SecretStr | None = None
    broker_password: SecretStr | None = None
    node_broker_password: SecretStr | None = None
    home_assistant_password: SecretStr | None = None
    dashboard_password: SecretStr | None = None
    postgres_password: SecretStr | None = None
    feed_password: SecretStr | None = None
    alerts_url: SecretStr | None = None
    alerts_token: SecretStr | None = None


_PASSWORDS = [name for name in Secrets.model_fields if name.endswith("_password")]
_PLACES: dict[str, type[Section]] = {"at the top": Settings, "under [nodes.NAME]": NodeSettings}
_PLACES |= {
    f"under [{name}]": table
    for name, field in Settings.model_fields.items()
    for table in get_args(field.annotation) or [field.annotation]
    if name != "nodes" and isinstance(table, type) and issubclass(table, Section)
}
