"""Text from users and compilers, made safe for where it goes."""

import re
import shlex
from collections.abc import Sequence

from kernel.terminal import printable as printable
from triage.records import FILE


def _fence(text: str, least: int) -> str:
    return "`" * max([least, *(len(run) + 1 for run in re.findall("`+", text))])


def code_span(text: str) -> str:
    """The text as inline code in Markdown, on one line."""
    line = " ".join(printable(text).split())
    fence = _fence(line, 1)
    return f"{fence} {line} {fence}" if "`" in line else f"`{line}`"


def code_block(text: str, language: str = "") -> str:
    """The text as a fenced block of Markdown that it cannot break out of."""
    fence = _fence(text, 3)
    return f"{fence}{language}\n{printable(text).rstrip()}\n{fence}"


def markdown_text(text: str) -> str:
    """The text on one line, with Markdown's special characters escaped."""
    return re.sub(r"([\\`*_\[\]<>|&~#!$@])", r"\\\1", " ".join(printable(text).split()))


def shell_line(command: Sequence[str], file: str) -> str:
    """A stored or replayed command, quoted for a shell. `file` is quoted already."""
    spelt = {FILE: file, "|": "|"}
    return " ".join(spelt.get(word) or shlex.quote(word) for word in command)
