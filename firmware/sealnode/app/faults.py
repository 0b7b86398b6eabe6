"""Calls an app's functions, so that none stops the node, and keeps what went wrong."""

from sealnode import const

if False:
    from collections.abc import Callable
    from typing import Any

    from sealnode.boards import Board
    from sealnode.settings_types import Settings

# `node run` interrupts the node when the first line is not soon followed by the second.
ENTERING, LEAVING = "\x02", "\x03"
PACKAGE = "sealapp/"  # in lib, where the host puts the app
_MARK = b"in app: "  # in a chip's RTC memory, for the start after its watchdog
_SLOW_MS = const(2_000)
_STANDING_MS = const(60_000)  # how long a fault is shown after it last happened
_RESTING_MS = const(600_000)  # how long a function that blocked is left alone
_TELLING_MS = const(1_000)
_LINE_LETTERS = const(160)
_TEXT_BYTES = const(255)


def folder_of(settings: "Settings") -> str:
    """The app's, on the node."""
    return "%s/%s" % (settings.get("folders", {}).get(PACKAGE[:-1], "lib"), PACKAGE[:-1])


class Faults:
    def __init__(self, settings: "Settings", board: "Board") -> None:
        self._settings, self._board = settings, board
        # By what is at fault: its line, until when that stands, and until when it is not called
        self._standing: dict[str, list[Any]] = {}
        self._told = b""
        self._look_at_ms = 0
        self._before: bytes | None = None  # the RTC's memory, while a function is being called
        if (left := board.read_rtc_memory()).startswith(_MARK):
            board.write_rtc_memory(b"")
            # After an update has gone back, the function that blocked was another app's.
            if board.reset_cause() == "watchdog" and "went_back" not in settings:
                self._blocked(left[len(_MARK) :].decode(), "until the watchdog restarted the board")

    def call(self, name: str, function: "Callable[[], Any]", slow_ms: int = _SLOW_MS) -> "Any":
        """What it returns, or None if it raises, blocks, or has blocked lately."""
        began_ms = self._board.now_ms()
        if (fault := self._standing.get(name)) and began_ms < fault[2]:
            return None
        is_outermost = self._enter(name)
        try:
            result = function()
            if slow_ms and (took_ms := self._board.now_ms() - began_ms) > slow_ms:
                self.note(name, "it blocked the node for %d s" % (took_ms // 1000))
            return result
        except KeyboardInterrupt as error:
            if "watched" not in self._settings:
                raise
            self._blocked(name, "and was interrupted", error)
        except Exception as error:
            self.note(name, "%s: %s" % (type(error).__name__, error), error)
            if name == "setup" or isinstance(error, MemoryError):
                self._end_trial(name)
        finally:
            if is_outermost:
                self.leave()
        return None

    def leave(self) -> None:
        if self._before is not None:
            self._board.write_rtc_memory(self._before)
            self._before = None
            if "watched" in self._settings:
                print(LEAVING)

    def refuse(self, name: object, cause: str) -> None:
        """Of a declaration. It stands for good."""
        shown = ("%r" % (name,))[:32]
        from sealnode.app import places

        self._add(shown, cause, places.of_name(self._settings, str(name), "already" in cause), None)

    def note(self, name: str, cause: str, error: "BaseException | None" = None) -> None:
        until_ms = self._board.now_ms() + _STANDING_MS + self._settings["interval_ms"]
        if fault := self._standing.get(name):  # a cause that varies must not flood the observer
            fault[1] = fault[1] and until_ms
        else:
            from sealnode.app import places

            place = places.of_error(self._settings, error) or places.of_name(self._settings, name)
            self._add(name, cause, place, None if name == "setup" else until_ms)

    def have_changed(self, now_ms: int) -> bool:
        """Since `text` was last asked for."""
        if now_ms < self._look_at_ms or not (self._standing or self._told):
            return False
        self._look_at_ms = now_ms + _TELLING_MS
        told = self._told
        for name, (_, until_ms, resting_ms) in list(self._standing.items()):
            if until_ms and now_ms > max(until_ms, resting_ms):
                del self._standing[name]
        return told != self.text()

    def text(self) -> bytes:
        """As many whole lines as a record holds."""
        text = b""
        for line in sorted(fault[0] for fault in self._standing.values()):
            if len(text) + len(line) < _TEXT_BYTES:
                text += line + b"\n"
        self._told = text
        return text

    def _enter(self, name: str) -> bool:
        if self._before is not None:
            return False
        self._before = self._board.read_rtc_memory()
        self._board.write_rtc_memory(_MARK + name.encode())
        if "watched" in self._settings:
            print(ENTERING)
        return True

    def _blocked(self, name: str, ending: str, error: "BaseException | None" = None) -> None:
        self._standing.pop(name, None)
        self.note(name, "it blocked " + ending, error)
        self._standing[name][2] = self._board.now_ms() + _RESTING_MS
        self._end_trial(name)

    def _end_trial(self, name: str) -> None:
        """A fault that the node had before must not keep new settings from it."""
        for trial in self._settings.get("trial", ()):
            if self._settings["new_code"]:
                trial.fail(self._standing[name][0].decode())

    def _add(self, name: str, cause: str, place: str, until_ms: "int | None") -> None:
        line = ("%s: %s: %s" % (place, name, cause)).replace("\n", " ")[:_LINE_LETTERS]
        print("app:", line)
        self._standing[name] = [line.encode()[: _TEXT_BYTES - 1], until_ms, 0]
        self._look_at_ms = 0
