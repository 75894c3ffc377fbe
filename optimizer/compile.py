"""Compiling cases, alone or many at once."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar

from msgspec.structs import replace

from optimizer import cayman, modules
from optimizer.builds import Build
from optimizer.calls import Call, Outcome, Tool
from optimizer.diagnose import diagnose, had_trouble, was_killed
from optimizer.flags import BISECT_LIMIT
from optimizer.results import Assembly, Compiled, Crash, Hang, Refusal

CPU_SECONDS = 10
"""The limit for a small case, which needs some hundredths of a second."""
_BYTES_PER_EXTRA_SECOND = 10_000
_COMMENT = re.compile(r' *;[^"\n]*$', re.MULTILINE)
_TOO_MUCH_LDS = re.compile(r"local memory \(\d+\) exceeds limit")

_spent = 0.0
_warm = ContextVar("warm", default=False)
_impatient = ContextVar("impatient", default=False)


def compiler_seconds() -> float:
    """The CPU time that this process has had compilers spend on cases."""
    return _spent


@contextmanager
def warm_compiles(allowed: bool = True) -> Iterator[None]:
    """In this block, a warm process may stand in for the compiler, and nothing is confirmed.

    It is for searches. Confirm what they find outside the block, or in one that does not allow this.
    """
    token = _warm.set(allowed)
    try:
        yield
    finally:
        _warm.reset(token)


@contextmanager
def impatient_compiles(allowed: bool = True) -> Iterator[None]:
    """In this block, a small case hangs if it takes a second. It is for searches among hangs."""
    token = _impatient.set(allowed)
    try:
        with warm_compiles(_warm.get() and not allowed):
            yield
    finally:
        _impatient.reset(token)


def compile_one(build: Build, text: str) -> Compiled:
    return _compile_each(build, [text])[0]


def confirmed(build: Build, text: str, in_company: Assembly) -> Compiled:
    """The case compiled alone. A warm process will do if it prints the code that the compiler itself did."""
    if in_company.joined:
        [warm] = _compile_each(build, [text], in_process=True)
        if not (isinstance(warm, Assembly) and warm.shared):
            return warm
        if same_code(warm.text, in_company.text):
            return Assembly(warm.text)
    return compile_one(build, text)


def same_code(one: str, other: str) -> bool:
    """Whether two assemblies are equal, line for line, but for their comments."""
    return _COMMENT.sub("", one) == _COMMENT.sub("", other)


def compile_many(build: Build, texts: Sequence[str]) -> list[Compiled]:
    """As `compile_one` on each, but faster. Whatever is not an Assembly comes from the case alone."""
    results: dict[int, Compiled] = {}
    # A pass limit counts through the whole module.
    if build.compiler.shares_modules and not _limit(build):
        sharing = [index for index, text in enumerate(texts) if modules.can_share(text)]
        sources = {index: build.source(texts[index]) for index in sharing}
        count = -(-len(sharing) // modules.MAX_CASES)
        results.update(_compile_shared(build, sources, [sharing[first::count] for first in range(count)]))
    alone = [index for index in range(len(texts)) if index not in results]
    each = _compile_each(build, [texts[index] for index in alone], in_process=len(texts) > 1)
    results.update(zip(alone, each, strict=True))
    return [results[index] for index in range(len(texts))]


def run_alone(
    build: Build, texts: Sequence[str], llc_extra: Sequence[str] = (), *, in_process: bool = False
) -> list[tuple[Tool, Outcome]]:
    """For each text, the last tool that ran and its outcome."""
    base = 1 if _impatient.get() else CPU_SECONDS
    seconds = base + max(map(len, texts), default=0) // _BYTES_PER_EXTRA_SECOND
    sources = [build.source(text) for text in texts]
    return _run_tools(build, sources, seconds, llc_extra, in_process or _warm.get())


def opt_output(build: Build, text: str) -> str | None:
    """What the build's opt hands to llc; None if opt fails."""
    call = Call("opt", (*build.opt_arguments, *_limit(build)), CPU_SECONDS)
    [outcome] = _booked(build, call, [build.source(text)])
    return None if outcome.status else outcome.stdout


