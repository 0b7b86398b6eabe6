"""Keeps a maker's own main.py through a flashing, even one that erases the board."""

from base64 import b64decode

from ...home.folder import Home
from ...support.files import write_private
from . import board
from .dialogue import Dialogue
from .remote import Remote

_SET_ASIDE = "main_before_sealmote.py"


class OwnProgram:
    """One that names sealnode starts the node itself, and stays. Another is set aside."""

    def __init__(self, home: Home, name: str, dialogue: Dialogue) -> None:
        self._copy, self._dialogue = home.node_folder(name) / "main.py.saved", dialogue
        self._content: bytes | None = None

    def find(self, remote: Remote, survey: board.Survey) -> None:
        """Before anything on the board is changed."""
        if not survey.foreign_main:
            return
        self._content = b"".join(map(b64decode, remote.call("files", "pieces", "main.py")))
        if not self._starts_node():
            self._dialogue.confirm(
                "the board has a main.py of its own, which does not call sealnode.connect(),"
                f" and will be renamed {_SET_ASIDE}"
            )

    def keep_through_erasing(self) -> None:
        if self._content is not None:
            self._copy.parent.parent.mkdir(mode=0o700, exist_ok=True)
            self._copy.parent.mkdir(mode=0o700, exist_ok=True)
            write_private(self._copy, self._content)
            self._dialogue.say(f"Its main.py is saved as {self._copy}, and will be put back")

    def files(self) -> dict[str, bytes]:
        if self._content is None:
            return {"main.py": board.MAIN}
        if self._starts_node():
            return {"main.py": self._content}
        return {_SET_ASIDE: self._content, "main.py": board.MAIN}

    def _starts_node(self) -> bool:
        return b"sealnode" in (self._content or b"")
