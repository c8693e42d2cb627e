"""Failures and warnings."""

import logging
import os
from typing import NamedTuple

from distributary._summary import Summary


class Problem(NamedTuple):
    """One mistake. `place` is how messages write the file, line and column; each is None if it is not known."""

    cause: str
    remedy: str
    place: str | None = None
    file: str | None = None
    line: int | None = None
    column: int | None = None

    def __str__(self) -> str:
        text = f"{self.place}: {self.cause}" if self.place else self.cause
        return f"{text}\n  help: {self.remedy}" if self.remedy else text


class Error(Exception):
    """A run failed. The attributes describe the first of `problems`; `summary` tells how far the run came."""

    __module__ = "distributary"

    def __init__(self, first: Problem, *others: Problem) -> None:
        super().__init__(first, *others)
        self.problems = (first, *others)
        self.cause, self.remedy = first.cause, first.remedy
        self.file, self.line, self.column = first.file, first.line, first.column
        self.summary: Summary | None = None

    def __str__(self) -> str:
        return "\n".join(map(str, self.problems))


class DataError(Error):
    """A bad record, or a failure to read or write. The command exits with 1 for these."""

    __module__ = "distributary"


class ConfigurationError(Error):
    """A mistake in the pipeline or the call. The command exits with 2 for these."""

    __module__ = "distributary"


def problem_from(cause: bytes, remedy: bytes, place: bytes, file: bytes, line: int, column: int) -> Problem:
    """The native module calls this. Only `file` keeps bytes that are not UTF-8, so the rest can always be printed."""
    cause_text, remedy_text, place_text = (text.decode(errors="backslashreplace") for text in (cause, remedy, place))
    if place.startswith(b"<pipeline>"):  # A dict has keys in place of a file and lines.
        return Problem(cause_text, remedy_text, place_text)
    return Problem(cause_text, remedy_text, place_text or None, os.fsdecode(file) or None, line or None, column or None)


def warn(problem: Problem) -> None:
    logging.getLogger("distributary").warning("%s", problem)
