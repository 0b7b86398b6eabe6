"""paho, with frames read and written many at a time.

paho takes three reads and a `select` for each packet, and a wake-up and a write for each publish,
which together cost more than verifying and storing the frame. It has no setting for that, so this
takes a few more of its private names. Connecting, TLS, keeping alive and odd packets stay paho's.
"""

import re
import socket
import struct
import sys
import time
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from typing import Literal

from paho.mqtt.client import MQTTMessageInfo
from paho.mqtt.enums import MQTTErrorCode

from sealnode.links.paho import CappedClient

_PUBLISH = 0x30  # at QoS 0, and not retained
_PUBACKS, _PUBACK_BYTES = re.compile(rb"(?:\x40\x02..)+", re.DOTALL), 4
_READ_BYTES = 1 << 16


def take_publishes(data: bytes, deliver: Callable[[bytes, bytes], None]) -> bytes:
    """Delivers topic and payload of each whole PUBLISH of under 16 KiB. Returns what stops it."""
    at, size = 0, len(data)
    while at + 4 <= size and data[at] == _PUBLISH:
        start, length = at + 2, data[at + 1]
        if length & 0x80:
            start, length = at + 3, length - 0x80 + (data[at + 2] << 7)
        end = start + length
        if not 2 <= length < 1 << 14 or end > size:
            break
        topic_end = start + 2 + (data[start] << 8 | data[start + 1])
        if not start + 2 < topic_end <= end:  # MQTT has no empty topic
            break
        deliver(data[start + 2 : topic_end], data[topic_end:end])
        at = end
    return data[at:]


def publish_packet(topic: bytes, payload: bytes, packet_id: bytes = b"") -> bytes:
    """Of under 16 KiB. With an id, it is at QoS 1."""
    kind, rest = _PUBLISH | len(packet_id), topic + packet_id + payload
    high, low = divmod(2 + len(rest), 0x80)
    if high:
        return struct.pack(">BBBH", kind, low | 0x80, high, len(topic)) + rest
    return struct.pack(">BBH", kind, low, len(topic)) + rest


class BulkClient(CappedClient):
    """Most messages go to `on_payload(topic, payload)`, and the rest to `on_message`."""

    on_payload: Callable[[bytes, bytes], None]
    rest_s = 0.0  # after each read, so that the next finds several packets
    _unread = b""

    def publish_packets(self, packets: Iterable[bytes]) -> MQTTMessageInfo:
        sending = MQTTMessageInfo(0)
        sending.rc = self._packet_queue(_PUBLISH, b"".join(packets), 0, 0, sending)
        return sending

    def _take(self, data: bytes) -> bytes:
        return take_publishes(data, self.on_payload)

    def _sock_recv(self, bufsize: int) -> bytes:
        if not self._unread:
            return super()._sock_recv(bufsize)
        data, self._unread = self._unread[:bufsize], self._unread[bufsize:]
        return data

    def _packet_read(self) -> MQTTErrorCode:
        if not self._in_packet["command"]:  # paho is not in the middle of a packet
            with suppress(OSError):  # which paho then meets for itself
                self._unread = super()._sock_recv(_READ_BYTES)
        try:
            while self._unread:
                self._unread = self._take(self._unread)
                if not self._unread:
                    if self.rest_s:
                        time.sleep(self.rest_s)
                    return MQTTErrorCode.MQTT_ERR_SUCCESS
                if (result := super()._packet_read()) or not self._unread:
                    return result
            return super()._packet_read()
        finally:
            self._unread = b""  # only a failed connection leaves any


class BulkPublisher(BulkClient):
    """Publishes at QoS 1, and only counts the answers. Its caller sends again after a fault."""

    unanswered = 0

    def publish_surely(self, messages: Sequence[tuple[bytes, bytes]], first_id: int) -> None:
        """Topics and payloads, of under 16 KiB. Ids go up to 65,535, and are free once answered."""
        self.unanswered += len(messages)
        self.publish_packets(
            publish_packet(topic, payload, number.to_bytes(2))
            for number, (topic, payload) in enumerate(messages, first_id)
        )

    def _take(self, data: bytes) -> bytes:
        end = found.end() if (found := _PUBACKS.match(data)) else 0
        self.unanswered -= end // _PUBACK_BYTES
        # By default, Mosquitto holds its last answers until TCP has acknowledged the earlier ones,
        # which Linux puts off for 40 ms when we have no more to send.
        if sys.platform == "linux" and isinstance(sock := self.socket(), socket.socket):
            sock.setsockopt(socket.IPPROTO_TCP, socket.TCP_QUICKACK, 1)
        return data[end:]

    def _handle_pubackcomp(self, cmd: Literal["PUBACK", "PUBCOMP"]) -> MQTTErrorCode:
        self.unanswered -= 1  # one that two reads divided
        return MQTTErrorCode.MQTT_ERR_SUCCESS
