"""`ldsfarm report`: a campaign as one HTML file."""

from pathlib import Path
from typing import Annotated

import typer

from farm import options
from farm.store.reading import read_campaign
from kernel.errors import UsageError


def report(
    out: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Without it, report.html in the campaign's folder.")
    ] = None,
    folder: options.Folder = options.DEFAULT_FOLDER,
    allow_flags: options.AllowFlags = None,
    as_json: options.AsJson = False,
) -> None:
    """Write the campaign as one HTML file that needs no network."""
    from farm.report.page import write_report

    if out and (out.is_dir() or not out.parent.is_dir()):
        raise UsageError(f"cannot write the report to {out}; name a file in a folder that exists")
    with read_campaign(folder) as campaign:
        path = write_report(campaign, campaign.is_running(), out)
    if as_json:
        options.print_json({"report": str(path.absolute())})
    else:
        print(path)
