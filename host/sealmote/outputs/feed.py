"""Every reading as JSON on MQTT, for Node-RED, Telegraf and the like."""

import json
import time
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from operator import itemgetter

from paho.mqtt.reasoncodes import ReasonCode

from ..home.folder import Home
from ..home.settings import FeedSettings
from ..net.bulk_client import BulkPublisher
from ..net.mqtt import Broker, explain, new_client_of
from ..store import rows
from ..support.errors import UserError
from .following import Page, Row

_KEEPALIVE_S = 30
_ANSWER_S = 30
_AT_ONCE = 100  # messages: the broker works on these while the next are made
_COLUMNS = (
    *("node", "generation", "boot", "seq", "time", "temperature_c", "humidity_pct", "pressure_hpa"),
    *("profile", "runtime", "sensor", "authenticated", "sensor_fault"),
)
_chosen = itemgetter(*map(rows.NAMES.index, _COLUMNS))
_encode = json.JSONEncoder(separators=(",", ":"), check_circular=False).encode


class Feed:
    name = "feed"

    def __init__(self, home: Home, section: FeedSettings) -> None:
        self._home_name, self._topic = home.name(), section.topic
        self.broker = Broker.named(home, section, home.secrets().feed_password)
        self.topics = f"{section.topic}/+"
        self._client = new_client_of(BulkPublisher, self.broker, "feed")

    @contextmanager
    def connected(self, saved: int) -> Iterator[int]:
        client, broker = self._client, self.broker
        answers: list[ReasonCode] = []
        client.on_connect = lambda _client, _data, _flags, reason, _extra: answers.append(reason)
        try:
            client.connect(broker.host, broker.port, _KEEPALIVE_S)
        except OSError as error:
            raise UserError(f"cannot reach {broker}: {explain(error)} under [feed]") from None
        try:
            self._await(lambda: bool(answers))
            if answers[0].is_failure:
                raise UserError(
                    f"{broker} refuses us ({answers[0]}); check username under [feed],"
                    " and feed_password in secrets.toml"
                )
            yield saved
        finally:
            client.disconnect()

    def awaited(self) -> Collection[int]:
        return ()

    def send(self, page: Page) -> None:
        self._client.unanswered = 0
        for at in range(0, len(page.rows), _AT_ONCE):
            messages = [self._message(page, row) for row in page.rows[at : at + _AT_ONCE]]
            self._client.publish_surely(messages, at + 1)
        self._await(lambda: not self._client.unanswered)

    def _message(self, page: Page, row: Row) -> tuple[bytes, bytes]:
        found = dict(zip(_COLUMNS, _chosen(row), strict=True))
        node, declared = found["node"], page.declared(row)
        # The profile is in it, so that no forged reading can pass for a sealed one's duplicate.
        name = self._home_name, node, found["profile"], *row[1:4]
        found["home"], found["id"] = self._home_name, "/".join(map(str, name))
        found["authenticated"], found["sensor_fault"] = (
            bool(found["authenticated"]),
            bool(found["sensor_fault"]),
        )
        found |= page.derived(row)
        if declared:
            found["values"] = {value.name: number for value, number in declared}
            found["units"] = {value.name: value.unit for value, _ in declared if value.unit}
        return f"{self._topic}/{node}".encode(), _encode(found).encode()

    def _await(self, is_done: Callable[[], bool]) -> None:
        """It looks at the connection at least once, which also keeps that alive."""
        give_up_at = time.monotonic() + _ANSWER_S
        failed = self._client.loop(0)
        while not (failed or is_done()) and time.monotonic() < give_up_at:
            failed = self._client.loop(1)
        if not is_done():
            what = "has ended the connection" if failed else "does not answer"
            raise UserError(f"{self.broker} {what}; check it, and tls and port under [feed]")
