import asyncio
import threading
from contextlib import AsyncExitStack

import pytest
from paho.mqtt.publish import single

from sealmote.home.settings import DashboardSettings
from sealmote.net.broker import own_broker
from sealmote.outputs.dashboard.service import dashboard


class Site:
    """A real broker and dashboard, on a thread of their own."""

    def __init__(self, home):
        self._home, self._stack = home, AsyncExitStack()
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever)

    def __enter__(self):
        self._thread.start()
        return self

    def __exit__(self, *_):
        self.stop()
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    def _wait(self, work):
        return asyncio.run_coroutine_threadsafe(work, self._loop).result()

    def start(self, **settings):
        self.broker = self._wait(self._stack.enter_async_context(own_broker("127.0.0.1", 0)))
        serving = dashboard(self._home, self.broker, DashboardSettings(port=0, **settings))
        self.url = self._wait(self._stack.enter_async_context(serving))
        return self.url

    def stop(self):
        self._wait(self._stack.aclose())

    def publish(self, topic, frame):
        single(topic, frame, hostname=self.broker.host, port=self.broker.port)


@pytest.fixture
def site(home, stack):
    return stack.enter_context(Site(home))
