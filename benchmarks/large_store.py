"""How long `status` and `report` take, and how large the folder is, at ten million cases and 500 findings."""

import argparse
import os
import random
import subprocess
import time
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

from msgspec.structs import replace

from farm.store import folder as files
from farm.store.writing import record_campaign
from kernel.targets import GCN_FAMILIES
from optimizer.compilers import open_compiler
from tests.farm.campaigns import SETTINGS, failing, result_of, triaged
from tests.farm.processes import LDSFARM
from triage.details.records import FindingDetails
from triage.details.study import study
from triage.records import Repeat
from workers.messages import Explanation

CASES, FINDINGS, BATCH = 10_000_000, 500, 1000
TARGETS = tuple(target.name for target in GCN_FAMILIES)


def real_finding() -> tuple[str, FindingDetails]:
    """Every made-up finding gets this page, so that the report has its true size."""
    text = "; ldsfarm-reproducer: 1\n; signature: x\n; kind: wrong-output\n; pass: load-store-vectorizer\n"
    text += (Path(__file__).parents[1] / "tests/cases/known-bugs/lsv-stride-wrap.ll").read_text()
    with closing(open_compiler("embedded")) as compiler:
        return text, study(text, compiler)


def fill(folder: Path, failing_share: float) -> int:
    """Writes made-up results through the real store, and gives the number of failing cases."""
    dice, total = random.Random(1), 0
    text, details = real_finding()
    compilers = (replace(SETTINGS.compilers[0], targets=TARGETS),)
    files.create(folder, replace(SETTINGS, plan=replace(SETTINGS.plan, targets=TARGETS), compilers=compilers))
    with record_campaign(folder) as store:
        while store.progress.cases < CASES:
            numbers = store.open_batch(BATCH)
            chosen = dice.sample(numbers, round(BATCH * failing_share))
            failures = [replace(failing(number), target=dice.choice(TARGETS)) for number in chosen]
            store.count_batch(numbers, result_of(numbers, failures, seconds=100))
            for case in failures:
                signature = f"bug {total % FINDINGS}"
                if total < FINDINGS:
                    store.explain(
                        Explanation(
                            case, triaged=replace(triaged(signature), reproducer=text), details=details
                        )
                    )
                elif dice.random() < 0.95:
                    store.explain(Explanation(case, Repeat(signature, shown=dice.random() < 0.5)))
                total += 1
            store.progress.elapsed += 3
            store.commit()
    return total


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--failing", type=float, default=0.02, help="the share of cases that fail")
    parser.add_argument("--dir", type=Path, help="where to keep the campaign")
    arguments = parser.parse_args()
    with TemporaryDirectory() as scratch:
        folder = arguments.dir or Path(scratch)
        failures = fill(folder, arguments.failing)
        with files.connect_to_write(folder) as db:
            (pages,) = db.execute("SELECT sum(pgsize) FROM dbstat WHERE name = 'dossiers'").fetchone()
        size = (folder / files.DATABASE).stat().st_size - pages
        print(f"{failures:,} failing cases: {size / 1e6:.1f} MB, {size / failures:.0f} bytes for each")
        for command in ("status", "report"):
            began, spent = time.monotonic(), sum(os.times()[2:4])
            subprocess.run([LDSFARM, command, "--dir", folder], check=True, capture_output=True)
            cpu = sum(os.times()[2:4]) - spent
            print(f"{command} took {time.monotonic() - began:.2f} s, and {cpu:.2f} s of CPU time")


if __name__ == "__main__":
    main()
