"""Keeps what a terminal would obey out of all that ldsfarm prints."""

import re
import sys
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from io import TextIOBase
from typing import TYPE_CHECKING, TextIO, cast

if TYPE_CHECKING:
    from rich.console import Console

_BEYOND_PLAIN_ASCII = re.compile(r"[^\t\n -~]")


def printable(text: str) -> str:
    """The text with U+FFFD for each character that is neither visible, a space, a tab nor a line feed."""

    def shown(found: re.Match[str]) -> str:
        return found[0] if found[0].isprintable() or unicodedata.category(found[0]) == "Zs" else "\ufffd"

    return _BEYOND_PLAIN_ASCII.sub(shown, text)


class _PrintableStream(TextIOBase):
    def __init__(self, stream: TextIO) -> None:
        self.stream = stream

    def write(self, text: str) -> int:
        return self.stream.write(printable(text))

    def flush(self) -> None:
        self.stream.flush()

    def close(self) -> None:
        """The stream is not ours to close, nor to flush when this object is collected."""

    def fileno(self) -> int:
        return self.stream.fileno()

    def isatty(self) -> bool:
        return self.stream.isatty()


@contextmanager
def printable_output() -> Iterator[None]:
    """Passes standard output and standard error through `printable`."""
    output, errors = (cast(TextIO, _PrintableStream(stream)) for stream in (sys.stdout, sys.stderr))
    with redirect_stdout(output), redirect_stderr(errors):
        yield


def drawing_console() -> "Console":
    """Standard error for a progress display, which must move the cursor. Give it only `printable` text."""
    from rich.console import Console

    return Console(file=sys.stderr.stream if isinstance(sys.stderr, _PrintableStream) else sys.stderr)
