import gc
import signal
from contextlib import ExitStack

import pytest
from hypothesis import HealthCheck, settings

from sealmote.home.folder import Home
from support.commands import Serve
from support.past import Clocks
from support.wired import WiredObserver

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")

# Under nohup or `&`, the commands that tests signal would inherit an ignored signal. A handler
# protects the tests as well, and is not inherited.
for number in signal.SIGHUP, signal.SIGINT:
    if signal.getsignal(number) == signal.SIG_IGN:
        signal.signal(number, lambda *_: None)


def pytest_collection_modifyitems(items):
    """The longest tests go first, or one of them would run alone at the end."""
    items.sort(key=lambda item: not item.nodeid.startswith("tests/system/"))


def pytest_collection_finish():
    """The node's code collects garbage often, and would walk all of pytest's objects each time."""
    gc.freeze()


@pytest.fixture
def home(tmp_path):
    return Home.create(tmp_path / "home", "[serve]\nhttp_port = 0\nmqtt_port = 0\n")


@pytest.fixture
def stack():
    """Whatever is entered here ends with the test."""
    with ExitStack() as exits:
        yield exits


@pytest.fixture
def clocks(monkeypatch):
    """The host's clocks, in this process. They stand still until the test moves them."""
    monkeypatch.setattr("sealmote.support.clocks.time", stand_in := Clocks())
    return stand_in


@pytest.fixture
def observer(home, stack):
    return stack.enter_context(WiredObserver(home))


@pytest.fixture
def serve(home, stack):
    return stack.enter_context(Serve(home))
