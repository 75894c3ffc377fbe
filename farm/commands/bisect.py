"""`ldsfarm bisect`: the releases or builds that have a bug."""

from typing import Annotated

import typer

from farm import options
from farm.commands.repro import IdOrFile, locate
from farm.output.markup import printable
from farm.trust import note_compilers, require_header


def bisect(
    id_or_file: IdOrFile,
    compiler: Annotated[
        list[str] | None,
        typer.Option(
            metavar="C",
            help="May be repeated, oldest first. Without it, LLVM 15 to 22.",
            callback=note_compilers,
        ),
    ] = None,
    folder: options.Folder = options.DEFAULT_FOLDER,
    allow_flags: options.AllowFlags = None,
    as_json: options.AsJson = False,
) -> None:
    """Replay a finding on several compilers, and name the first that has the bug."""
    from farm.bisecting import RELEASES, Health, ask, conclusion, turning_points
    from kernel.case import load_text
    from optimizer.compilers import open_compiler
    from triage.reproducer import read_claim

    path = locate(id_or_file, folder)[0]
    text = load_text(path)
    require_header(text, path, allow_flags)
    read_claim(text)
    specs = list(dict.fromkeys(compiler or RELEASES))
    # A mistyped path is a wrong call, where a release that cannot be fetched is only unknown.
    for spec in compiler or ():
        open_compiler(spec).close()
    answers = []
    for spec in specs:
        answers.append(answer := ask(text, spec))
        if not as_json:
            line = (
                f"{spec:{max(map(len, specs))}}  {answer.version or '':8}  {answer.result:7}  {answer.detail}"
            )
            print(printable(line.rstrip()), flush=True)
    if as_json:
        options.print_json({"compilers": answers, **turning_points(answers)})
    else:
        print(conclusion(answers))
    if all(answer.result is Health.UNKNOWN for answer in answers):
        raise typer.Exit(3)
