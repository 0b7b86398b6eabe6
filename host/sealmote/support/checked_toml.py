"""TOML files checked against a model, with each fault given as one line that names its key."""

import difflib
import re
import tomllib
import unicodedata
from collections.abc import Iterator, Mapping
from contextlib import suppress
from enum import StrEnum
from pathlib import Path
from typing import Any, Self, TypeVar

import tomlkit
from pydantic import BaseModel, ConfigDict, ValidationError, model_validator

from .errors import UserError
from .files import read_text

# By the type of fault, where pydantic's words are of Python and not of the file.
_PLAIN_WORDS = {
    "missing": "missing; add it",
    "string_pattern_mismatch": "has a character that is not allowed, or is empty",
    **dict.fromkeys(("model_type", "dict_type"), "should be a table"),
    **dict.fromkeys(("tuple_type", "list_type"), "should be a list"),
    **dict.fromkeys(("too_short", "string_too_short"), "should not be empty"),
}


class Choice(StrEnum):
    """A word from a fixed list, in any letter case."""

    @classmethod
    def _missing_(cls, value: object) -> Self | None:
        return next((member for member in cls if member == str(value).strip().lower()), None)


class Section(BaseModel):
    """A table in which a misspelt key is an error, since ignoring it would hide the mistake."""

    model_config = ConfigDict(extra="forbid", frozen=True, hide_input_in_errors=True)

    @classmethod
    def hint(cls, key: str) -> str:
        """For a key that it does not have."""
        near = difflib.get_close_matches(key, cls.model_fields, 1)
        return f"did you mean {near[0]}?" if near else f"use {', '.join(cls.model_fields)}"

    @model_validator(mode="before")
    @classmethod
    def _known_keys(cls, table: Any) -> Any:
        for key, value in table.items() if isinstance(table, dict) else ():
            if key not in cls.model_fields:
                raise ValueError(f"unknown key {key!r}; {cls.hint(key.lower())}")
            # pydantic would read `true` as the number 1.
            if isinstance(value, bool) and "bool" not in str(cls.model_fields[key].annotation):
                raise ValueError(f"{key} cannot be true or false")
        return table


S = TypeVar("S", bound=Section)


def check(model: type[S], table: object, source: object) -> S:
    """The message never holds a value, which could be a secret."""
    try:
        return model.model_validate(table)
    except ValidationError as error:
        fault = error.errors()[0]
        key = ".".join(str(part) for part in fault["loc"] if part != "[key]")
        cause = fault["msg"].removeprefix("Value error, ").removeprefix("Input ")
        cause = _PLAIN_WORDS.get(fault["type"]) or cause[0].lower() + cause[1:]
        raise UserError(": ".join(filter(None, (str(source), key, cause)))) from None


def load(model: type[S], path: Path, newest_format: int = 1) -> S:
    text = read_text(path)
    try:
        table = tomllib.loads(text)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise UserError(f"{path} is not valid TOML: {error}; {_advice(text, error)}") from None
    version = table.get("format")
    if isinstance(version, int) and version > newest_format:
        raise UserError(f"{path} has format {version}, from a newer Sealmote; upgrade Sealmote")
    return check(model, table, path)


def _advice(text: str, error: Exception) -> str:
    """Names a character that passes for a space, a quote or nothing, as pasting leaves them."""
    if at := re.search(r"line (\d+), column (\d+)", str(error)):
        found = (text.split("\n")[int(at[1]) - 1] + " ")[int(at[2]) - 1]
        if not found.isascii() and unicodedata.category(found) in ("Zs", "Zl", "Cf", "Pi", "Pf"):
            return f"that is a {unicodedata.name(found).lower()}, so retype it"
    return "correct that line"


def updated(path: Path, section: str, name: str, values: Mapping[str, object]) -> str:
    """The file's text with these values in the table [section.name], and its comments kept."""
    text = read_text(path)
    wanted = tomllib.loads(text)
    wanted.setdefault(section, {}).setdefault(name, {}).update(values)
    # tomlkit misplaces a new table among dotted keys, so each way is checked by reading it back.
    for candidate in _edits(text, section, name, values):
        with suppress(tomllib.TOMLDecodeError):
            if tomllib.loads(candidate) == wanted:
                return candidate
    raise UserError(f"{path} is laid out in a way that cannot be edited; add [{section}.{name}]")


def without(path: Path, section: str, name: str) -> str:
    """The file's text without the table [section.name]."""
    document, wanted = tomlkit.parse(text := read_text(path)), tomllib.loads(text)
    del wanted[section][name]
    del document[section][name]
    left = tomlkit.dumps(document)
    with suppress(tomllib.TOMLDecodeError):
        if {section: {}} | tomllib.loads(left) == wanted:
            return left
    raise UserError(f"{path} is laid out in a way that cannot be edited; delete [{section}.{name}]")


def renamed(path: Path, section: str, old: str, new: str) -> str:
    """The file's text with [section.old] as [section.new], and all else as it is."""
    wanted = tomllib.loads(text := read_text(path))
    wanted[section][new] = wanted[section].pop(old)
    # In a table's heading or a dotted key, and then as a key within [section].
    for before in rf"[ \t]*\[?[ \t]*{section}[ \t]*\.[ \t]*", r"[ \t]*":
        key = rf"(?m)^({before}[\"']?){re.escape(old)}(?=[\"']?[ \t]*[].=])"
        with suppress(tomllib.TOMLDecodeError):
            if tomllib.loads(candidate := re.sub(key, rf"\g<1>{new}", text)) == wanted:
                return candidate
    raise UserError(f"{path} is laid out in a way that cannot be edited; use [{section}.{old}]")


def _edits(text: str, section: str, name: str, values: Mapping[str, object]) -> Iterator[str]:
    """The quickest first: tomlkit is slow to parse a large file."""
    yield f"{text.rstrip()}\n\n[{section}.{name}]\n{tomlkit.dumps(values)}"
    document = tomlkit.parse(text)
    tables = document.setdefault(section, tomlkit.table(is_super_table=True))
    if name in tables:
        tables[name].update(values)
    else:
        tables[name] = dict(values)
    yield tomlkit.dumps(document)
