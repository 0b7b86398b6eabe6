"""A pytest plug-in that says what a run did not check, and lets CI refuse such a run.

A test that takes the fixture `reference` reads whole collections of other people's data, which
the project does not hold. It is collected only where they are present. Every algorithm also has
known answers in the tree, so nothing rests on such tests alone.
"""

import os
import re
from pathlib import Path

import pytest

from support import BUILD, ROOT

REFERENCE = Path(os.environ.get("SEALMOTE_REFERENCE") or ROOT.parent / "shared").resolve()
HAS_REFERENCE = (REFERENCE / "data" / "SOURCES.md").is_file()
# How a test fails for want of a program that was never installed or built.
_LACKING = re.compile(
    r"FileNotFoundError: [^\n]*'([^'\n]+)'\)?\s+\S*subprocess\.py:\d+: FileNotFoundError"
    rf"|No such file or directory: [^\n]*'({re.escape(str(BUILD))}/[^'\n]+)'"
    r"|^E .*?(the \w+ runtime) is not built"
    r"|(\S+) is missing: run `make test-tools`",
    re.MULTILINE,
)


@pytest.fixture(scope="session")
def reference():
    """The folder of the outside collections."""
    return REFERENCE


def pytest_addoption(parser):
    parser.addoption("--no-skips", action="store_true", help="fail if any test is skipped")
    parser.addoption(
        "--leave-out", action="store_true", help="skip each test that fails for want of a program"
    )


def pytest_configure(config):
    config.addinivalue_line("markers", "reference: a parameter that asks for that fixture itself")
    if os.environ.get("SEALMOTE_REFERENCE") and not HAS_REFERENCE:
        raise pytest.UsageError(f"{REFERENCE} has no data/SOURCES.md; correct SEALMOTE_REFERENCE")


def _reads_reference(item):
    return "reference" in item.fixturenames or item.get_closest_marker("reference")


def pytest_collection_modifyitems(config, items):
    if not HAS_REFERENCE:
        config.hook.pytest_deselected(items=list(filter(_reads_reference, items)))
        items[:] = [item for item in items if not _reads_reference(item)]


def _leave_out(report, config):
    lacking = config.option.leave_out and report.failed and _LACKING.search(report.longreprtext)
    if lacking:
        name = lacking[lacking.lastindex].removeprefix(f"{BUILD.parent}/")
        report.outcome, report.longrepr = "skipped", (report.fspath, 0, f"left out: needs {name}")
    return report


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    return _leave_out((yield), item.config)


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report(collector):
    return _leave_out((yield), collector.config)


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
