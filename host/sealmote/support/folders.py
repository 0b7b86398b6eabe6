"""Where the C sources are, and where downloads and builds are kept."""

from pathlib import Path

from platformdirs import user_cache_path

_PACKAGE = Path(__file__).resolve().parents[1]
_PACKAGED = _PACKAGE / "sources"  # a wheel's copy of what a checkout has at its top
SOURCES = _PACKAGED if _PACKAGED.is_dir() else _PACKAGE.parents[1]


def user_cache() -> Path:
    return user_cache_path("sealmote", appauthor=False).absolute()


def cache() -> Path:
    return user_cache() if SOURCES == _PACKAGED else SOURCES / "build" / "bench"
