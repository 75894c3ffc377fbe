"""`ldsfarm show`: one finding, or one case of a campaign."""

import re
from shutil import get_terminal_size
from typing import Annotated

import typer

from farm import options
from farm.output import summary
from farm.output.markup import printable
from farm.output.terminal import describe_finding
from farm.store.reading import Campaign, read_campaign


def show(
    id_: Annotated[str, typer.Argument(metavar="ID", help="A finding's id, or case-N.")],
    folder: options.Folder = options.DEFAULT_FOLDER,
    as_json: options.AsJson = False,
) -> None:
    """Print a finding with its reproducer, values and assembly, or case N as a file for `check`."""
    with read_campaign(folder) as campaign:
        if case := re.fullmatch(r"case-([0-9]{1,15})", id_.strip().lower()):
            _show_case(campaign, int(case[1]), as_json)
        elif as_json:
            options.print_json(summary.finding_json(campaign, campaign.finding(id_)))
        else:
            lines = describe_finding(campaign, campaign.finding(id_), get_terminal_size((140, 0)).columns)
            print(printable("\n".join(lines)))


def _show_case(campaign: Campaign, number: int, as_json: bool) -> None:
    from kernel.case import with_header
    from kernel.launch import Launch
    from workers.toolchain import open_toolchain

    settings = campaign.settings
    with open_toolchain(settings.setup) as toolchain:
        cases = toolchain.cases_of(settings.plan)
        target = cases.target(number).name
        compiler = next(index for index, one in enumerate(settings.compilers) if target in one.targets)
        _, after = cases.pair(number, compiler)
        text = with_header(cases.text(number), Launch(flags=after.flags).as_header())
    if as_json:
        options.print_json({"case": number, "text": text})
    else:
        print(text, end="")
