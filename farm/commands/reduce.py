"""`ldsfarm reduce`: minimize the user's own failing file."""

from contextlib import closing
from pathlib import Path
from typing import Annotated

import typer

from farm import options, trust
from farm.output import summary
from farm.store.writing import finding_id
from kernel.errors import InvalidCase, Unsupported, UsageError
from oracle.verdicts import Verdict


def reduce(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="LLVM IR on which `check` has a finding.")],
    compiler: options.OneCompiler = None,
    mcpu: options.OneMcpu = None,
    flags: options.FileFlags = None,
    workgroup: options.Workgroup = None,
    out: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Without it, NAME.reduced.ll beside the file.")
    ] = None,
    allow_flags: options.AllowFlags = None,
    as_json: options.AsJson = False,
) -> None:
    """Minimize a failing file into a reproducer. An option overrides the file's header."""
    from checker.examine import examine
    from farm.checking import DEFAULT_MCPU, parse_size
    from kernel.case import read_case, with_header
    from kernel.launch import Launch
    from kernel.targets import target_named
    from optimizer.bitcode import load_ir
    from optimizer.builds import pair_for_flags
    from optimizer.compilers import open_compiler
    from triage.full import triage

    out = out or file.with_name(f"{file.stem}.reduced.ll")
    text = load_ir(file, compiler or options.DEFAULT_COMPILER)
    if flags is None:
        trust.require_header(text, file, allow_flags)
    if out.is_dir() or not out.parent.is_dir() or (out.exists() and out.samefile(file)):
        raise UsageError(f"cannot write the reproducer to {out}; name another file with --out")
    overrides = Launch(
        mcpu=mcpu,
        flags=None if flags is None else options.split_flags(flags),
        workgroup=parse_size("--workgroup", workgroup),
    )
    launch = read_case(text, overrides).launch
    target = target_named(launch.mcpu or DEFAULT_MCPU)
    text = with_header(text, launch.overridden_by(Launch(mcpu=target.name)).as_header())
    with closing(open_compiler(compiler or options.DEFAULT_COMPILER)) as opened:
        builds = {build.label: build for build in pair_for_flags(opened, target, launch.flags or ())}
        judgement = examine(text, list(builds.values())).judgement
        if judgement.verdict is Verdict.PASS:
            raise UsageError(f"{file} passes on {opened.spec}; name the --compiler and --mcpu that fail")
        if judgement.verdict is Verdict.INVALID:
            raise InvalidCase(f"{file} is invalid: {judgement.detail}")
        if judgement.verdict is not Verdict.FINDING:
            raise Unsupported(judgement.detail)
        failure = min(judgement.failures, key=lambda each: builds[each.build].is_before)
        if not (triaged := triage(text, builds[failure.build], failure)):
            raise Unsupported(f"a {failure.kind} failure that does not come back when the file is run again")
    out.write_text(triaged.reproducer, encoding="utf-8")
    bug = triaged.bug
    if as_json:
        options.print_json(
            {
                "id": finding_id(bug.signature),
                "kind": bug.kind,
                "pass": bug.blamed_pass,
                "instructions": triaged.instructions,
                "reproducer": str(out),
            }
        )
    else:
        print(f"{finding_id(bug.signature)}: {bug.signature}\n  {triaged.symptom}")
        print(f"Wrote {out}, with {summary.counted(triaged.instructions, 'IR instruction')}.")
