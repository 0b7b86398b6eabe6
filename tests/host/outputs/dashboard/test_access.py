import json
import logging
import socket
from base64 import b64encode
from contextlib import closing, suppress
from http.client import HTTPConnection
from urllib.parse import urlsplit

import pytest

from sealmote.net import http_limits
from sealmote.outputs.dashboard import service, tap
from sealmote.outputs.dashboard.access import Guesses
from sealmote.support.errors import UserError
from sealmote.support.files import write_private
from support.commands import eventually

PATHS = ["/", "/page.js", "/api/home", "/api/nodes/attic/year", "/api/nodes/attic/frames"]
MISSING = b"GET /missing HTTP/1.1\r\nHost: localhost\r\n\r\n"


def get(site, path, password=None, **headers):
    if password is not None:
        headers["Authorization"] = "Basic " + b64encode(f"me:{password}".encode()).decode()
    with closing(HTTPConnection(urlsplit(site.url).netloc)) as connection:
        connection.request("GET", path, headers=headers)
        response = connection.getresponse()
        response.body = response.read()
        return response


def set_password(home, password):
    write_private(home.folder / "secrets.toml", f"dashboard_password = {json.dumps(password)}\n")


def test_other_names_and_other_sites_are_refused(site):
    site.start()
    for path in PATHS:
        for host in ("localhost:8267", "LOCALHOST", "127.0.0.1:1"):
            assert get(site, path, Host=host).status == 200
        for host in ("rebound.example", "127.0.0.1.example:8267", "localhost.example", ""):
            assert get(site, path, Host=host).status == 421
    assert get(site, "/api/home", **{"Sec-Fetch-Site": "same-site"}).status == 403
    assert get(site, "/", **{"Sec-Fetch-Site": "cross-site"}).status == 200


def test_every_answer_has_the_policy(site):
    site.start()
    for path, status in {"/": 200, "/api/home?page=x": 400, "/../access.py": 404}.items():
        response = get(site, path)
        policy = response.headers["Content-Security-Policy"]
        assert response.status == status
        assert "default-src 'none'" in policy
        assert "unsafe" not in policy


@pytest.mark.parametrize("password", [None, ""])
def test_only_loopback_needs_no_password(site, home, password):
    if password is not None:
        set_password(home, password)
    with pytest.raises(UserError, match=r"needs dashboard_password in secrets\.toml"):
        site.start(listen="0.0.0.0")


def test_a_password_guards_everything_and_a_wrong_one_costs_time(site, home):
    set_password(home, "sésame: ouvre")
    site.start()
    assert {get(site, path).status for path in PATHS} == {401}
    assert {get(site, path, "sésame: ouvre").status for path in PATHS} == {200}
    for wrong in ("Basic é", "Basic " + b64encode(b"me:sesame").decode()):
        eventually(lambda wrong=wrong: get(site, "/", Authorization=wrong).status == 401)
    assert get(site, "/", "sésame: ouvre").status == 429
    eventually(lambda: get(site, "/", "sésame: ouvre").status == 200)


def test_waits_double_and_many_guessers_wait_as_one():
    guesses, waits = Guesses(lambda: 0), []
    for _ in range(8):
        guesses.note_wrong("first")
        waits.append(guesses.wait_s("first"))
    assert waits == [1, 2, 4, 8, 16, 32, 60, 60]
    assert guesses.wait_s("other") == 0
    for n in range(300):
        guesses.note_wrong(str(n))
    assert guesses.wait_s("other") == 60


def test_the_subscription_lasts_only_while_someone_watches(site, monkeypatch):
    made, make = [], tap.new_client
    monkeypatch.setattr(tap, "_LINGER_S", 1)
    monkeypatch.setattr(tap, "new_client", lambda *a: made.append(make(*a)) or made[-1])
    site.start()
    get(site, "/api/home")
    assert not made
    eventually(lambda: json.loads(get(site, "/api/nodes/attic/frames").body)["listening"])
    eventually(lambda: not any(client.is_connected() for client in made), 20)


def test_a_damaged_store_is_explained(site, home):
    site.start()
    home.store_file.write_text("not a database " * 100)
    response = get(site, "/api/home")
    assert response.status == 503
    assert b"restore it from a backup" in response.body


def connect(site, stack, sent=b""):
    where = urlsplit(site.url)
    caller = stack.enter_context(socket.create_connection((where.hostname, where.port), 5))
    caller.sendall(sent)
    return caller


def test_a_request_that_stalls_is_cut_off(site, stack, monkeypatch):
    monkeypatch.setattr(http_limits, "HEAD_WAIT_S", 0.1)
    site.start()
    with suppress(ConnectionResetError):
        assert connect(site, stack, b"GET / HTTP/1.1\r\n").recv(1) == b""


def test_idle_strangers_give_way_to_a_viewer(site, stack, monkeypatch):
    monkeypatch.setattr(service, "_MOST_CONNECTIONS", 8)
    site.start()
    first = connect(site, stack, MISSING)
    assert b" 404 " in first.recv(1000)
    for _ in range(7):
        assert b" 404 " in connect(site, stack, MISSING).recv(1000)
    assert len(get(site, "/plotly.min.js").body) > 1_000_000
    with suppress(ConnectionResetError):
        while first.recv(1000):  # times out if it is still open
            pass


def test_a_download_that_is_displaced_harms_no_later_viewer(site, stack, monkeypatch, caplog):
    monkeypatch.setattr(service, "_MOST_CONNECTIONS", 4)
    site.start()
    for _ in range(12):
        unread = connect(site, stack, MISSING.replace(b"missing", b"plotly.min.js"))
        assert b" 200 " in unread.recv(20)
    assert get(site, "/api/home").status == 200
    assert "Traceback" not in caplog.text


def test_a_malformed_request_leaves_nothing_in_the_log(site, stack, caplog, monkeypatch):
    monkeypatch.setattr(logging.getLogger("aiohttp.server"), "filters", [])  # as with no gateway
    site.start()
    caller = connect(site, stack, b"GET / HTTP/1.1\r\nAuthorization : Basic c2VjcmV0\r\n\r\n")
    assert b" 400 " in caller.recv(100)
    assert "c2VjcmV0" not in caplog.text
    assert "Traceback" not in caplog.text
