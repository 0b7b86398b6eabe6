"""The file and line of a fault, as the maker knows them. Imported only when there is one."""

import sys

from sealnode.app.faults import PACKAGE, folder_of

if False:
    from sealnode.settings_types import Settings


def of_error(settings: "Settings", error: "BaseException | None") -> "str | None":
    """The innermost of the maker's own lines that it passed through."""
    place = None
    for line in _traceback(error).split("\n") if error else ():
        path, *rest = line.split('", line ')
        if rest and (PACKAGE in path or path.endswith("main.py")):
            place = "%s, line %s" % (_as_in_home(settings, path), rest[0].split(",")[0])
    return place


def of_name(settings: "Settings", name: str, last: bool = False) -> str:
    """The line that has that name in quotes. MicroPython can't tell a function its caller."""
    path = folder_of(settings) + "/__init__.py" if "app" in settings else "main.py"
    sought, found = ("def setup" if name == "setup" else '"%s"' % name).encode(), ""
    try:
        with open(path, "rb") as file:
            for number, line in enumerate(file, 1):
                if sought in line.replace(b"'", b'"') and (last or not found):
                    found = ", line %d" % number
    except OSError:
        pass
    return _as_in_home(settings, path) + found


def _as_in_home(settings: "Settings", path: str) -> str:
    if PACKAGE not in path:
        return "main.py"
    app = settings["app"]
    return app + path.split(PACKAGE)[-1] if app.endswith("/") else app


def _traceback(error: BaseException) -> str:
    if sys.implementation.name == "cpython":
        import traceback

        return "".join(traceback.format_exception(error)).replace("\\", "/")
    import io

    text = io.StringIO()
    sys.print_exception(error, text)  # type: ignore[attr-defined]
    return text.getvalue()
