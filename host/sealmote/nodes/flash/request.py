"""What `sealmote flash` was asked for, and all that can be refused without the board."""

import ipaddress
from dataclasses import dataclass
from pathlib import Path

from ...home.folder import Home
from ...home.provisioning import app_files, saved_wifi
from ...home.settings import NodeSettings, Settings
from ...support.errors import UserError
from . import images


@dataclass(frozen=True)
class Request:
    name: str
    port: str | None
    image: Path | None
    keep_firmware: bool
    module: Path | None
    build: bool = False

    def check(self, home: Home) -> NodeSettings:
        """Returns the node's settings, which for a new one are the defaults."""
        home.key_file(self.name)  # refuses a bad name or a damaged file
        if self.image and self.keep_firmware:
            raise UserError("--image replaces the firmware; give it or --keep-firmware, not both")
        if self.build and (self.image or self.keep_firmware):
            raise UserError("--build makes the firmware; leave out --image and --keep-firmware")
        if self.module and not self.keep_firmware:
            raise UserError("--module is for stock firmware; add --keep-firmware")
        for file in (self.image, self.module):
            if file and not file.is_file():
                raise UserError(f"{file} is not a file; check the path")
        saved_wifi(home)
        _check_addresses(home.settings())
        node = home.settings().nodes.get(self.name) or NodeSettings.model_validate({})
        app_files(home, node)
        return node

    def writes_own_image(self, board: str) -> bool:
        """Whether the firmware that this chip gets has the node built in."""
        return self.image_has("sealnode") if self.image else images.builds(board, self.build)

    def image_has(self, package: str) -> bool:
        """Each frozen file's path stands in an image as text (mp_frozen_names, mpy-tool.py)."""
        path = package.replace(".", "/") + "/__init__.py\0"
        return bool(self.image and path.encode() in self.image.read_bytes())

    def is_enrolled(self, home: Home) -> bool:
        return self.name in home.settings().nodes and bool(home.key_file(self.name).keys)


def _check_addresses(settings: Settings) -> None:
    """No name ends in a number, so such a host is meant as an address.

    Only a board needs it whole: this machine also dials forms such as 127.1.
    """
    hosts = {
        "network.address": settings.network.address,
        "network.next_address": settings.network.next_address,
        "classic.key_server": settings.classic.key_server,
        "classic.ntp_server": settings.classic.ntp_server,
    }
    if broker := settings.broker:
        hosts["broker.node_host" if broker.node_host else "broker.host"] = (
            broker.node_host or broker.host
        )
    for key, host in hosts.items():
        try:
            if host and host.rpartition(".")[2].isdigit():
                ipaddress.IPv4Address(host)
        except ValueError:
            raise UserError(
                f"{key}: an IPv4 address is four numbers from 0 to 255, with no zero in front;"
                " correct it in sealmote.toml"
            ) from None
