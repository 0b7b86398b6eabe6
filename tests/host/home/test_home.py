"""Settings, keys and the commands that change them."""

import json
import socket
import sqlite3
import subprocess
from contextlib import closing

import pytest

from sealmote.home.folder import Home
from sealmote.home.provisioning import encode, node_file
from sealmote.net.mqtt import Broker
from sealmote.store import database, migrations
from sealmote.support.errors import UserError
from support import MICROPYTHON
from support.commands import Serve, output, refusal, report, reserved_port
from support.wired import WiredNode, WiredObserver

SETTINGS = 'prefix = "flat"\n\n[nodes.attic]\ntransport = "http"\ninterval_s = 2.5\n'


def test_a_new_user_makes_a_home_and_enrols_lists_and_revokes(tmp_path):
    home = Home(tmp_path / "new")
    assert "node add" in output(home, "init")
    added = output(home, "node", "add", "attic", "--transport", "HTTP", "--cipher", "aes128")
    assert "http static x25519 aes128" in added
    secret = home.key_file("attic").keys[0].secret.hex()
    assert home.key_path("attic").stat().st_mode & 0o777 == 0o600
    assert "lets nodes on your network in" in home.settings_file.read_text()
    listed = report(home, "node", "list")
    assert [(node["node"], node["state"]) for node in listed["nodes"]] == [("attic", "enrolled")]
    assert secret not in added + json.dumps(listed) + repr(home.key_file("attic"))
    output(home, "node", "revoke", "attic")
    assert secret not in home.key_path("attic").read_text()
    assert "revoked" in output(home, "node", "list")


@pytest.mark.parametrize(
    "saved",
    [
        SETTINGS.encode("utf-8-sig"),
        SETTINGS.encode("utf-16"),
        SETTINGS.replace("\n", "\r\n").encode(),
        SETTINGS.replace("\n", "\r").encode(),
        SETTINGS.replace('"http"', '"HTTP "').encode(),
        SETTINGS.replace("2.5", '"2.5"').encode(),
        b'prefix = "flat"\nnodes = {attic = {transport = "http", interval_s = 2.5}}',
        b'prefix = "flat"\nnodes.attic.transport = "http"\nnodes.attic.interval_s = 2.5',
    ],
)
def test_settings_read_the_same_however_they_were_saved(home, saved):
    home.settings_file.write_bytes(saved)
    home.add_node("cellar", {"cipher": "aes256"})
    settings = home.settings()
    attic = settings.nodes["attic"]
    assert (settings.prefix, attic.transport, attic.interval_s) == ("flat", "http", 2.5)
    assert settings.nodes["cellar"].cipher == "aes256"


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ('[nodes.attic]\ncipher = "des"', "nodes.attic.cipher: should be 'chacha20', 'aes128'"),
        ('[nodes.attic]\nchiper = "aes128"', "unknown key 'chiper'; did you mean cipher"),
        ("[nodes.Attic]", "nodes.Attic: use 1 to 32 lower-case"),
        ("[nodes.attic]\ninterval_s = -1", "interval_s: should be greater than or equal to 0"),
        ("[nodes.attic]\ninterval_s = nan", "interval_s: should be"),
        ("[nodes.attic]\ninterval_s = true", "interval_s cannot be true or false"),
        ("[nodes.attic]\ni2c_address = 76", "attic.i2c_address: a BME280 answers at 0x76 or 0x77"),
        ("[serve]\nhttp_port = 70000", "serve.http_port: should be less than or equal to 65535"),
        ('[broker]\nhost = "mqtt://box:1883"', "broker.host: give an IPv4 address or a host name"),
        ("[broker]\nport = 1", "broker.host: missing"),
        ('prefix = "a/#"', "prefix: use at most 48 letters"),
        ("[serve\n", "line 1"),
        ("serve = 1", "serve: should be a table$"),
        ('[demo]\nfaults = "loss"', "demo.faults: should be a list$"),
        ('[network]\nwifi_ssid = ""', "wifi_ssid: should not be empty$"),
        ('[network]\nwifi_password = "x"', "passwords go in secrets.toml, as wifi_password$"),
        ('[broker]\npassword = "x"', "passwords go in secrets.toml, as .*broker_password"),
        ("[serve]\nretention_days = 9", r"it goes under \[store\]"),
        ("interval_s = 9", r"it goes under \[nodes.NAME\]"),
        ("[nodes.living_room]", "such as living-room$"),
        ('[broker]\nhost = "::1"', "broker: nodes have no IPv6; add node_host"),
        ('[network]\naddress = "::1"', "network.address: give an IPv4 address"),
        ("format = 2", "upgrade Sealmote"),
        ("# caf\xe9", "line 1: not UTF-8"),
    ],
)
def test_a_bad_setting_is_named_and_the_file_is_left_alone(home, text, words):
    home.settings_file.write_bytes(text.encode("latin-1"))
    with pytest.raises(UserError, match=words) as refused:
        home.add_node("cellar", {})
    assert "value error" not in str(refused.value).lower()
    assert home.settings_file.read_bytes() == text.encode("latin-1")
    assert not home.key_path("cellar").exists()


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ('\nprefix\xa0= "a"', "no-break space"),
        ("prefix = \u201ca\u201d", "left double quotation mark"),
        ("[serve]\u200b", "zero width space"),
    ],
)
def test_a_pasted_character_that_passes_for_another_is_named(home, text, name):
    home.settings_file.write_text(text, "utf-8")
    with pytest.raises(UserError, match=f"that is a {name}, so retype it"):
        home.settings()


