"""The topics and payloads that Home Assistant reads. docs/home/home-assistant.md lists them."""

import json
from dataclasses import dataclass
from typing import Any, NamedTuple

from sealnode import VERSION

from ...home.derived import DEW_POINT, SEA_LEVEL_PRESSURE
from ...store.values import BME280, Value

ONLINE, OFFLINE = "online", "offline"
_DEFAULT_BIRTH = "homeassistant/status"  # it stays there when the discovery prefix is changed


# The keys of the BME280's entities, which their unique ids end in.
_BUILT_IN = {
    "temperature": BME280[0],
    "humidity": BME280[1],
    "pressure": BME280[2],
    "dew_point": DEW_POINT,
    "sea_level_pressure": SEA_LEVEL_PRESSURE,
}
_DIAGNOSTICS = {
    "signal": Value("sensor", "signal_dbm", "dBm", 0, "signal_strength"),
    "last_contact": Value("sensor", "last_contact", device_class="timestamp"),
    "backlog": Value("sensor", "backlog", decimals=0),
}
_ORDERS_WAITING = Value("sensor", "orders_waiting", decimals=0)
_READ_ONLY = {"switch": "binary_sensor", "number": "sensor"}
_TOTALS = ("energy", "gas", "water", "volume")  # Home Assistant refuses these as measurements
_NO_STATISTICS = ("monetary", "date", "timestamp", "enum", "wind_direction")
_SENSORS = {
    "bme280": "BME280",
    "bmp280": "BMP280",
    "simulated": "Simulated sensor",
    "replay": "Replayed readings",
    "missing": "No sensor",
    "none": "Node",
}
_RUNTIMES = {
    "emulated": " on an emulated board",
    "modelled": " on an emulated board",
    "host": " on a computer",
}
_NOT_MEASURED = {"simulated": "simulated", "replay": "replayed"}


@dataclass(frozen=True)
class Topics:
    discovery_prefix: str
    home_id: str
    allow_orders: bool = False

    @property
    def bridge(self) -> str:
        return f"sealmote/{self.home_id}/status"

    @property
    def births(self) -> set[str]:
        return {_DEFAULT_BIRTH, f"{self.discovery_prefix}/status"}

    def config(self, node: str) -> str:
        return f"{self.discovery_prefix}/device/sealmote_{self.home_id}/{node}/config"

    def status(self, node: str) -> str:
        return f"sealmote/{self.home_id}/{node}/status"

    def state(self, node: str) -> str:
        return f"sealmote/{self.home_id}/{node}/state"

    def diagnostics(self, node: str) -> str:
        return f"sealmote/{self.home_id}/{node}/diagnostics"

    def order(self, node: str, name: str) -> str:
        return f"sealmote/{self.home_id}/{node}/set/{name}"


class Description(NamedTuple):
    """All that a node's discovery depends on."""

    about: str  # JSON
    silence_s: int
    label: str | None = None
    has_altitude: bool = False
    declared: tuple[Value, ...] = ()
    ever_declared: tuple[Value, ...] = ()


def discovery(topics: Topics, node: str, description: Description) -> str:
    described = {key: str(value) for key, value in json.loads(description.about).items()}
    name = description.label or node
    sensor, runtime = described.get("sensor", ""), described.get("runtime", "")
    mark = _NOT_MEASURED.get(sensor) or ("emulated" if runtime in ("emulated", "modelled") else "")
    identifier = f"sealmote_{topics.home_id}_{node}"
    device = {
        "identifiers": [identifier],
        "name": f"{name} ({mark})" if mark else name,
        "manufacturer": "Sealmote",
        "model": _SENSORS.get(sensor, "Unknown sensor") + _RUNTIMES.get(runtime, ""),
        "hw_version": described.get("machine"),
        "sw_version": described.get("firmware"),
    }
    components = _components(topics, node, description, has_bme280=sensor != "none")
    for key, component in components.items():
        if len(component) > 1:
            component["unique_id"] = f"{identifier}_{key}"
    return json.dumps(
        {
            "device": {key: value for key, value in device.items() if value},
            "origin": {"name": "Sealmote", "sw_version": VERSION},
            "state_topic": topics.state(node),
            "availability": [{"topic": topics.bridge}, {"topic": topics.status(node)}],
            "availability_mode": "all",
            "components": components,
        }
    )


def _components(
    topics: Topics, node: str, description: Description, has_bme280: bool
) -> dict[str, dict[str, Any]]:
    """One that has only its platform is removed, as Home Assistant's device discovery has it."""
    found: dict[str, dict[str, Any]] = {
        key: {"platform": "sensor"} for key in (*_BUILT_IN, "orders_waiting")
    }
    for value in description.ever_declared:
        for platform in value.kind, _READ_ONLY.get(value.kind, value.kind):
            found[f"{platform}_{value.name}"] = {"platform": platform}
    expiry = {"expire_after": description.silence_s}
    for key, value in _BUILT_IN.items() if has_bme280 else ():
        if value is not SEA_LEVEL_PRESSURE or description.has_altitude:
            found[key] = _entity(value, None if value in BME280 else key) | expiry
    diagnostics = dict(_DIAGNOSTICS)
    for value in description.declared:
        if value.takes_orders:
            diagnostics["orders_waiting"] = _ORDERS_WAITING
        if value.takes_orders and topics.allow_orders:
            more: dict[str, Any] = {"command_topic": topics.order(node, value.name)}
        elif value.kind == "button":
            continue
        else:  # the classes of controls are not those of sensors
            more = expiry
            if value.takes_orders:
                value = value._replace(kind=_READ_ONLY[value.kind], device_class=None)
        found[f"{value.kind}_{value.name}"] = _entity(value, value.name) | more
    for key, value in diagnostics.items():
        found[key] = _entity(value, key) | {
            "entity_category": "diagnostic",
            "state_topic": topics.diagnostics(node),
            "availability": [{"topic": topics.bridge}],  # they matter most when the node is silent
        }
    return found


def _entity(value: Value, name: str | None) -> dict[str, Any]:
    """With no `name`, Home Assistant names it after its class, in the user's language."""
    entity: dict[str, Any] = {
        "platform": value.kind,
        "name": name and name.replace("_", " ").capitalize(),
        "device_class": value.device_class,
        "unit_of_measurement": value.unit,
    }
    if value.kind != "button":  # JSON's null is rendered as None, which is shown as unknown
        entity["value_template"] = f"{{{{ value_json['{value.name}'] }}}}"
    if value.is_on_or_off:
        entity |= {"payload_on": "1", "payload_off": "0"}
    elif value.kind == "number":
        entity |= {"min": value.low, "max": value.high, "step": max(value.step or 0, 0.001)}
    elif value.kind == "sensor":
        entity["suggested_display_precision"] = value.decimals
        if value.device_class not in _NO_STATISTICS:
            is_total = value.device_class in _TOTALS
            entity["state_class"] = "total_increasing" if is_total else "measurement"
    return {key: setting for key, setting in entity.items() if setting is not None}
