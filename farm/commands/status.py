"""`ldsfarm status`: how a campaign stands."""

from farm import options
from farm.output import summary
from farm.store.reading import read_campaign


def status(
    folder: options.Folder = options.DEFAULT_FOLDER,
    allow_flags: options.AllowFlags = None,
    as_json: options.AsJson = False,
) -> None:
    """Show a campaign's counts, workers and findings, also while it runs."""
    with read_campaign(folder) as campaign:
        running = campaign.is_running()
        if as_json:
            options.print_json(summary.campaign_json(campaign, running))
            return
        print(
            *summary.describe_settings(campaign),
            *summary.describe_progress(campaign, running),
            *summary.describe_workers(campaign, running),
            *summary.describe_outcome(campaign, running),
            sep="\n",
        )
