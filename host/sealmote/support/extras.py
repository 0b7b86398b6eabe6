"""Checks for the packages of an extra, before the modules that import them."""

from importlib.util import find_spec

from .errors import UserError


def require(extra: str, *modules: str) -> None:
    for name in modules:
        if not find_spec(name):
            raise UserError(f"{name} is missing; add Sealmote's extra: pip install '.[{extra}]'")
