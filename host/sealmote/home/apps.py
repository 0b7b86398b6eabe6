"""The files of a node's app, as the maker keeps them."""

import ast
from pathlib import Path

from ..support.errors import UserError
from ..support.files import read_text

_MOST_FILES = 32
_MOST_BYTES = 256 * 1024


def files_of(base: Path, app: str) -> dict[str, bytes]:
    """By their paths within the package that it becomes. A single file is its __init__.py."""
    path = base / app
    if not path.exists():
        raise UserError(f"the app {path} does not exist; correct app in sealmote.toml")
    sources = _in_folder(path) if path.is_dir() else {"__init__.py": path}
    if "__init__.py" not in sources:
        raise UserError(
            f"the app {path} is a folder, so its setup(node) goes in {path}/__init__.py"
        )
    if len(sources) > _MOST_FILES or sum(p.stat().st_size for p in sources.values()) > _MOST_BYTES:
        raise UserError(f"the app {path} is over {_MOST_FILES} files or {_MOST_BYTES >> 10} KB")
    return {
        name: _source(file, name == "__init__.py") if name.endswith(".py") else file.read_bytes()
        for name, file in sources.items()
    }


def copy(base: Path, app: str, target: Path) -> None:
    """As a file or a folder, like the original."""
    is_folder = (base / app).is_dir()
    for name, content in files_of(base, app).items():
        file = target / name if is_folder else target
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(content)


def _in_folder(folder: Path) -> dict[str, Path]:
    found = {path.relative_to(folder): path for path in sorted(folder.rglob("*")) if path.is_file()}
    return {
        name.as_posix(): path
        for name, path in found.items()
        if not any(part.startswith(".") or part == "__pycache__" for part in name.parts)
    }


def _source(file: Path, is_entry: bool) -> bytes:
    """As UTF-8 with no byte-order mark, which is all that MicroPython reads."""
    try:
        tree = ast.parse(text := read_text(file))
    except (SyntaxError, ValueError) as error:
        line = f", line {error.lineno}" if isinstance(error, SyntaxError) and error.lineno else ""
        raise UserError(f"{file}{line}: {getattr(error, 'msg', error)}") from None
    names = {
        getattr(part, field, None)
        for part in ast.walk(tree)
        for field in ("name", "asname", "id", "attr")
    }
    if is_entry and not names & {"setup", "connect"}:
        raise UserError(f"{file} has no setup(node), and does not call sealnode.connect()")
    return text.encode()
