"""The topics and payloads that Home Assistant reads. docs/home/home-assistant.md lists them."""

import json
from dataclasses import dataclass
from typing import NamedTuple

from sealnode import VERSION

from ...store.latest import Reading

ONLINE, OFFLINE = "online", "offline"
_DEFAULT_BIRTH = "homeassistant/status"  # it stays there when the discovery prefix is changed


class _Quantity(NamedTuple):
    column: str
    device_class: str
    unit: str
    decimals: int


_QUANTITIES = {
    "temperature": _Quantity("temperature_c", "temperature", "°C", 1),
    "humidity": _Quantity("humidity_pct", "humidity", "%", 0),
    "pressure": _Quantity("pressure_hpa", "atmospheric_pressure", "hPa", 1),
}
_SENSORS = {
    "bme280": "BME280",
    "bmp280": "BMP280",
    "simulated": "Simulated sensor",
    "replay": "Replayed readings",
    "missing": "No sensor",
}
_RUNTIMES = {"emulated": " on an emulated board", "host": " on a computer"}
_NOT_MEASURED = {"simulated": "simulated", "replay": "replayed"}


@dataclass(frozen=True)
class Topics:
    discovery_prefix: str
    home_id: str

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


def discovery(topics: Topics, node: str, about: str, silence_s: int) -> str:
    described = {key: str(value) for key, value in json.loads(about).items()}
    sensor, runtime = described.get("sensor", ""), described.get("runtime", "")
    mark = _NOT_MEASURED.get(sensor) or ("emulated" if runtime == "emulated" else "")
    identifier = f"sealmote_{topics.home_id}_{node}"
    device = {
        "identifiers": [identifier],
        "name": f"{node} ({mark})" if mark else node,
        "manufacturer": "Sealmote",
        "model": _SENSORS.get(sensor, "Unknown sensor") + _RUNTIMES.get(runtime, ""),
        "hw_version": described.get("machine"),
        "sw_version": described.get("firmware"),
    }
    components = {
        name: {
            "platform": "sensor",
            "unique_id": f"{identifier}_{name}",
            "device_class": quantity.device_class,
            "unit_of_measurement": quantity.unit,
            "state_class": "measurement",
            "suggested_display_precision": quantity.decimals,
            # JSON's null is rendered as None, which Home Assistant shows as unknown.
            "value_template": f"{{{{ value_json.{quantity.column} }}}}",
            "expire_after": silence_s,
        }
        for name, quantity in _QUANTITIES.items()
    }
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


def state(reading: Reading) -> str:
    return json.dumps({each.column: getattr(reading, each.column) for each in _QUANTITIES.values()})
