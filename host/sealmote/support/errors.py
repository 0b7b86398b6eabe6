"""The one kind of error that reaches a user as a line instead of a traceback."""


class UserError(Exception):
    """Its message is one line that names the cause and the next step, and holds no secret."""


class ContentError(Exception):
    """A fault in what a file holds. It becomes a UserError once the file's name is put first."""
