"""What `sealmote report` does. It imports the rest only once it has found the libraries."""

from pathlib import Path

from ...home.folder import Home
from ...support.errors import UserError
from ...support.extras import require
from .results import Results


def make_report(
    home: Home, experiment: str | None, battery_mah: float | None
) -> tuple[Results, Path]:
    """Returns what was found, and the page that shows it."""
    if battery_mah is not None and not 0 < battery_mah < 1e9:
        raise UserError(f"--battery-mah takes a capacity such as 2000, not {battery_mah:g}")
    require("report", "jinja2", "matplotlib", "scipy")
    from . import analysis, page

    results = analysis.analyse(home.store_file, experiment, home.power_file, battery_mah)
    folder = home.folder.resolve() / "report"
    with home.locked("report", "another report is being written; try again when it has finished"):
        page.write(results, folder)
    return results, folder / "index.html"
