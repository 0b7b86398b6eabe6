"""What the unix port and the emulated board freeze. The manifest tool runs this in this folder."""

# ruff: noqa: F821

include("node_manifest.py")
include("$(MPY_DIR)/extmod/asyncio")
package("umqtt", ["simple.py"], base_path="$(UMQTT_DIR)")
