"""Shows a home's authenticated readings in Home Assistant, by MQTT device discovery."""
