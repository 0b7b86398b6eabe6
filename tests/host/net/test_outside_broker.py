"""Against Mosquitto with a password file, access rules and a certificate from a test CA."""

import asyncio
import ipaddress
import signal
from datetime import UTC, datetime, timedelta

import pytest
import tomlkit
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from paho.mqtt.publish import multiple

from sealmote.home.folder import Home
from sealmote.home.provisioning import node_file
from sealmote.net.mqtt import Broker, Connection
from sealmote.nodes import exporting
from sealmote.support.errors import UserError
from support.commands import Serve, eventually, refusal, report
from support.mosquitto import GuardedMosquitto

PASSWORDS = {"host": "host-sesame", "nodes": "node-sesame"}
RULES = """\
user host
topic readwrite sealmote/#

user nodes
topic write sealmote/+/up
topic read sealmote/+/down
"""


def certify(path, authority=None):
    """An authority, or with one, a certificate for 127.0.0.1."""
    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.now(UTC)
    name = x509.Name.from_rfc4514_string(f"CN={path.stem}")
    issuer, signer = authority or (name, key)
    day = timedelta(days=1)
    builder = x509.CertificateBuilder(
        issuer, name, key.public_key(), x509.random_serial_number(), now - day, now + day
    ).add_extension(x509.BasicConstraints(not authority, None), critical=True)
    if authority:
        address = x509.IPAddress(ipaddress.ip_address("127.0.0.1"))
        builder = builder.add_extension(x509.SubjectAlternativeName([address]), critical=False)
    pem = serialization.Encoding.PEM
    path.write_bytes(builder.sign(signer, hashes.SHA256()).public_bytes(pem))
    path.with_suffix(".key").write_bytes(
        key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    )
    return name, key


class Mosquitto(GuardedMosquitto):
    def __init__(self, folder, home):
        super().__init__(folder, PASSWORDS, RULES)
        self.home, self.authority = home, certify(home.folder / "ca.pem")
        certify(folder / "server.pem", self.authority)
        certify(home.folder / "other.pem")

    def name_in_settings(self, password=PASSWORDS["host"], **changes):
        section = {"host": "127.0.0.1", "port": self.port, "tls": True, "ca_file": "ca.pem"}
        section |= {"username": "host", "node_port": self.plain_port, "node_username": "nodes"}
        section = {key: value for key, value in (section | changes).items() if value is not None}
        settings = {"serve": {"http_port": 0}, "broker": section}
        self.home.settings_file.write_text(tomlkit.dumps(settings))
        secrets = {"broker_password": password, "node_broker_password": PASSWORDS["nodes"]}
        (self.home.folder / "secrets.toml").write_text(tomlkit.dumps(secrets))


@pytest.fixture
def mosquitto(tmp_path, home, stack):
    return stack.enter_context(Mosquitto(tmp_path, home))


def connection(home, deliver=lambda *_: None):
    broker = Broker.named(home, home.settings().broker, home.secrets().broker_password)
    return Connection(broker, "sealmote", "up", deliver)


def test_nodes_report_in_plain_to_a_host_on_tls(home, mosquitto):
    mosquitto.name_in_settings()
    home.add_node("attic", {})
    with Serve(home) as serve:
        assert report(home, "node", "run", "attic", "--interval", 0, "--count", 3)["taken"] == 3
        assert "sesame" not in serve.stop()
    given = (home.folder / "nodes/attic/node.json").read_text()
    assert PASSWORDS["nodes"] in given
    assert PASSWORDS["host"] not in given


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"password": "wrong-sesame"}, r"refused the observer \(Not authorized\)"),
        ({"ca_file": "other.pem"}, r"not trusted \(unable to get local issuer"),
        ({"ca_file": None}, r"not trusted \(unable to get local issuer"),
        ({"host": "localhost"}, r"not trusted \(Hostname mismatch"),
        ({"ca_file": "absent.pem"}, "absent.pem: No such file"),
        ({"ca_file": "secrets.toml"}, "not a certificate"),
        ({"tls": False, "ca_file": None}, "does not answer in MQTT without tls"),
        ({"tls": False}, "add tls = true"),
        ({"port": "plain"}, "the broker's TLS port"),
    ],
)
def test_each_mistake_is_named(home, mosquitto, changes, cause):
    mosquitto.name_in_settings(**({"port": mosquitto.plain_port} if "port" in changes else changes))
    with pytest.raises(UserError, match=cause) as caught:
        asyncio.run(connection(home).__aenter__())
    assert "sesame" not in str(caught.value)


