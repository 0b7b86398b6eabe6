"""A pytest plug-in that says what a run did not check, and lets CI refuse such a run.

A test that takes the fixture `reference` reads whole collections of other people's data, which
the project does not hold. It is collected only where they are present. Every algorithm also has
known answers in the tree, so nothing rests on such tests alone.
"""

import os
from pathlib import Path

import pytest

from support import ROOT

REFERENCE = Path(os.environ.get("SEALMOTE_REFERENCE") or ROOT.parent / "shared").resolve()
HAS_REFERENCE = (REFERENCE / "data" / "SOURCES.md").is_file()


@pytest.fixture(scope="session")
def reference():
    """The folder of the outside collections."""
    return REFERENCE


def pytest_addoption(parser):
    parser.addoption("--no-skips", action="store_true", help="fail if any test is skipped")


def pytest_configure():
    if os.environ.get("SEALMOTE_REFERENCE") and not HAS_REFERENCE:
        raise pytest.UsageError(f"{REFERENCE} has no data/SOURCES.md; correct SEALMOTE_REFERENCE")


def pytest_collection_modifyitems(config, items):
    if not HAS_REFERENCE:
        config.hook.pytest_deselected(items=[i for i in items if "reference" in i.fixturenames])
        items[:] = [item for item in items if "reference" not in item.fixturenames]


def _refused_skips(config):
    reporter = config.pluginmanager.get_plugin("terminalreporter")
    return reporter.stats.get("skipped", []) if reporter and config.option.no_skips else []


def pytest_sessionfinish(session):
    if _refused_skips(session.config):
        session.exitstatus = pytest.ExitCode.TESTS_FAILED


def pytest_terminal_summary(terminalreporter, config):
    if HAS_REFERENCE:
        terminalreporter.line(f"Outside collections of test data: read from {REFERENCE}")
    else:
        terminalreporter.line(
            "Outside collections of test data: absent, so their tests were not collected."
            " SEALMOTE_REFERENCE names their folder."
        )
    for report in _refused_skips(config):
        terminalreporter.line(f"FAILED {report.nodeid} - skipped under --no-skips", red=True)
