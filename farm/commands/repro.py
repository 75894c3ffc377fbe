"""`ldsfarm repro`: replay a finding."""

import shlex
import sys
from contextlib import closing
from pathlib import Path
from typing import Annotated

import typer

from farm import options, trust
from farm.output.judgements import print_judgement
from farm.output.markup import shell_line
from farm.store.folder import holds_campaign
from farm.store.reading import read_campaign
from kernel.errors import UsageError
from triage.records import ReplayOutcome

IdOrFile = Annotated[str, typer.Argument(metavar="ID-or-FILE", help="A finding's id, or a reproducer.")]

_CANNOT_TELL = 125
_EXIT_CODES = {
    ReplayOutcome.PASS: 0,
    ReplayOutcome.SAME_BUG: 1,
    ReplayOutcome.INVALID: 2,
    ReplayOutcome.OTHER_FAILURE: 3,
    ReplayOutcome.UNSUPPORTED: 3,
    ReplayOutcome.ERROR: 3,
}


def locate(id_or_file: str, folder: Path) -> tuple[Path, str | None]:
    """The reproducer, and for a finding the compiler that it was found on."""
    # An export may be in a folder that is named after the finding.
    if Path(id_or_file).exists() and not Path(id_or_file).is_dir():
        return Path(id_or_file), None
    if not id_or_file.strip().isalnum() or not holds_campaign(folder):
        raise UsageError(
            f"'{id_or_file}' is neither a file nor a finding of a campaign in {folder}; see --dir"
        )
    with read_campaign(folder) as campaign:
        finding = campaign.finding(id_or_file)
        return finding.reproducer, campaign.settings.compilers[finding.compiler].spec


def repro(
    id_or_file: IdOrFile,
    compiler: options.OneCompiler = None,
    git_bisect: Annotated[
        bool, typer.Option("--git-bisect", help="Exit 125 for whatever is neither a pass nor the same bug.")
    ] = False,
    folder: options.Folder = options.DEFAULT_FOLDER,
    allow_flags: options.AllowFlags = None,
    as_json: options.AsJson = False,
) -> None:
    """Replay a finding. Exits 1 for the same bug, 0 if it passes, and 3 for another failure."""
    if not git_bisect:
        raise typer.Exit(_replay(id_or_file, compiler, folder, allow_flags, as_json))
    try:
        code = _replay(id_or_file, compiler, folder, allow_flags, as_json)
    except Exception as error:
        # git takes any other code up to 127 for a bad commit, and so would blame one that does not build.
        print("ldsfarm: cannot tell:", *str(error).splitlines(), file=sys.stderr)
        code = _CANNOT_TELL
    raise typer.Exit(code if code in (0, 1) else _CANNOT_TELL)


def _replay(
    id_or_file: str, compiler: str | None, folder: Path, allow_flags: str | None, as_json: bool
) -> int:
    from kernel.case import read_header
    from optimizer.bitcode import load_ir
    from optimizer.compilers import open_compiler
    from triage.replay import replay

    path, found_on = locate(id_or_file, folder)
    text = load_ir(path, compiler or options.DEFAULT_COMPILER)
    trust.require_header(text, path, allow_flags)
    if found_on and not compiler:
        trust.require_compiler(found_on, f"the campaign in {folder}")
    spec = compiler or found_on or options.DEFAULT_COMPILER
    with closing(open_compiler(spec)) as opened:
        replayed = replay(text, opened)
    print_judgement(str(path), replayed.judgement, as_json)
    if not as_json:
        said = {ReplayOutcome.SAME_BUG: "the same bug", ReplayOutcome.OTHER_FAILURE: replayed.detail}
        print(f"On {spec}: {said.get(replayed.outcome, replayed.outcome)}")
        if replayed.command:
            print(f"  {shell_line(replayed.command, shlex.quote(str(path)))}")
        named = read_header(text).get("compiler") if replayed.command else None
        if named and not (compiler or found_on) and replayed.outcome is not ReplayOutcome.SAME_BUG:
            print(f"It was found on {named}; choose that with --compiler.")
    return _EXIT_CODES[replayed.outcome]