@pytest.mark.parametrize(
    ("typed", "meant"), [("living_room", "living-room"), ("Küche 2", "kuche-2")]
)
def test_a_refused_name_comes_with_one_that_would_do(home, typed, meant):
    with pytest.raises(UserError, match=f"such as {meant}$"):
        home.add_node(typed, {})
    home.add_node(meant, {})
    with pytest.raises(UserError, match=f"did you mean {meant}"):
        home.node(typed)


@pytest.mark.parametrize("host", ["::1", "[0::1]"])
def test_a_broker_that_no_node_dials_may_have_an_ipv6_address(home, host):
    home.settings_file.write_text(
        f'[home_assistant]\nhost = "{host}"\n[broker]\nhost = "{host}"\nnode_host = "127.0.0.1"'
    )
    home.add_node("attic", {})
    assert str(Broker.named(home, home.settings().home_assistant, None)) == "[::1]:1883"
    assert node_file(home, "attic", home.key_file("attic").keys[0])["mqtt_host"] == "127.0.0.1"


@pytest.mark.parametrize(
    ("line", "address"), [("", None), ("i2c_address = 0x77", 0x77), ('i2c_address = "0x76"', 0x76)]
)
def test_the_sensors_address_reaches_the_node(home, line, address):
    home.settings_file.write_text(f"[nodes.attic]\n{line}")
    home.add_node("attic", {})
    assert node_file(home, "attic", home.key_file("attic").keys[0])["i2c_address"] == address


def test_micropython_loads_the_bytes_that_were_typed(tmp_path):
    typed = 'shed 🐝 café "\\u0041\\ \t\x01\x7f\u2028'
    (tmp_path / "node.json").write_bytes(encode({"wifi_ssid": typed}))
    script = "import json; print(list(json.load(open('node.json'))['wifi_ssid'].encode()))"
    loaded = subprocess.check_output([MICROPYTHON, "-c", script], cwd=tmp_path)
    assert bytes(json.loads(loaded)) == typed.encode()


