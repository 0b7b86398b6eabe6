"""The testbed's key server, as four routes of the gateway. It holds public keys only.

Headers that the testbed neither sends nor reads spare our own clients its polling and its stale
keys. docs/experiments/classic.md lists them.
"""

import asyncio
import json
from collections import deque
from collections.abc import Callable, Collection
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from aiohttp import web

from sealnode.classic import wire

from ...net.http_limits import read_up_to
from .messages import LONGEST_BYTES

ANSWERS = "In-Reply-To"
REQUEST_BYTES = "Request-Head-Bytes"
_QUEUED_KEYS = 16
_LONGEST_KEY = 2 * max(wire.PUBLIC_BYTES.values())
_OTHER_IDS = 64  # besides those of the lab's nodes
_BODY_WAIT_S = 10
_HOLD_S = 1


class _Key(NamedTuple):
    hex: str
    is_answer: bool


@dataclass
class _Box:
    keys: deque[_Key] = field(default_factory=lambda: deque(maxlen=_QUEUED_KEYS))
    data: deque[tuple[bytes, int]] = field(default_factory=lambda: deque(maxlen=1))
    changed: asyncio.Event = field(default_factory=asyncio.Event)
    question: str = ""  # in an observer's box: the key that its node put last
    answer_due: bool = False  # our observer is about to answer it
    watched_until: float = 0  # by one of our clients that waits for a key

    def notify(self) -> None:
        self.changed.set()
        self.changed = asyncio.Event()

    async def wait_for(self, queue: Collection[object]) -> None:
        with suppress(TimeoutError):
            async with asyncio.timeout(_HOLD_S):
                while not queue:
                    await self.changed.wait()


class KeyServer:
    def __init__(self, lab_nodes: Callable[[], Collection[str]]) -> None:
        self._lab_nodes = lab_nodes
        self._boxes: dict[str, _Box] = {}

    async def answer(self, request: web.Request) -> web.Response:
        routes = {
            "putkey": ("POST", self._put_key),
            "getkey": ("GET", self._get_key),
            "putdata": ("POST", self._put_data),
            "getdata": ("GET", self._get_data),
        }
        if not (route := routes.get(request.match_info["action"])):
            raise web.HTTPNotFound
        method, handler = route
        if request.method != method:
            raise web.HTTPMethodNotAllowed(request.method, [method])
        return await handler(request)

    async def _put_key(self, request: web.Request) -> web.Response:
        owner = request.match_info["id"]
        box = self._box(owner)
        _, fields = await _json_body(request)
        key = fields.get("pubkey") if isinstance(fields, dict) else None
        if not isinstance(key, str) or len(key) > _LONGEST_KEY:
            return _answer(request, 400)
        answers = request.headers.get(ANSWERS)
        if answers and answers != box.question:  # the node has moved on
            return _answer(request, 204)
        if _is_ours(request):
            box.keys.clear()
        if observer := self._observers().get(owner):
            self._ask(self._box(observer), key, _now() < box.watched_until)
        box.keys.append(_Key(key, bool(answers)))
        box.notify()
        return _answer(request, 204)

    async def _get_key(self, request: web.Request) -> web.Response:
        box = self._box(request.match_info["id"])
        if _is_ours(request):
            box.watched_until = _now() + 2 * _HOLD_S
        if _is_ours(request) or box.answer_due:  # an ESP that got 400 would sleep for 3 s
            box.answer_due = False
            await box.wait_for(box.keys)
        if not box.keys:
            return _answer(request, 400)
        body = json.dumps({"key": box.keys.popleft().hex}, separators=(",", ":"))
        return _answer(request, 200, body.encode())

    async def _put_data(self, request: web.Request) -> web.Response:
        box = self._box(request.match_info["id"])
        body, _ = await _json_body(request)
        box.data.append((body, _head_bytes(request)))
        box.notify()
        return _answer(request, 204)

    async def _get_data(self, request: web.Request) -> web.Response:
        box = self._box(request.match_info["id"])
        if _is_ours(request):
            await box.wait_for(box.data)
        if not box.data:
            return _answer(request, 400)
        body, head_bytes = box.data.pop()
        response = _answer(request, 200, body)
        response.headers[REQUEST_BYTES] = str(head_bytes)
        return response

    @staticmethod
    def _ask(observer: _Box, key: str, answer_due: bool) -> None:
        """Answers to earlier keys go. The testbed's observer speaks first, so its keys stay."""
        unasked = [each for each in observer.keys if not each.is_answer]
        observer.keys.clear()
        observer.keys.extend(unasked)
        observer.question, observer.answer_due = key, answer_due

    def _observers(self) -> dict[str, str]:
        return dict(map(wire.ids, self._lab_nodes()))

    def _box(self, owner: str) -> _Box:
        if not self._lab_nodes():
            raise web.HTTPNotFound
        if owner not in self._boxes:
            lab = {each for pair in self._observers().items() for each in pair}
            others = [each for each in self._boxes if each not in lab]
            if len(others) >= _OTHER_IDS:
                del self._boxes[others[0]]
            self._boxes[owner] = _Box()
        return self._boxes[owner]


def _now() -> float:
    return asyncio.get_running_loop().time()


def _is_ours(request: web.Request) -> bool:
    return request.headers.get("Prefer", "").startswith("wait")


def _answer(request: web.Request, status: int, body: bytes = b"") -> web.Response:
    response = web.Response(status=status, body=body)
    if body:
        response.content_type = "application/json"
    if _is_ours(request):
        response.headers["Preference-Applied"] = f"wait={_HOLD_S}"
    return response


async def _json_body(request: web.Request) -> tuple[bytes, Any]:
    try:
        async with asyncio.timeout(_BODY_WAIT_S):
            body = await read_up_to(request.content, LONGEST_BYTES)
        if len(body) > LONGEST_BYTES:
            raise web.HTTPRequestEntityTooLarge(LONGEST_BYTES, request.content_length or 0)
        return body, json.loads(body)
    except (ValueError, RecursionError):
        raise web.HTTPBadRequest from None
    except TimeoutError:
        raise web.HTTPRequestTimeout from None


def _head_bytes(request: web.Request) -> int:
    line = f"{request.method} {request.raw_path} HTTP/1.x\r\n"
    return len(line) + sum(len(name) + len(value) + 4 for name, value in request.raw_headers) + 2
