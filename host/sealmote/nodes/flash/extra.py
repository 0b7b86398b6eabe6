"""Checks for the [flash] extra, before the modules that import its packages."""

import importlib.util

from ...support.errors import UserError


def require_tools(tools: tuple[str, ...] = ("mpremote",)) -> None:
    for tool in tools:
        if not importlib.util.find_spec(tool.replace("-", "_")):
            raise UserError(f"{tool} is missing; install Sealmote's extra: pip install '.[flash]'")