@pytest.mark.parametrize("text", ["broker_password = hunter2", 'broker_password = ["hunter2"]'])
def test_a_fault_in_the_secrets_does_not_show_them(home, text):
    (home.folder / "secrets.toml").write_text(text)
    line = refusal(home, "serve")
    assert "secrets.toml" in line
    assert "hunter2" not in line


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        (["init"], "is a home already"),
        (["node", "add", "attic"], "enrolled already"),
        (["node", "add", "../attic"], "cannot be a node's name"),
        (["node", "add", "cellar", "--curve", "p256"], "p521"),
        (["node", "revoke", "ghost"], "no node is called 'ghost'"),
        (["node", "run", "attic", "--replay", "absent.csv"], "absent.csv"),
        (["node", "run", "attic", "--interval", "nan"], "--interval"),
        (["serve", "--listen", "a b"], "listen: give an IPv4 address"),
        (["export", "--format", "parquet"], "--output"),
        (["export", "--node", "ghost"], "no node is called 'ghost'"),
        (["demo"], "give --home a new folder"),
    ],
)
def test_a_bad_command_gets_one_line(home, words, expected):
    home.add_node("attic", {})
    assert expected in refusal(home, *words)


def test_a_folder_that_is_no_home_says_how_to_make_one(tmp_path):
    assert "sealmote init" in refusal(Home(tmp_path), "serve")


@pytest.mark.parametrize("option", ["--http-port", "--mqtt-port"])
def test_a_busy_port_is_named(home, option):
    with socket.create_server(("127.0.0.1", 0)) as squatter:
        port = squatter.getsockname()[1]
        line = refusal(home, "serve", option, port)
    assert f"port {port} is in use" in line
    assert option in line


def test_a_second_observer_is_refused_until_the_first_is_gone(home, serve):
    assert "already running" in refusal(home, "serve")
    serve.kill()
    with Serve(home) as second:
        assert "stopped" in second.stop()


def test_a_broker_that_is_not_there_is_named(home):
    port = reserved_port()
    home.settings_file.write_text(f'[broker]\nhost = "127.0.0.1"\nport = {port}')
    assert f"cannot reach the broker at 127.0.0.1:{port}" in refusal(
        home, "serve", "--http-port", 0
    )


@pytest.mark.parametrize(
    ("script", "expected"),
    [
        (None, "restore it from a backup"),
        ("CREATE TABLE theirs (x)", "another program's database"),
        (
            "CREATE TABLE t (x); PRAGMA application_id = 0x5345414C; PRAGMA user_version = 99",
            "upgrade Sealmote",
        ),
    ],
)
def test_a_store_that_is_not_ours_is_refused_and_untouched(home, script, expected):
    if script:
        with closing(sqlite3.connect(home.store_file)) as db:
            db.executescript(script)
    else:
        home.store_file.write_bytes(b"not a database " * 100)
    before = home.store_file.read_bytes()
    with pytest.raises(UserError, match=expected):
        database.open_for_writing(home.store_file)
    assert expected in refusal(home, "export")
    assert home.store_file.read_bytes() == before


def test_a_deleted_key_file_does_not_bring_an_old_generation_back(home):
    with WiredObserver(home) as observer:
        for _ in range(2):
            node = observer.enrol("attic")
            node.take()
            observer.settle(node)
            home.key_path("attic").unlink()
        assert [row["generation"] for row in observer.rows()] == [1, 2]


def test_a_key_file_from_a_backup_is_not_used_from_zero_again(home):
    home.add_node("attic", {})
    with WiredObserver(home) as observer:
        node = WiredNode("attic", home.unused_key("attic"))
        node.take()
        observer.settle(node)
    assert home.unused_key("attic").generation == 2


def test_an_observer_alone_needs_to_know_its_broker(home):
    assert "--mqtt-port" in refusal(home, "serve", "--only", "observer")


def test_two_commands_may_both_find_the_store_empty(home, monkeypatch):
    format_of = migrations.format_of

    def beaten(db, path, layout):
        found = format_of(db, path, layout)
        if db.execute("PRAGMA journal_mode").fetchone() == ("wal",):  # it is about to create it
            monkeypatch.undo()
            database.open_for_writing(home.store_file).close()
        return found

    monkeypatch.setattr(migrations, "format_of", beaten)
    with closing(database.open_for_writing(home.store_file)) as db:
        assert not db.in_transaction
        assert db.execute("SELECT count(*) FROM readings").fetchone() == (0,)
