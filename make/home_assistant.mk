# Home Assistant needs a newer Python than Sealmote, so it has an environment of its own.
HOME_ASSISTANT_VERSION := 2026.12.2
# A version for uv to find or fetch, or the path of a Python.
HOME_ASSISTANT_PYTHON ?= 3.14
HOME_ASSISTANT_ENV := build/home-assistant-$(HOME_ASSISTANT_VERSION)

.PHONY: home-assistant-check

home-assistant-check: setup $(HOME_ASSISTANT_ENV)/installed ## show nodes in a real Home Assistant core
	SEALMOTE_HOME_ASSISTANT=$(abspath $(HOME_ASSISTANT_ENV))/bin/python \
		$(BIN)/pytest -q tests/host/outputs/home_assistant/check_core.py

# Home Assistant would fetch the last two itself, for its MQTT integration. Its constraints pin them.
$(HOME_ASSISTANT_ENV)/installed: | setup
	$(BIN)/uv venv -q --clear --python $(HOME_ASSISTANT_PYTHON) $(@D)
	$(BIN)/uv pip install -q --python $(@D) homeassistant==$(HOME_ASSISTANT_VERSION)
	$(BIN)/uv pip install -q --python $(@D) paho-mqtt aiohasupervisor \
		-c $(@D)/lib/python*/site-packages/homeassistant/package_constraints.txt
	@touch $@
