"""What `sealmote flash` was asked for, and all that can be refused without the board."""

from dataclasses import dataclass
from pathlib import Path

from ..errors import UserError
from ..home import Home
from ..settings import NodeSettings
from . import images, network

# Each frozen module's path stands in the image as text (mp_frozen_names, tools/mpy-tool.py).
FROZEN_NODE = b"sealnode/start.py\0"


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
        network.saved_wifi(home)
        return home.settings().nodes.get(self.name) or NodeSettings.model_validate({})

    def writes_own_image(self, board: str) -> bool:
        """Whether the firmware that this chip gets has the node built in."""
        return (
            FROZEN_NODE in self.image.read_bytes()
            if self.image
            else images.builds(board, self.build)
        )

    def is_enrolled(self, home: Home) -> bool:
        return self.name in home.settings().nodes and bool(home.key_file(self.name).keys)
