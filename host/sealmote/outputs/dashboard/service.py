"""The dashboard's web server. It changes nothing, but for any orders that are allowed."""

import asyncio
import ipaddress
import logging
import socket
import sqlite3
from collections.abc import AsyncIterator, Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import AsyncExitStack, asynccontextmanager
from functools import partial
from importlib import metadata
from pathlib import Path
from typing import TypeVar

from aiohttp import hdrs, web

from ...home import ordering
from ...home.folder import Home
from ...home.settings import NODE_NAME, DashboardSettings
from ...net.http_limits import REQUEST_BYTES, Browser, admitting
from ...net.mqtt import Broker
from ...store import database
from ...store.history import SPANS_S, history
from ...support.clocks import wall_clock_us
from ...support.errors import UserError
from ...support.listening import listen, local_address
from ...support.processes import in_background
from ..metrics import CONTENT_TYPE, Metrics
from . import access
from .pairing import paired
from .snapshot import Snapshot
from .tap import Tap

_log = logging.getLogger(__name__)
_T = TypeVar("_T")
_STATIC = Path(__file__).parent / "static"
_MOST_CONNECTIONS = 256  # a browser opens up to six
# By suffix, because Windows' registry can give a script a type that browsers refuse.
_TYPES = {
    ".html": "text/html",
    ".css": "text/css",
    ".js": "text/javascript",
    ".svg": "image/svg+xml",
}


@asynccontextmanager
async def dashboard(home: Home, broker: Broker, settings: DashboardSettings) -> AsyncIterator[str]:
    """Yields the page's address."""
    secret = home.secrets().dashboard_password
    password = secret.get_secret_value() if secret else None
    names = [settings.listen]
    if not _is_loopback(settings.listen):
        if not password:
            raise UserError(
                f"the dashboard shows readings in clear, so to listen on {settings.listen} it needs"
                " dashboard_password in secrets.toml"
            )
        _log.warning("the dashboard is plain HTTP: its password and readings travel unencrypted")
        names += [socket.gethostname(), f"{socket.gethostname()}.local"]

    async with AsyncExitStack() as stack:
        sock = stack.enter_context(listen(settings.listen, settings.port, "[dashboard] port"))
        # One thread, so that watchers take turns and cannot crowd out the observer.
        reader = stack.enter_context(ThreadPoolExecutor(1, "dashboard"))
        tap = Tap(broker, home.settings().prefix)
        await stack.enter_async_context(in_background(tap.run()))

        app = web.Application(middlewares=[access.Door(names, password).guard])
        app.on_response_prepare.append(access.add_headers)
        app.add_routes([*_files(), *_Answers(home, tap, reader, settings.allow_orders).routes()])
        await stack.enter_async_context(
            admitting(app, sock, _MOST_CONNECTIONS, Browser, REQUEST_BYTES)
        )
        yield f"http://{local_address(settings.listen)}:{sock.getsockname()[1]}/"


def _is_loopback(address: str) -> bool:
    try:
        return ipaddress.IPv4Address(address).is_loopback
    except ValueError:
        return address.lower() == "localhost"


def _files() -> list[web.RouteDef]:
    def route(address: str, path: Path) -> web.RouteDef:
        async def send(_request: web.Request) -> web.FileResponse:
            headers = {hdrs.CONTENT_TYPE: _TYPES[path.suffix], hdrs.CACHE_CONTROL: "no-cache"}
            return web.FileResponse(path, headers=headers)

        return web.get(address, send)

    # Found without importing plotly, none of whose Python is needed.
    plotly = metadata.distribution("plotly").locate_file("plotly/package_data/plotly.min.js")
    paths = [Path(str(plotly)), *(path for path in _STATIC.iterdir() if path.suffix in _TYPES)]
    return [route("/", _STATIC / "index.html"), *(route(f"/{path.name}", path) for path in paths)]


class _Answers:
    """What the page asks for. Only /metrics is a public interface."""

    def __init__(
        self, home: Home, tap: Tap, reader: ThreadPoolExecutor, allow_orders: bool
    ) -> None:
        self._store_file, self._tap, self._reader = home.store_file, tap, reader
        self._folder, self._allow_orders = home, allow_orders
        self._prefix = home.settings().prefix
        self._snapshot = Snapshot(home, allow_orders)
        self._metrics = Metrics(home)

    def routes(self) -> list[web.RouteDef]:
        node = f"/api/nodes/{{node:{NODE_NAME.pattern}}}"
        return [
            web.get("/metrics", self._scrape),
            web.get("/api/home", self._home),
            web.get(f"{node}/{{span:{'|'.join(SPANS_S)}}}", self._history),
            web.get(f"{node}/frames", self._frames),
            web.post(f"{node}/orders", self._order),
        ]

    async def _scrape(self, _request: web.Request) -> web.Response:
        text = await self._read(self._metrics.text)
        return web.Response(body=text, headers={hdrs.CONTENT_TYPE: CONTENT_TYPE})

    async def _home(self, request: web.Request) -> web.Response:
        find, chosen = request.query.get("find", "").lower(), request.query.get("node", "")
        try:
            page = max(int(request.query.get("page", 0)), 0)
        except ValueError:
            raise web.HTTPBadRequest(text="page must be a whole number") from None
        return await self._answer(
            lambda db: self._snapshot.page(db, find, page, chosen, wall_clock_us())
        )

    async def _history(self, request: web.Request) -> web.Response:
        node, span = request.match_info["node"], request.match_info["span"]
        return await self._answer(lambda db: history(db, node, span, wall_clock_us()))

    async def _frames(self, request: web.Request) -> web.Response:
        node = request.match_info["node"]
        heard = self._tap.watch(node)
        up = f"{self._prefix}/{node}/up"
        return await self._answer(
            lambda db: {
                "listening": self._tap.listening,
                "frames": paired(db, node, up, heard, wall_clock_us()),
            }
        )

    async def _order(self, request: web.Request) -> web.Response:
        if not self._allow_orders:
            raise web.HTTPForbidden(text="Orders are off. Set allow_orders under [dashboard].")
        name, value = request.query.get("name", ""), request.query.get("value", "")
        give = partial(ordering.give, self._folder, request.match_info["node"], name, value)
        try:
            await asyncio.get_running_loop().run_in_executor(self._reader, give)
        except UserError as error:
            raise web.HTTPConflict(text=str(error)) from None
        self._snapshot.forget()
        return web.json_response({})

    async def _answer(self, query: Callable[[sqlite3.Connection], object]) -> web.Response:
        return web.json_response(await self._read(query))

    async def _read(self, query: Callable[[sqlite3.Connection], _T]) -> _T:
        def read() -> _T:
            with database.reading(self._store_file) as db:
                return query(db)

        try:
            return await asyncio.get_running_loop().run_in_executor(self._reader, read)
        except UserError as error:
            raise web.HTTPServiceUnavailable(text=str(error)) from None
