"""The one exception that reaches users without a traceback."""


class InputError(Exception):
    """A fault in the user's files or options. The message names the cause."""
