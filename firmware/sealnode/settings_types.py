"""The keys of node.json, as types that mypy holds both the host and the node to.

No board has this file: the node imports it only under `if False:`.
"""

from typing import Any, Generic, NotRequired, TypedDict, TypeVar

Secret = TypeVar("Secret", str, bytes)


class WifiCredentials(TypedDict, total=False):
    wifi_ssid: str
    wifi_password: str  # empty for an open network


class RunChanges(TypedDict, total=False):
    """What a demo may replace, for one run."""

    http_port: int
    mqtt_port: int
    key_port: int
    drain_ms: int
    announce: bool
    watched: bool


class Battery(TypedDict, total=False):
    send_every: int  # wakes
    wake_pin: int
    address: list[str]  # its own, the mask, the router and the name server
    remember_access_point: bool


class _Fields(WifiCredentials, Generic[Secret]):
    format: int
    name: str
    generation: int  # of the key
    key: Secret
    seed: Secret  # mixed into each ephemeral key

    lab: bool
    # Each of these five is a name from its list in protocol/frames.py.
    profile: str
    transport: str
    agreement: str
    curve: str
    cipher: str

    interval_ms: int
    backlog: int  # readings
    temperature_offset: int  # 0.01 degC
    deep_sleep: bool
    awake_limit_ms: int
    cpu_mhz: int | None
    wifi_power_saving: bool

    bus: str | None  # "i2c", "spi" or "simulated"
    pins: dict[str, int]  # GPIO numbers, by the roles in boards/pins.py
    i2c_device: int  # the N of Linux's /dev/i2c-N
    i2c_address: int | None

    # Each of these four is there only when it applies.
    battery: NotRequired[Battery]
    app: NotRequired[str]  # its path in the home, for messages. A folder's ends in "/"
    no_bme280: NotRequired[bool]
    humidity_follows_offset: NotRequired[bool]

    mark: NotRequired[
        Secret
    ]  # no secret, but in hex too: what the home calls these settings and their code
    updates: NotRequired[str]  # "settings" or "none", for a node that refuses more
    ways: NotRequired[list[dict[str, Any]]]  # other networks and servers, by the keys they change
    way_ms: NotRequired[int]  # how long each is tried

    # Only the file that an update made has these.
    update: NotRequired[str]  # its id, in hex
    trial_ms: NotRequired[int]
    new_code: NotRequired[bool]  # whether it brought any
    folders: NotRequired[dict[str, str]]  # of each package that came over the air

    prefix: str
    http_host: str
    http_port: int
    mqtt_host: str
    mqtt_port: int
    username: NotRequired[str]
    password: NotRequired[str]
    timeout_ms: int
    keepalive_s: int
    drain_ms: int  # how long a finite run waits for its last acknowledgements

    # Only a lab node has these, for the classic profile.
    key_host: NotRequired[str]
    key_port: NotRequired[int]
    ntp_host: NotRequired[str | None]
    ntp_port: NotRequired[int]
    utc_offset_minutes: NotRequired[int]
    introduce: NotRequired[bool]  # first describe the node in a sealed session

    # Only a run on the host's machine has these.
    count: NotRequired[int | None]
    duration_ms: NotRequired[int]  # when the run ends, by the board's clock
    replay: NotRequired[str]  # a file's name
    announce: NotRequired[bool]  # print each reading as it is taken
    watched: NotRequired[bool]  # `node run` ends an app's function that blocks

    # A lab node or an app sets these, and they are never in the file.
    hello_records: NotRequired[bytes]
    payload_bytes: NotRequired[int]
    patience_ms: NotRequired[int]
    topic: NotRequired[str]
    # A start sets these. They are lists, so that emptying one reaches every copy of the settings.
    trial: NotRequired[list[Any]]  # the Trial, until the update is kept
    went_back: NotRequired[list[bool]]  # until the observer has been told


NodeFile = _Fields[str]  # as the host writes it, with the secrets in hex
Settings = _Fields[bytes]  # as the node holds it
