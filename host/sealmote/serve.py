"""Puts the host side together: broker, gateway and observer."""

import asyncio
import gc
import logging
import sys
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass
from typing import Any, Protocol

from aiohttp import web
from aiohttp.typedefs import Handler

from .home.folder import Home
from .home.liveness import HostState, Liveness
from .home.settings import Part, ServeSettings, Settings
from .home.watcher import watched_settings
from .net.broker import own_broker
from .net.gateway import Gateway
from .net.mqtt import Broker
from .observer.core import Observer
from .observer.service import observing
from .observer.upkeep import upkeep
from .outputs.alerts import alerting
from .outputs.dashboard.service import dashboard
from .outputs.forwarding import forwarding
from .store.writer import Writer
from .support.errors import UserError
from .support.listening import listen, local_address
from .support.processes import in_background, interruption
from .support.watched import Watched

_log = logging.getLogger(__name__)
# Python's default of 5 ms would let one thread's work show up in another's timestamps.
_THREAD_SWITCH_S = 0.0005
# A full collection stops all threads for 100 ms at 1,000 nodes. Python's default, with 10 in the
# last place, makes one every few seconds there. This makes one in ten minutes or so.
_COLLECTION_THRESHOLDS = 700, 10, 1000
_LAB_CHECK_S = 0.25


class LabPlugin(Protocol):
    """A protocol that only lab nodes speak."""

    answer: Handler  # of the requests that are not for the gateway

    async def collect(
        self, observer: Observer, broker: Broker, prefix: str, gateway: Callable[[], str]
    ) -> None: ...


LoadPlugin = Callable[[Watched[Settings]], LabPlugin]


class _LazyPlugin:
    """Loads it when the home first has a lab node, which may be enrolled while it runs."""

    def __init__(self, home: Home, load: LoadPlugin | None) -> None:
        self._settings, self._load = watched_settings(home), load
        self._plugin: LabPlugin | None = None

    async def answer(self, request: web.Request) -> web.StreamResponse:
        if not (plugin := self._loaded()):
            raise web.HTTPNotFound
        return await plugin.answer(request)

    async def when_loaded(self, work: Callable[[LabPlugin], Awaitable[None]]) -> None:
        while not (plugin := self._loaded()):
            await asyncio.sleep(_LAB_CHECK_S)
        await work(plugin)

    def _loaded(self) -> LabPlugin | None:
        if self._load and not self._plugin and self._settings.current().lab_nodes():
            self._plugin = self._load(self._settings)
        return self._plugin


@dataclass
class Host:
    broker: Broker
    http_port: int | None
    failed: asyncio.Future[None]  # done if the observer has stopped by itself
    state: Callable[[], HostState] = HostState


