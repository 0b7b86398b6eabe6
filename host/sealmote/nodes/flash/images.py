"""Chooses a board's firmware image: the user's, the official one, or one that is built and kept."""

import hashlib
import os
from collections.abc import Set
from contextlib import suppress
from pathlib import Path

from filelock import FileLock

from ...support.errors import UserError
from ...support.folders import user_cache
from . import building, official
from .dialogue import Dialogue
from .esptool import Chip
from .image_check import check

_BUILD_SETTINGS = ("MICROPY_DIR", "SEALMOTE_TOOLCHAIN_IMAGE", "IDF_PATH", "LWCRYPTO")


def builds(board: str, build: bool) -> bool:
    """Whether the board gets Sealmote's own image, and not the official firmware."""
    return board == "ESP8266" or build or bool(os.environ.get("MICROPY_DIR"))


def needs(
    board: str, user_image: Path | None, build: bool, extras: Set[str] = frozenset()
) -> list[str]:
    """A line for each download and tool. Changes nothing, and uses no network."""
    if user_image:
        return []
    if not builds(board, build):
        return [official.firmware(board).describe()]
    if (image := _cached(board, extras)).exists():
        return [f"Sealmote's firmware (built before, cached as {image})"]
    return building.needs(board)


def obtain(
    chip: Chip,
    user_image: Path | None,
    build: bool,
    dialogue: Dialogue,
    extras: Set[str] = frozenset(),
) -> Path:
    """An image that has been checked. The board is not touched."""
    if not user_image and builds(chip.board, build):
        return _built(chip, extras, dialogue)
    if not (image := user_image):
        firmware = official.firmware(chip.board)
        dialogue.permit([] if firmware.is_cached() else [firmware.describe()])
        image = firmware.fetch(dialogue)
    check(chip, image)
    return image


def _built(chip: Chip, extras: Set[str], dialogue: Dialogue) -> Path:
    try:
        image = _cached(chip.board, extras)
        image.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(image.with_name("lock")):
            with suppress(UserError):  # it is not there, or is damaged
                check(chip, image)
                return image
            draft = image.with_name(f"{chip.board}.bin")
            building.build(_plan(chip.board, extras), draft, dialogue)
            check(chip, draft)
            return draft.replace(image)
    except OSError as error:
        raise UserError(
            f"cannot build firmware ({error.filename}: {error.strerror}); give one with --image"
        ) from None


def _plan(board: str, extras: Set[str]) -> building.Plan:
    try:
        return building.plan(board, extras)
    except UserError as error:
        raise UserError(f"{error}, or give an image with --image") from None


def _cached(board: str, extras: Set[str]) -> Path:
    """Named by all that a build depends on."""
    digest = hashlib.sha256(repr([os.environ.get(name) for name in _BUILD_SETTINGS]).encode())
    tops = [*building.INPUTS.values(), Path(building.__file__), official.FILE]
    if checkout := os.environ.get("MICROPY_DIR"):
        # The core changes with each release, and git logs each move to another commit.
        tops += [Path(checkout).expanduser() / name for name in ("py", ".git/logs/HEAD")]
    for top in tops:
        for file in sorted([top, *top.rglob("*")]):
            relative = file.relative_to(top.parent)
            if file.is_file() and "__pycache__" not in relative.parts:
                digest.update(bytes(relative) + b"\0" + hashlib.sha256(file.read_bytes()).digest())
    name = "-".join([board, *sorted(extras), digest.hexdigest()[:16]])
    return user_cache() / "images" / f"{name}.bin"