def _compile_each(build: Build, texts: Sequence[str], in_process: bool = False) -> list[Compiled]:
    return [
        _without_code(build, text, tool, outcome)
        if outcome.status or not outcome.stdout.strip() or had_trouble(outcome)
        else Assembly(outcome.stdout, outcome.in_process and not _warm.get())
        for text, (tool, outcome) in zip(texts, run_alone(build, texts, in_process=in_process), strict=True)
    ]


def _without_code(build: Build, text: str, tool: Tool, outcome: Outcome) -> Crash | Hang | Refusal:
    """Too much LDS is the case's fault, unless the compiler itself put private arrays there."""
    result = diagnose(outcome, tool, build.target)
    if isinstance(result, Refusal) and _TOO_MUCH_LDS.search(result.detail):
        [(_, unpromoted)] = run_alone(build, [text], ["-disable-promote-alloca-to-lds"])
        if not unpromoted.status and unpromoted.stdout.strip():
            return Crash("promoted allocas take local memory past its limit", result.detail)
    return result


def _compile_shared(
    build: Build, sources: dict[int, str], groups: list[list[int]]
) -> Iterator[tuple[int, Assembly]]:
    """The cases that compile in company; the others are left to be compiled alone."""
    while groups := [group for group in groups if len(group) > 1]:
        joined = [modules.join([sources[index] for index in group]) for group in groups]
        again = []
        for group, (_, outcome) in zip(groups, _run_tools(build, joined, CPU_SECONDS), strict=True):
            if outcome.status:
                again += _without_culprits(group, outcome.stderr)
                continue
            for index, text in zip(group, modules.cut(outcome.stdout, len(group)), strict=True):
                if text:
                    yield index, Assembly(text, shared=True, joined=True)
        groups = again


def _without_culprits(group: list[int], log: str) -> list[list[int]]:
    """Split at the last case that the log names. Those before it got past the fault, so they should
    now compile at the first try, however many more culprits come behind."""
    culprits = modules.named_in(log) & set(range(len(group)))
    split = max(culprits, default=len(group) // 2)
    return [
        [group[place] for place in part if place not in culprits]
        for part in (range(split), range(split, len(group)))
    ]


def _run_tools(
    build: Build,
    sources: Sequence[str],
    seconds: int,
    llc_extra: Sequence[str] = (),
    in_process: bool = False,
) -> list[tuple[Tool, Outcome]]:
    def run(tool: Tool, arguments: Sequence[str], texts: Sequence[str]) -> list[Outcome]:
        call = Call(tool, tuple(arguments), seconds, in_process)
        return [
            _booked(build, call, [text])[0] if was_killed(outcome) else outcome
            for text, outcome in zip(texts, _booked(build, call, texts), strict=True)
        ]

    arguments = [*build.llc_arguments, *llc_extra]
    if not build.runs_opt:
        return [("llc", outcome) for outcome in run("llc", arguments, sources)]
    limit = _limit(build)
    optimized = run("opt", [*build.opt_arguments, *limit], sources)
    survivors = [outcome for outcome in optimized if outcome.status == 0]
    if limit:
        compiled = [
            run("llc", [*arguments, _rest(limit[0], first)], [first.stdout])[0] for first in survivors
        ]
    else:
        compiled = run("llc", arguments, [first.stdout for first in survivors])
    following = iter(compiled)
    return [("opt", first) if first.status else ("llc", _both(first, next(following))) for first in optimized]


def _booked(build: Build, call: Call, texts: Sequence[str]) -> list[Outcome]:
    global _spent
    hides_widths = call.tool == "llc" and build.target.family == "cayman"
    if hides_widths:
        call = replace(call, arguments=(*call.arguments, cayman.SHOW_STORES))
    outcomes = build.compiler.run(call, texts) if texts else []
    _spent += sum(outcome.cpu_seconds for outcome in outcomes)
    return list(map(cayman.with_store_widths, outcomes)) if hides_widths else outcomes


def _limit(build: Build) -> list[str]:
    return [flag for flag in build.flags if flag.startswith(f"{BISECT_LIMIT}=")][-1:]


def _rest(limit: str, optimized: Outcome) -> str:
    """One limit counts opt's passes and then llc's."""
    allowed = int(limit.partition("=")[2])
    used = optimized.stderr.count("BISECT: running pass")
    return limit if allowed < 0 else f"{BISECT_LIMIT}={max(0, allowed - used)}"


def _both(first: Outcome, second: Outcome) -> Outcome:
    return replace(second, stderr=first.stderr + second.stderr)
