"""A Mosquitto with passwords, an access list and TLS."""

import subprocess

import pytest
from benchmarks.servers import MosquittoServer

from sealmote.net.broker import find_mosquitto


def password_setting(folder, passwords):
    """`passwords` is by user. Returns the line of settings that names their file."""
    path = folder / "passwords"
    path.write_text("".join(f"{user}:{password}\n" for user, password in passwords.items()))
    subprocess.run(["mosquitto_passwd", "-U", path], check=True)
    return f"password_file {path}\n"


class GuardedMosquitto(MosquittoServer):
    """TLS on `port`, and none on `plain_port`. It forgets retained messages when it is killed.

    Each start reads server.pem and server.key from the folder `certificates`.
    """

    def __init__(self, certificates, passwords, rules):
        if not find_mosquitto():
            pytest.skip("Mosquitto is not installed")
        super().__init__()
        self.certificates, self.plain_port = certificates, self.reserve_port()
        (self.folder / "rules").write_text(rules)
        self.settings = (
            f"{password_setting(self.folder, passwords)}acl_file {self.folder}/rules\n"
            f"listener {self.plain_port} 127.0.0.1\nlistener {self.port} 127.0.0.1\n"
            f"certfile {certificates}/server.pem\nkeyfile {certificates}/server.key\n"
        )

    def __enter__(self):
        self.start()
        return self
