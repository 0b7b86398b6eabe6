"""The id that keeps one home's devices apart from another's, whatever their nodes are called."""

import re
import secrets

from ...home.folder import Home
from ...support.errors import UserError
from ...support.files import read_text, write_private

_ID_BYTES = 6


def home_id(home: Home) -> str:
    """Made at first use. It is no secret, and lies with the keys to be backed up with them."""
    path = home.keys_folder / "home-assistant.id"
    if not path.exists():
        home.keys_folder.mkdir(mode=0o700, exist_ok=True)
        write_private(path, secrets.token_hex(_ID_BYTES) + "\n")
    text = read_text(path).strip().lower()
    if not re.fullmatch(f"[0-9a-f]{{{2 * _ID_BYTES}}}", text):
        raise UserError(
            f"{path} is damaged; restore it from a backup,"
            " or delete it to appear in Home Assistant as a new home"
        )
    return text
