"""The exceptions, one for each exit status of the tools."""

import re


class Error(Exception):
    """The base of Coral's exceptions."""


class InputError(Error):
    """A binary, an argument or a range was rejected."""


class UsageError(Error):
    """An unknown option, target, device or entry point, or a call that makes no sense."""


class DeviceError(Error):
    """The device is missing, has faulted, timed out or run out of memory."""


class CompileError(InputError):
    """The source was rejected. Its text is the diagnostics, ready to print.

    `file`, `line` and `column` place the first error, or are None if it has no place.
    """

    def __init__(self, diagnostics: str) -> None:
        super().__init__(diagnostics)
        place = re.search(r"^(.+?):(\d+):(\d+): error: ", diagnostics, re.MULTILINE)
        self.file: str | None = place[1] if place else None
        self.line: int | None = int(place[2]) if place else None
        self.column: int | None = int(place[3]) if place else None


class CompileWarning(UserWarning):
    """The compiler's warnings about a source that it accepted."""
