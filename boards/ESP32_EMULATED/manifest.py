"""Of all that official firmware freezes, what a node and its app can use here."""

# ruff: noqa: F821

include("$(MPY_DIR)/extmod/asyncio")
package("umqtt", ["simple.py"], base_path="$(UMQTT_DIR)")
