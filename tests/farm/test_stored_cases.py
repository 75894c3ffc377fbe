"""A failing case is a value, and outlives the generators that drew it."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

from msgspec.structs import replace

from farm.store import writing
from farm.store.reading import read_campaign
from farm.store.records import TriageState
from farm.store.writing import record_campaign
from kernel.shipped import PACKAGES, SOURCE_ROOT
from tests.farm.campaigns import failing, new_campaign, result_of
from tests.farm.gate.made_up import waive
from tests.farm.gate.test_releases import FEW, fuzz_until_a_finding
from workers.messages import pack


def later_release(*edits):
    """A copy of ldsfarm with some files changed, and a way to run it."""
    root = Path("later").absolute()
    shutil.rmtree(root, ignore_errors=True)
    for package in PACKAGES:
        shutil.copytree(SOURCE_ROOT / package, root / package)
    for file, old, new in edits:
        text = (root / file).read_text()
        assert old in text
        (root / file).write_text(text.replace(old, new, 1))

    def call(*words, program="from farm.cli import main; main()"):
        command = [sys.executable, "-P", "-c", program, *map(str, words)]
        environment = os.environ | {"PYTHONPATH": str(root)}
        done = subprocess.run(command, env=environment, capture_output=True, text=True, check=False)
        return done.returncode, done.stdout, done.stderr

    return call


def test_a_campaign_is_triaged_gated_and_shown_after_the_generators_changed(ldsfarm):
    [known] = fuzz_until_a_finding(ldsfarm, "llvm:22", 1, "campaign")
    with record_campaign(Path("campaign")) as store:
        store.db.execute("UPDATE failures SET state = ?, finding = 0", (TriageState.NEW,))
        store.commit()
        hits = {number for (number,) in store.db.execute("SELECT number FROM failures")}
        passed = min(set(range(store.progress.next_case + 1)) - hits)
        store.open_batch(1)
        store.commit()
    shown = ldsfarm("show", f"case-{min(hits)}")[1]
    later = later_release(
        ("generators/cases.py", "CASE_FORMAT = ", "CASE_FORMAT = 100 + "),
        ("generators/cases.py", "numbered(profile, seed, ", "numbered(profile, seed + 1, "),
    )
    assert later("show", f"case-{min(hits)}")[1] == shown
    code, _, error = later("show", f"case-{passed}")
    assert code == 2 and "only its number was stored" in error
    code, out, _ = later("gate", "--json", *FEW, *waive(known["id"], compiler="llvm:22"))
    decision = json.loads(out)
    assert (code, decision["untold"]) == (0, 0) and decision["waived"][0]["hits"] >= known["hits"]


def test_workers_must_match_on_all_code_and_data_but_resuming_needs_only_the_same_cases(ldsfarm):
    program = "from kernel.shipped import shipped_digest; print(shipped_digest())"
    ldsfarm("run", "--cases", 1, "--mcpu", "gfx900", "--build", "O0", "--seed", 1, "--jobs", 1)
    digests = {later_release()(program=program)[1]}
    for file in ("simulator/gcn/alu.py", "generators/profiles/general.toml", "generators/shapes/limits.py"):
        later = later_release((file, "", "# A comment.\n"))
        digests.add(later(program=program)[1])
    assert len(digests) == 4
    code, out, _ = later("run", "--cases", 2, "--json", "--jobs", 1)
    assert (code, json.loads(out)["cases"]) == (0, 2)
    assert later("show", "case-0")[1] == ldsfarm("show", "case-0")[1] != ""


def test_past_the_size_limit_only_the_first_hits_of_a_sort_keep_their_case(tmp_path, monkeypatch):
    monkeypatch.setattr(writing, "MAX_CASE_BYTES", 0)
    with new_campaign(tmp_path) as store:
        numbers = store.open_batch(50)
        hits = [replace(failing(number), packed=pack(f"case {number}")) for number in numbers]
        store.count_batch(numbers, result_of(numbers, hits))
        store.commit()
    with read_campaign(tmp_path) as campaign:
        [alike] = campaign.failure_counts()
        texts = [case.text for case in campaign.failing_cases(alike)]
    assert texts == [f"case {number}" if number < writing.ALWAYS_STORED else None for number in numbers]
