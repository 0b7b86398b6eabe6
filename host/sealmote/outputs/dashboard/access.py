"""Who may see the dashboard, and what its page may do."""

import hashlib
import hmac
import ipaddress
import logging
import time
from base64 import b64decode, b64encode
from collections.abc import Callable, Iterable

from aiohttp import hdrs, web
from aiohttp.typedefs import Handler

_log = logging.getLogger(__name__)
# Plotly adds empty style elements, and fills them through the DOM.
_EMPTY = b64encode(hashlib.sha256().digest()).decode()
_HEADERS = {
    "Content-Security-Policy": (
        f"default-src 'none'; script-src 'self'; style-src 'self' 'sha256-{_EMPTY}';"
        " img-src 'self'; connect-src 'self'; base-uri 'none'; form-action 'none';"
        " frame-ancestors 'none'"
    ),
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
    "Server": "Sealmote",
}
_CHALLENGE = {hdrs.WWW_AUTHENTICATE: 'Basic realm="Sealmote", charset="UTF-8"'}
_LONGEST_WAIT_S = 60
_FORGOTTEN_S = 3600
_MOST_GUESSERS = 256


async def add_headers(_request: web.Request, response: web.StreamResponse) -> None:
    response.headers.update(_HEADERS)
    response.headers.setdefault(hdrs.CACHE_CONTROL, "no-store")


class Guesses:
    """Each wrong password doubles the time for which its address is not heard."""

    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self._clock = clock
        self._waits: dict[str, tuple[int, float]] = {}  # the last wait, and when it ends

    def wait_s(self, address: str) -> float:
        return max(self._waits.get(self._slot(address), (0, 0))[1] - self._clock(), 0)

    def note_wrong(self, address: str) -> None:
        now = self._clock()
        self._waits = {k: wait for k, wait in self._waits.items() if wait[1] > now - _FORGOTTEN_S}
        slot = self._slot(address)
        wait_s = min(2 * self._waits.get(slot, (0, 0))[0], _LONGEST_WAIT_S) or 1
        self._waits[slot] = wait_s, now + wait_s

    def _slot(self, address: str) -> str:
        """When the table is full, all new addresses wait as one."""
        return address if address in self._waits or len(self._waits) < _MOST_GUESSERS else ""


class Door:
    def __init__(self, names: Iterable[str], password: str | None) -> None:
        self._names = {"localhost", *(name.lower() for name in names)}
        # Digests have one length, so comparing them does not give away the password's.
        self._digest = hashlib.sha256(password.encode()).digest() if password else None
        self._guesses = Guesses()

    @web.middleware
    async def guard(self, request: web.Request, handler: Handler) -> web.StreamResponse:
        if not self._is_our_host(request.headers.get(hdrs.HOST, "")):
            raise web.HTTPMisdirectedRequest(text="Open the dashboard by its IP address.")
        site = request.headers.get("Sec-Fetch-Site", "none")
        if site not in ("none", "same-origin") and request.path != "/":
            raise web.HTTPForbidden(text="Other sites may not use the dashboard.")
        if request.method not in (hdrs.METH_GET, hdrs.METH_HEAD) and not _is_from_page(request):
            raise web.HTTPForbidden(text="Only the dashboard's own page may give orders.")
        if self._digest:
            self._check_password(request, self._digest)
        return await handler(request)

    def _is_our_host(self, header: str) -> bool:
        """DNS rebinding needs a name that the attacker owns, so any IP address is safe."""
        name = header.partition(":")[0].lower()
        try:
            ipaddress.IPv4Address(name)
        except ValueError:
            return name in self._names
        return True

    def _check_password(self, request: web.Request, digest: bytes) -> None:
        address = request.remote or ""
        # Even the right password waits, or a guesser would learn of it without waiting.
        if wait_s := self._guesses.wait_s(address):
            seconds = str(int(wait_s) + 1)
            raise web.HTTPTooManyRequests(
                text=f"A wrong password was given. Try again in {seconds} s.",
                headers={hdrs.RETRY_AFTER: seconds},
            )
        if header := request.headers.get(hdrs.AUTHORIZATION):
            if hmac.compare_digest(hashlib.sha256(_password_in(header)).digest(), digest):
                return
            self._guesses.note_wrong(address)
            _log.warning("%s gave the dashboard a wrong password", address)
        raise web.HTTPUnauthorized(
            text="Give any user name, and the home's dashboard_password.", headers=_CHALLENGE
        )


def _is_from_page(request: web.Request) -> bool:
    """Over plain HTTP beyond loopback, browsers send no Sec-Fetch-Site.

    No form can set a header, and another site's script would need a consent that we never give.
    """
    return request.headers.get("X-Sealmote") == "order"


def _password_in(header: str) -> bytes:
    try:
        return b64decode(header.partition(" ")[2]).partition(b":")[2]
    except ValueError:
        return b""
