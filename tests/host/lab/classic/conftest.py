"""Stand-ins for the testbed, written from its protocol with nothing of ours."""

import json
import socket
import struct
import threading
import time
from collections import defaultdict, deque
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from cryptography.hazmat.primitives.asymmetric import ec, x25519
from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes
from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat


class Party:
    """One side of one key agreement."""

    def __init__(self, curve, cipher):
        self._curve, self._cipher = curve, cipher
        if curve == "p521":
            self._private = ec.generate_private_key(ec.SECP521R1())
            form = Encoding.X962, PublicFormat.UncompressedPoint
        else:
            self._private = x25519.X25519PrivateKey.generate()
            form = Encoding.Raw, PublicFormat.Raw
        self.public = self._private.public_key().public_bytes(*form).hex().upper()

    def crypt(self, peer, iv, data):
        peer = bytes.fromhex(peer)
        if self._curve == "p521":
            point = ec.EllipticCurvePublicKey.from_encoded_point(ec.SECP521R1(), peer)
            secret = self._private.exchange(ec.ECDH(), point)
        else:
            secret = self._private.exchange(x25519.X25519PublicKey.from_public_bytes(peer))
        if self._cipher == "chacha20":
            cipher = Cipher(algorithms.ChaCha20(secret[:32], iv), None)
        else:
            cipher = Cipher(algorithms.AES(secret[: int(self._cipher[3:]) // 8]), modes.CTR(iv))
        return cipher.encryptor().update(data)


class _Routes(BaseHTTPRequestHandler):
    def do_POST(self):
        _, route, owner = self.path.split("/")
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        assert self.headers["Content-Type"] == "application/json"
        if route == "putkey":
            self.server.keys[owner].append(body["pubkey"])
        else:
            self.server.slots[owner] = body
            self.server.posted.append(body)
        self._answer(204)

    def do_GET(self):
        _, route, owner = self.path.split("/")
        if route == "getkey" and self.server.keys[owner]:
            self._answer(200, {"key": self.server.keys[owner].popleft()})
        elif route == "getdata" and owner in self.server.slots:
            self._answer(200, self.server.slots.pop(owner))
        else:
            self._answer(400)

    def _answer(self, status, content=None):
        self.send_response(status)
        self.end_headers()
        if content is not None:
            self.wfile.write(json.dumps(content, indent=2).encode() + b"\n")

    def log_message(self, *_):
        pass


@pytest.fixture
def party():
    return Party


@pytest.fixture
def configure(home):
    def add(**keys):
        text = home.settings_file.read_text()
        text += "" if "[classic]" in text else "[classic]\n"
        lines = "".join(f"{key} = {json.dumps(value)}\n" for key, value in keys.items())
        home.settings_file.write_text(text.replace("[classic]\n", "[classic]\n" + lines))

    return add


@pytest.fixture
def their_server(configure):
    with ThreadingHTTPServer(("127.0.0.1", 0), _Routes) as server:
        server.keys, server.slots, server.posted = defaultdict(deque), {}, []
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        configure(key_server="127.0.0.1", key_server_port=server.server_port)
        yield server
        server.shutdown()


class _TimeServer:
    """Ahead of this machine by `ahead_s`. `spoil` may change an answer."""

    ahead_s = 0
    spoil = staticmethod(bytes)

    def __init__(self, sock):
        self.sock = sock

    def now(self):
        ns = time.time_ns() + round(self.ahead_s * 1e9) + 2_208_988_800 * 10**9
        return struct.pack(">Q", (ns << 32) // 10**9 % 2**64)

    def serve(self):
        while True:
            request, client = self.sock.recvfrom(64)
            if not request:
                return
            received = self.now()
            time.sleep(0.02)  # which a client must take out of the round trip
            answer = b"\x24\x02" + bytes(22) + request[40:48] + received + self.now()
            self.sock.sendto(self.spoil(answer), client)


@pytest.fixture
def time_server(configure):
    with socket.socket(type=socket.SOCK_DGRAM) as sock:
        sock.bind(("127.0.0.1", 0))
        server = _TimeServer(sock)
        thread = threading.Thread(target=server.serve, daemon=True)
        thread.start()
        configure(ntp_server="127.0.0.1", ntp_port=sock.getsockname()[1])
        yield server
        sock.sendto(b"", sock.getsockname())
        thread.join()
