"""How many of the catalogue's GCN bugs some campaigns found again, of those that LLVM 19 or 22 has.

python -m benchmarks.rediscovery CAMPAIGN...
"""

import sys
from pathlib import Path

from farm.store.reading import read_campaign
from kernel.case import read_header
from kernel.targets import target_named
from triage.known.catalogue import catalogue

CASES = Path(__file__).parents[1] / "tests" / "cases"
RELEASES = {"19", "22"}


def is_sought(file: str) -> bool:
    header = read_header(next(CASES.glob(f"*/{file}.ll")).read_text())
    return not target_named(header["mcpu"]).is_r600 and not RELEASES.isdisjoint(header["bad"].split())


def main(folders: list[str]) -> None:
    sought = {name for name, known in catalogue().items() if any(map(is_sought, (name, *known.more_files)))}
    found: set[str] = set()
    for folder in folders:
        with read_campaign(Path(folder)) as campaign:
            found |= {finding.bug.known for finding in campaign.findings()}
            progress = campaign.progress
        print(f"{folder}: {progress.cases} cases, {sum(progress.cpu_seconds.values()) / 60:.0f} CPU-minutes")
    print("Not found:", *sorted(sought - found))
    again = len(sought & found)
    print(f"{again} of {len(sought)} were found again ({again / len(sought):.0%})")


if __name__ == "__main__":
    main(sys.argv[1:])
