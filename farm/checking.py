"""Judging one file of the user's, as `check` does."""

from collections.abc import Callable

from checker.examine import examine
from checker.trace import trace_case
from farm.trust import require_header
from kernel.case import read_launch
from kernel.dispatch import Extent
from kernel.errors import InvalidCase, UsageError
from kernel.launch import Launch, parse_extent
from kernel.targets import target_named
from optimizer.bitcode import load_ir
from optimizer.builds import pair_for_flags
from optimizer.compilers import Compiler
from oracle.verdicts import Judgement, Verdict

DEFAULT_MCPU = "gfx90a"

Tracing = tuple[int, Callable[[str], None]]
"""A work-item, and what takes the lines of its trace."""


def parse_size(option: str, text: str | None) -> Extent | None:
    """The extent that an option gives, if it is given. Raises UsageError."""
    try:
        return None if text is None else parse_extent(text)
    except ValueError as error:
        raise UsageError(f"cannot read {option} '{text}': {error}") from None


def judge_file(
    file: str, compiler: Compiler, overrides: Launch, allow_flags: str | None, tracing: Tracing | None = None
) -> Judgement:
    """Loads a file and judges it.

    What is wrong with this file alone becomes its verdict, so that the other files are still judged.
    """
    try:
        text = load_ir(file, compiler)
        if overrides.flags is None:
            require_header(text, file, allow_flags)
        launch = read_launch(text, overrides)
        target = target_named(launch.mcpu or DEFAULT_MCPU)
    except (InvalidCase, UsageError) as error:
        return Judgement(Verdict.INVALID, str(error))
    try:
        builds = pair_for_flags(compiler, target, launch.flags or ())
    except UsageError as error:
        if overrides.mcpu or overrides.flags:
            raise
        return Judgement(Verdict.INVALID, str(error))
    if tracing:
        trace_case(text, builds, overrides, *tracing)
    return examine(text, builds, overrides).judgement