def test_a_broker_that_is_down_gets_one_line(home, mosquitto):
    mosquitto.name_in_settings()
    mosquitto.kill()
    assert "Connection refused; start it" in refusal(home, "serve")


def test_frames_do_not_pile_up_behind_a_stalled_broker(home, mosquitto):
    mosquitto.name_in_settings()

    async def scenario():
        async with connection(home) as connected:
            unsent = connected._client._out_packet
            mosquitto.process.send_signal(signal.SIGSTOP)
            for _ in range(40_000):  # more than the sockets' buffers take
                connected.publish("attic", bytes(1000))
            piled = len(unsent)
            mosquitto.process.send_signal(signal.SIGCONT)
            eventually(lambda: not unsent, 20)
            assert not connected._is_stalled()
            assert 0 < piled <= 4096

    asyncio.run(scenario())


def test_a_huge_packet_is_cut_short_and_the_next_one_arrives(home, mosquitto):
    mosquitto.name_in_settings()
    longest_name, heard = "n" * (65_535 - len("sealmote//up")), []
    messages = [(f"sealmote/{longest_name}/up", bytes(4 << 20)), ("sealmote/attic/up", b"frame")]
    account = {"username": "nodes", "password": PASSWORDS["nodes"]}

    async def scenario():
        async with connection(home, lambda node, frame: heard.append((node, len(frame)))):
            multiple(messages, "127.0.0.1", mosquitto.plain_port, auth=account)
            eventually(lambda: len(heard) == 2)

    asyncio.run(scenario())
    assert heard[0][0] == longest_name
    assert 1280 < heard[0][1] <= 256 * 1024
    assert heard[1] == ("attic", 5)


def test_a_broker_that_returns_is_verified_again(home, mosquitto, caplog):
    mosquitto.name_in_settings()
    caplog.set_level("INFO", "sealmote")

    def restart(authority, line):
        mosquitto.kill()
        certify(mosquitto.certificates / "server.pem", authority)
        mosquitto.start()
        eventually(lambda: line in caplog.text, 20)

    async def scenario():
        async with connection(home):
            restart(certify(mosquitto.certificates / "stranger.pem"), "certificate is not trusted")
            assert "connected to the broker again" not in caplog.text
            restart(mosquitto.authority, "connected to the broker again")

    asyncio.run(scenario())


@pytest.mark.parametrize(
    ("lines", "port", "account"),
    [
        ("port = 1900", 1900, ("host", "h")),
        ("tls = true", 1883, (None, None)),
        ("tls = true\nnode_port = 1900\nnode_username = 'nodes'", 1900, ("nodes", "n")),
    ],
)
def test_a_password_kept_to_tls_never_goes_to_a_node(home, tmp_path, lines, port, account):
    home.settings_file.write_text(f"[broker]\nhost = '127.0.0.1'\nusername = 'host'\n{lines}\n")
    (home.folder / "secrets.toml").write_text("broker_password = 'h'\nnode_broker_password = 'n'")
    home.add_node("attic", {})
    exporting.export_node(home, "attic", tmp_path / "pi", "127.0.0.1")
    for each in (home, Home(tmp_path / "pi")):
        given = node_file(each, "attic", each.key_file("attic").keys[0])
        assert (given["mqtt_port"], given.get("username"), given.get("password")) == (
            port,
            *account,
        )
