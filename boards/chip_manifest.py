"""What a real chip freezes. Each board's manifest includes this, and names its `port`."""

# ruff: noqa: F821

freeze("$(PORT_DIR)/modules")  # _boot.py, and what it needs to make and mount the file system
include("node_manifest.py", port=options.port)
package("umqtt", ["simple.py"], base_path="$(MPY_LIB_DIR)/micropython/umqtt.simple")

# What both ports' own manifests freeze, for apps. The bundle has mip, requests and ntptime.
include("$(MPY_DIR)/extmod/asyncio")
for name in ("bundle-networking", "dht", "ds18x20", "neopixel", "onewire"):
    require(name)
