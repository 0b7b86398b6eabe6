"""The classic protocol as `serve` is handed it: a key server, and a collector of messages."""

import logging
from collections.abc import Callable

from aiohttp.typedefs import Handler

from ...home.settings import Settings
from ...net.mqtt import Broker
from ...observer.core import Observer
from ...support.watched import Watched
from . import collector
from .recorder import Recorder
from .server import KeyServer

_log = logging.getLogger(__name__)


class Classic:
    def __init__(self, settings: Watched[Settings]) -> None:
        self._settings = settings
        self.answer: Handler = KeyServer(lambda: settings.current().lab_nodes()).answer

    async def collect(
        self, observer: Observer, broker: Broker, prefix: str, gateway: Callable[[], str]
    ) -> None:
        recorder = observer.other_protocol = Recorder(observer.store, self._settings)
        try:
            await collector.collect(self._settings, recorder, broker, prefix, gateway)
        except Exception:  # which must cost the sealed nodes nothing
            _log.exception("classic nodes are no longer heard")
