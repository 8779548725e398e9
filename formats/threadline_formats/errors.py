"""The errors that a user is meant to read."""


class ThreadlineError(Exception):
    """The message names the cause and what to do; it is shown without a traceback."""


class FormatError(ThreadlineError):
    """A file cannot be read or written. The message starts with the file's name."""
