"""Reading the text files that people edit, and writing files that a crash cannot tear."""

import math
import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path

import charset_normalizer
import filelock

from .errors import UserError

_LARGEST_TEXT_BYTES = 4 << 20
_LEAST_SAMPLE_BYTES = 600  # the library takes a few dozen bytes of anything for UTF-16
# A settings file holds passwords, which a guess at its code page could change unnoticed.
_SETTINGS_ENCODINGS = ["utf_8", "utf_16"]


def encoding_of(content: bytes, candidates: list[str]) -> str | None:
    """The likeliest of those that can decode it, however unlike prose the result is."""
    sample = content * (1 + _LEAST_SAMPLE_BYTES // (len(content) or 1))
    match = charset_normalizer.from_bytes(
        sample, cp_isolation=candidates, threshold=math.inf, preemptive_behaviour=False
    ).best()
    return match.encoding if match else None


def read_text(path: Path) -> str:
    """Accepts what editors on any system save: a byte-order mark, UTF-16, CRLF."""
    with path.open("rb") as file:
        raw = file.read(_LARGEST_TEXT_BYTES + 1)
    if len(raw) > _LARGEST_TEXT_BYTES:
        raise UserError(f"{path} is over 4 MB; check that it is the file you meant")
    if not (encoding := encoding_of(raw, _SETTINGS_ENCODINGS)):
        line = raw.decode(errors="replace").partition("\ufffd")[0].count("\n") + 1
        raise UserError(f"{path}, line {line}: not UTF-8 text; save the file as UTF-8")
    return raw.decode(encoding).removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


def leave_to_owner(path: Path) -> None:
    """What root makes in someone's folder becomes theirs, or it would lock them out."""
    if os.name == "posix" and os.geteuid() == 0:
        folder, own = path.parent.stat(), path.lstat()
        # A link that they planted must not win them another file.
        if own.st_uid == 0 != folder.st_uid and (path.is_dir() or own.st_nlink == 1):
            os.lchown(path, folder.st_uid, folder.st_gid)


def make_folder(path: Path, mode: int = 0o777) -> None:
    with suppress(FileExistsError):
        path.mkdir(mode)
        leave_to_owner(path)


def write_private(path: Path, content: str | bytes) -> None:
    """Replaces the file in one step, with mode 0600, and returns when it is on the disk."""
    handle, draft = tempfile.mkstemp(dir=path.parent, prefix=".", suffix=".new")
    try:
        with os.fdopen(handle, "wb") as file:
            file.write(content.encode() if isinstance(content, str) else content)
            file.flush()
            os.fsync(file.fileno())
        leave_to_owner(Path(draft))
        os.replace(draft, path)
    except BaseException:
        Path(draft).unlink(missing_ok=True)
        raise
    flush_folder(path.parent)


@contextmanager
def drafting(path: Path) -> Iterator[Path]:
    """Yields where to make a file or a folder, which takes `path` only if all goes well.

    A file that it replaces passes on its mode.
    """
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=".") as folder:
        yield (draft := Path(folder, path.name))
        if path.is_file():
            shutil.copymode(path, draft)
        draft.replace(path)


def flush_folder(folder: Path) -> None:
    """So that a rename in it survives a power cut."""
    if os.name == "posix":
        handle = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(handle)
        finally:
            os.close(handle)


def locked(path: Path, busy: str, wait_s: float = 0) -> AbstractContextManager[object]:
    """The system releases the lock when its process dies, so none is ever stale."""
    make_folder(path.parent)
    try:
        held = filelock.FileLock(path, thread_local=False).acquire(timeout=wait_s)
    except filelock.Timeout:
        raise UserError(busy) from None
    leave_to_owner(path)
    return held


def is_on_read_only_disk(path: Path) -> bool:
    """As a failing memory card is, once Linux has noticed, and as a snapshot is."""
    return os.name == "posix" and bool(os.statvfs(path).f_flag & os.ST_RDONLY)
