"""Runs Home Assistant's core and its MQTT integration, in Home Assistant's own environment.

The first line of input is the integration's settings. Each later one is answered with the entities
and the log, as JSON, after any action that it names. It stops at the end of its input.
"""

import asyncio
import json
import logging
import sys
from pathlib import Path

from homeassistant import bootstrap, config_entries, core, loader
from homeassistant.components.mqtt.const import CONFIG_ENTRY_MINOR_VERSION, CONFIG_ENTRY_VERSION
from homeassistant.core_config import async_process_ha_core_config
from homeassistant.helpers import device_registry, entity_registry
from homeassistant.setup import async_setup_component


class Complaints(logging.Handler):
    def __init__(self):
        super().__init__(logging.WARNING)
        self.lines = []

    def emit(self, record):
        self.lines.append(f"{record.name}: {self.format(record)}")


async def start(folder, settings):
    (folder / "configuration.yaml").touch()
    hass = core.HomeAssistant(str(folder))
    hass.config.skip_pip = True
    loader.async_setup(hass)
    hass.config_entries = config_entries.ConfigEntries(hass, {})
    assert await bootstrap.async_load_base_functionality(hass)
    await async_process_ha_core_config(hass, {})
    # The web server would listen on every address, and discovery has no use for it.
    for unused in ("http", "file_upload", "websocket_api"):
        hass.config.components.add(unused)
    assert await async_setup_component(hass, "mqtt", {})
    if not hass.config_entries.async_entries("mqtt"):
        entry = config_entries.ConfigEntry(
            domain="mqtt",
            title="MQTT",
            data=settings,
            options={},
            source="user",
            version=CONFIG_ENTRY_VERSION,
            minor_version=CONFIG_ENTRY_MINOR_VERSION,
            unique_id=None,
            discovery_keys={},
            subentries_data=[],
        )
        await hass.config_entries.async_add(entry)
    await hass.async_start()
    return hass


def entities(hass):
    found = {}
    for entry in entity_registry.async_get(hass).entities.values():
        state = hass.states.get(entry.entity_id)
        found[entry.unique_id] = {
            "entity_id": entry.entity_id,
            "device": device_registry.async_get(hass).async_get(entry.device_id).name,
            "state": state and state.state,
            "unit": state and state.attributes.get("unit_of_measurement"),
        }
    return found


async def main():
    complaints = Complaints()
    logging.basicConfig(handlers=[complaints, logging.StreamHandler()])
    hass = await start(Path(sys.argv[1]), json.loads(sys.stdin.readline()))
    while line := await asyncio.to_thread(sys.stdin.readline):
        if line.strip():
            await hass.services.async_call(*json.loads(line), blocking=True)
        print(json.dumps({"entities": entities(hass), "log": complaints.lines}), flush=True)
    await hass.async_stop()


if __name__ == "__main__":
    asyncio.run(main())