@asynccontextmanager
async def hosting(
    home: Home,
    ports: ServeSettings,
    load_plugin: LoadPlugin | None = None,
    only: Part | None = None,
    prepare: Callable[[Writer], None] | None = None,
) -> AsyncIterator[Host]:
    """When the home names no broker, its own belongs to the gateway's side.

    `prepare` may write to the store, under the observer's lock and before any frame arrives.
    """
    settings, password = home.settings(), home.secrets().broker_password
    plugin = _LazyPlugin(home, load_plugin)
    sys.setswitchinterval(_THREAD_SWITCH_S)
    gc.set_threshold(*_COLLECTION_THRESHOLDS)
    async with AsyncExitStack() as stack:
        if only is not Part.GATEWAY:
            busy = f"an observer is already running in {home.folder.resolve()}; stop that one first"
            stack.enter_context(home.locked("observer", busy))
        http_socket = None
        if only is not Part.OBSERVER:
            http_socket = stack.enter_context(listen(ports.listen, ports.http_port, "--http-port"))

        if named := settings.broker:
            broker = Broker.named(home, named, password)
        elif only is Part.OBSERVER:
            if not (port := ports.mqtt_port or home.serving().mqtt_port):
                raise UserError(
                    "no broker is known; start `serve --only gateway`, or give --mqtt-port"
                )
            broker = Broker(local_address(ports.listen), port, "the gateway's")
        else:
            broker = await stack.enter_async_context(own_broker(ports.listen, ports.mqtt_port))

        def gateway_address() -> str:
            if http_socket:
                return f"{local_address(ports.listen)}:{http_socket.getsockname()[1]}"
            serving = home.serving()
            return f"{local_address(serving.listen)}:{serving.http_port}"

        # The gateway starts after the observer, and stops after it too: the observer is its client.
        # So do the outputs, which then send its last readings.
        outer = await stack.enter_async_context(AsyncExitStack())
        host = Host(broker, None, asyncio.get_running_loop().create_future())
        if only is not Part.GATEWAY:
            observer, connection, host.failed = await stack.enter_async_context(
                observing(home, settings.prefix, broker, prepare)
            )
            host.state = lambda: HostState(connection.is_connected, observer.store_fault)
            await outer.enter_async_context(forwarding(home, broker))
            collecting = plugin.when_loaded(
                lambda lab: lab.collect(observer, broker, settings.prefix, gateway_address)
            )
            await stack.enter_async_context(in_background(collecting))
        if http_socket:
            host.http_port = http_socket.getsockname()[1]
            gateway = Gateway(broker, settings.prefix)
            await outer.enter_async_context(gateway.serving(http_socket, plugin.answer))
            actual = {"http_port": host.http_port, "mqtt_port": broker.port}
            stack.enter_context(home.announcing(ports.model_copy(update=actual)))
        yield host


async def serve(
    home: Home,
    ports: ServeSettings,
    dashboard_port: int | None,
    only: Part | None,
    load_plugin: LoadPlugin,
    on_ready: Callable[[dict[str, Any]], None],
) -> None:
    """Runs a home until Ctrl-C. `on_ready` is told where it listens."""
    async with AsyncExitStack() as stack:
        interrupted = stack.enter_context(interruption())
        tell = await stack.enter_async_context(alerting(home))
        host = await stack.enter_async_context(hosting(home, ports, load_plugin, only))
        broker, url = host.broker, None
        _log.info(
            "broker: %s (%s%s)", broker, broker.description, ", over TLS" if broker.tls else ""
        )
        if host.http_port:
            _log.info("gateway: http://%s:%d", ports.listen, host.http_port)
            if not ports.http_port or not (ports.mqtt_port or home.settings().broker):
                _log.warning(
                    "a port of 0 changes at each start, which strands the nodes that are running;"
                    " start them again, or set fixed ports under [serve]"
                )
        await stack.enter_async_context(upkeep(home, only, Liveness(home, host.state, tell)))
        if only is not Part.GATEWAY:
            _log.info("observer: storing in %s", home.store_file)
            url = await stack.enter_async_context(offering_dashboard(home, broker, dashboard_port))
        where = {"http_port": host.http_port, "mqtt_port": broker.port}
        on_ready(where | {"broker": broker.description, "dashboard": url})
        await asyncio.wait([interrupted, host.failed], return_when=asyncio.FIRST_COMPLETED)
    _log.info("stopped")


@asynccontextmanager
async def offering_dashboard(
    home: Home, broker: Broker, port: int | None = None
) -> AsyncIterator[str | None]:
    """Yields its URL, or None if it is turned off. A port that is taken costs no readings."""
    settings = home.settings().dashboard
    if port is None and not settings.enabled:
        yield None
        return
    async with AsyncExitStack() as stack:

        async def start(on_port: int) -> str:
            chosen = settings.model_copy(update={"port": on_port})
            return await stack.enter_async_context(dashboard(home, broker, chosen))

        port = settings.port if port is None else port
        try:
            url = await start(port)
        except UserError:
            url = await start(0)  # which fails again if the port was not at fault
            _log.warning("the dashboard cannot have port %d, so it has taken a free one", port)
        _log.info("dashboard: %s", url)
        yield url
