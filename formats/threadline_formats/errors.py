"""The errors that a user is meant to read."""

from enum import StrEnum


class Remedy(StrEnum):
    """What to do about an error, in the command line's words. Other interfaces have their own for each."""

    NAME_TARGET = "Add --to, as in --to de"
    OMIT_TARGET = "Leave out --to"
    NAME_SOURCE = "Name the source language with --from"
    NAME_ENCODING = "Name its encoding with --encoding"
    CHECK_MODEL = "Check --model and --base-url"
    CHECK_KEY = "Check THREADLINE_API_KEY"


class ThreadlineError(Exception):
    """Names a cause and what to do about it; it is shown without a traceback."""

    def __init__(self, cause: str, remedy: Remedy | None = None) -> None:
        super().__init__(f"{cause}. {remedy}" if remedy else cause)
        self.cause, self.remedy = cause, remedy


class FormatError(ThreadlineError):
    """A file cannot be read or written. The message starts with the file's name."""
