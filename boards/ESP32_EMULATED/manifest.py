"""Of all that official firmware freezes, a node imports only this."""

# ruff: noqa: F821

package("umqtt", ["simple.py"], base_path="$(UMQTT_DIR)")
