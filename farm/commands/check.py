"""`ldsfarm check`: judge the user's own files."""

import sys
from contextlib import closing
from functools import partial
from typing import Annotated

import typer

from farm import options
from farm.output.judgements import EXIT_CODES, print_judgement
from kernel.errors import UsageError
from oracle.verdicts import overall


def check(
    files: Annotated[list[str], typer.Argument(metavar="FILE...", help="LLVM IR, as text or bitcode.")],
    compiler: options.OneCompiler = None,
    mcpu: options.OneMcpu = None,
    flags: options.FileFlags = None,
    workgroup: options.Workgroup = None,
    grid: Annotated[str | None, typer.Option(metavar="N", help="Workgroups, such as 4 or 2x2.")] = None,
    kernel: Annotated[str | None, typer.Option(metavar="NAME", help="Run only this kernel.")] = None,
    args: Annotated[
        str | None, typer.Option(metavar="'...'", help="Values of the kernel's arguments.")
    ] = None,
    dynamic_lds: Annotated[
        int | None, typer.Option(metavar="BYTES", min=0, help="LDS added at launch.")
    ] = None,
    seed: Annotated[int | None, typer.Option(metavar="N", min=0, help="Chooses the inputs.")] = None,
    trace: Annotated[bool, typer.Option("--trace", help="Print what one work-item executes.")] = False,
    item: Annotated[
        int | None, typer.Option(metavar="N", min=0, help="The work-item to trace; 0 if not given.")
    ] = None,
    allow_flags: options.AllowFlags = None,
    as_json: options.AsJson = False,
) -> None:
    """Judge files: the -O2 build and its before build. An option overrides the file's header."""
    from farm.checking import judge_file, parse_size
    from kernel.launch import Launch
    from kernel.targets import target_named
    from optimizer.compilers import open_compiler

    if item is not None and not trace:
        raise UsageError("--item chooses the work-item to trace; add --trace")
    overrides = Launch(
        mcpu=None if mcpu is None else target_named(mcpu).name,
        flags=None if flags is None else options.split_flags(flags),
        workgroup=parse_size("--workgroup", workgroup),
        grid=parse_size("--grid", grid),
        kernel=kernel,
        args=args,
        dynamic_lds=dynamic_lds,
        seed=seed,
    )
    tracing = (item or 0, partial(print, file=sys.stderr if as_json else sys.stdout)) if trace else None
    verdicts = []
    with closing(open_compiler(compiler or options.DEFAULT_COMPILER)) as opened:
        for file in files:
            judgement = judge_file(file, opened, overrides, allow_flags, tracing)
            print_judgement(file, judgement, as_json)
            verdicts.append(judgement.verdict)
    raise typer.Exit(EXIT_CODES[overall(verdicts)])
