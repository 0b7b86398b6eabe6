"""A JSON POST for each event, in order, and again until it is taken."""

import asyncio
import logging
import secrets
from collections import deque
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from datetime import UTC, datetime
from typing import Any
from urllib.parse import urlsplit

import aiohttp

from ..home.folder import Home
from ..home.liveness import Event
from ..home.settings import checked_url
from ..support.clocks import wall_clock_us
from ..support.errors import UserError
from ..support.processes import in_background

_log = logging.getLogger(__name__)
_ANSWER_S = 15
_FIRST_PAUSE_S, _LONGEST_PAUSE_S = 1, 60
_MOST_WAITING = 256
_MOST_NODES = 20  # in one alert: ntfy takes a body of 4 KB


@asynccontextmanager
async def alerting(home: Home) -> AsyncIterator[Callable[[Event], None]]:
    """Yields what takes an event, from any thread."""
    if not (section := home.settings().alerts):
        yield lambda _: None
        return
    passwords, loop = home.secrets(), asyncio.get_running_loop()
    try:
        url = section.url or checked_url(
            passwords.alerts_url.get_secret_value() if passwords.alerts_url else ""
        )
    except ValueError as rule:
        raise UserError(f"[alerts] needs url, or alerts_url in secrets.toml: {rule}") from None
    token = passwords.alerts_token.get_secret_value().strip() if passwords.alerts_token else ""
    if not token.isprintable():
        raise UserError("alerts_token has a line break or a control character; correct it")
    poster, name = _Poster(url, token), home.name()

    def tell(event: Event) -> None:
        loop.call_soon_threadsafe(poster.add, _body(name, event))

    async with in_background(poster.run()):
        yield tell


def _body(home: str, event: Event) -> dict[str, Any]:
    nodes = [
        {"node": name, "label": view.settings.label, "authenticated": view.status.is_sealed}
        | {"runtime": view.status.runtime, "sensor": view.status.sensor}
        for name, view in list(event.nodes.items())[:_MOST_NODES]
    ]
    return {
        "id": secrets.token_hex(8),
        "time": datetime.fromtimestamp(wall_clock_us() // 10**6, UTC).isoformat(),
        "home": home,
        "event": event.kind,
        "message": event.message,
        "count": len(event.nodes),
        "nodes": nodes,
    }


class _Poster:
    def __init__(self, url: str, token: str) -> None:
        self._url, self._shown = url, urlsplit(url).netloc  # the rest often serves as a password
        self._headers = {"Authorization": f"Bearer {token}"} if token else {}
        self._waiting: deque[dict[str, Any]] = deque()
        self._has_work = asyncio.Event()

    def add(self, body: dict[str, Any]) -> None:
        if len(self._waiting) == _MOST_WAITING:
            del self._waiting[1]  # the first may be on its way
            _log.warning("alerts: too many wait for %s, so an old one is dropped", self._shown)
        self._waiting.append(body)
        self._has_work.set()

    async def run(self) -> None:
        pause_s, last_fault = _FIRST_PAUSE_S, None
        async with aiohttp.ClientSession(timeout=aiohttp.ClientTimeout(_ANSWER_S)) as session:
            while await self._has_work.wait():
                if fault := await self._post(session, self._waiting[0]):
                    if fault != last_fault:
                        _log.warning("alerts: %s %s; retrying", self._shown, fault)
                    await asyncio.sleep(pause_s)
                    pause_s = min(2 * pause_s, _LONGEST_PAUSE_S)
                else:
                    pause_s = _FIRST_PAUSE_S
                    self._waiting.popleft()
                    if not self._waiting:
                        self._has_work.clear()
                last_fault = fault

    async def _post(self, session: aiohttp.ClientSession, body: dict[str, Any]) -> str | None:
        """Returns what went wrong. An error's own text may hold the whole address."""
        try:
            async with session.post(
                self._url, json=body, headers=self._headers, allow_redirects=False
            ) as response:
                if response.status in (413, 422):  # which would hold up every later one for good
                    _log.warning(
                        "alerts: %s cannot take this one: %s", self._shown, body["message"]
                    )
                elif response.status >= 300:
                    return f"answers {response.status}; check the address and alerts_token"
        except aiohttp.ClientSSLError:
            return "has a certificate that is not trusted, or no TLS"
        except (aiohttp.ClientError, TimeoutError, ValueError):
            return "cannot be reached"
        return None
