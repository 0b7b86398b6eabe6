"""The emulated board's sockets follow the rules of MicroPython's extmod/modlwip.c."""

import socket
import struct
import textwrap
import threading
import time
from errno import EAGAIN, EBADF, ECONNRESET, EINPROGRESS, ETIMEDOUT

import pytest

PRELUDE = """
import select, socket, time
def attempt(call, *arguments):
    try:
        print(call(*arguments))
    except OSError as error:
        print(error.errno)
def wait(events):
    poll = select.poll()
    poll.register(s, events)
    return [event for _, event in poll.ipoll(30000)][0]
address = socket.getaddrinfo("localhost", %d)[0][-1]
s = socket.socket()
"""


@pytest.fixture
def talk(board):
    """Runs code against `serve(connection)`, or a port that refuses, and gives its lines."""

    def run(code, serve=None):
        with socket.socket() as listener:
            listener.bind(("127.0.0.1", 0))
            listener.settimeout(30)

            def accept():
                with listener.accept()[0] as connection:
                    serve(connection)

            if serve:
                listener.listen()
                threading.Thread(target=accept, daemon=True).start()
            return board(PRELUDE % listener.getsockname()[1] + textwrap.dedent(code)).splitlines()

    return run


def lines(*values):
    return list(map(str, values))


def answer_late(connection):
    connection.recv(1)
    time.sleep(0.3)
    connection.sendall(b"late")


def test_no_data_is_etimedout_with_a_timeout_and_eagain_without(talk):
    code = """
        s.connect(address)
        s.settimeout(0.05)
        start = time.ticks_ms()
        attempt(s.recv, 1)
        print(time.ticks_diff(time.ticks_ms(), start) >= 49)
        attempt(s.read, 1)
        s.setblocking(False)
        attempt(s.recv, 1)
        attempt(s.read, 1)
    """
    assert talk(code, lambda peer: peer.recv(1)) == lines(ETIMEDOUT, True, ETIMEDOUT, EAGAIN, None)


def test_setblocking_erases_the_timeout(talk):
    code = """
        s.connect(address)
        s.settimeout(0.01)
        s.setblocking(True)
        s.send(b"?")
        attempt(s.recv, 9)
    """
    assert talk(code, answer_late) == lines(b"late")


def test_a_connection_that_never_blocks(talk):
    code = """
        s.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        s.setblocking(False)
        attempt(s.connect, address)
        print(wait(select.POLLOUT) == select.POLLOUT)
        attempt(s.send, b"?")
        for _ in range(2):
            print(wait(select.POLLIN) == select.POLLIN)
            attempt(s.recv, 9)
        s.close()
        attempt(s.recv, 9)
    """
    assert talk(code, answer_late) == lines(EINPROGRESS, True, 1, True, b"late", True, b"", EBADF)


def test_a_refusal_is_a_reset(talk):
    code = """
        attempt(s.connect, address)
        s = socket.socket()
        s.setblocking(False)
        attempt(s.connect, address)
        print(wait(select.POLLOUT) == select.POLLOUT | select.POLLHUP)
        attempt(s.send, b"?")
        attempt(s.send, b"?")
    """
    assert talk(code) == lines(ECONNRESET, EINPROGRESS, True, ECONNRESET, EBADF)


@pytest.mark.parametrize("linger", [0, 1], ids=["closed", "reset"])
def test_sending_to_a_peer_that_left_is_an_error_and_not_a_signal(talk, linger):
    def leave(connection):
        connection.recv(1)
        connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", linger, 0))

    code = """
        s.connect(address)
        def send_for_ever():
            while s.send(b"?"):
                time.sleep_ms(5)
        attempt(send_for_ever)
    """
    assert talk(code, leave) == lines(ECONNRESET)


def test_long_transfers_go_a_segment_at_a_time_and_arrive_whole(talk):
    def echo(connection):
        while data := connection.recv(9999):
            connection.sendall(data)

    code = """
        import os
        data = os.urandom(5000)
        s.connect(address)
        sent = s.send(data)
        s.sendall(data[sent:])
        print(sent, s.read(5000) == data)
    """
    assert talk(code, echo) == ["1460 True"]


def test_only_numeric_addresses_and_localhost_resolve(talk):
    code = """
        for host in "127.0.0.9", "localhost", "broker.invalid", "127.0.0", "127.0.0.256", "":
            attempt(lambda: socket.getaddrinfo(host, 1883)[0][-1])
    """
    assert talk(code) == lines(("127.0.0.9", 1883), ("127.0.0.1", 1883), -2, -2, -2, -2)


def test_a_look_up_warns_of_constraints_that_lwip_lacks(talk):
    code = """
        for constraints in (), (0, 0), (2, 1, 0, 0), (2, 2), (10,), (2, 1, 6), (2, 1, 0, 1):
            print(len(socket.getaddrinfo("localhost", 123, *constraints)))
    """
    warned = ["Warning: unsupported getaddrinfo constraints", 1]
    assert talk(code) == lines(1, 1, 1, *warned * 4)
