"""Campaigns with made-up counts, on the real embedded compiler's identity."""

import json
from contextlib import closing, contextmanager
from pathlib import Path

from msgspec.structs import replace

from farm.store import folder as files
from farm.store.writing import record_campaign
from optimizer.compilers import open_compiler
from oracle.verdicts import Verdict
from tests.farm.campaigns import PLAN, SETTINGS, SETUP
from workers.messages import BatchResult, Fingerprint, Tally

EXERCISED = {"merge:read2": 50, "reordering": 50}


@contextmanager
def campaign(passing=1000, *, others=(), evidence=EXERCISED, failing=(), ended=True, identity=None, by=None):
    with closing(open_compiler("embedded")) as compiler:
        identity = identity or compiler.identity
    fingerprint = Fingerprint.here(SETUP, (identity,))
    plan = replace(PLAN, fingerprint=replace(fingerprint, ldsfarm=by or fingerprint.ldsfarm))
    compilers = (replace(SETTINGS.compilers[0], identity=identity),)
    files.create(Path("campaign"), replace(SETTINGS, plan=plan, compilers=compilers))
    verdicts = {Verdict.PASS: passing, Verdict.FINDING: len(failing), **dict(others)}
    with record_campaign(Path("campaign")) as store:
        if total := sum(verdicts.values()):
            tallies = [(0, "gfx900", Tally(dict(verdicts), dict(evidence)))]
            result = BatchResult(campaign="", task="", verdicts=verdicts, tallies=tallies, failing=[*failing])
            store.count_batch(store.open_batch(total), result)
        store.progress.ended = ended
        yield store
        store.commit()


def make_campaign(*arguments, **options):
    with campaign(*arguments, **options):
        pass


def waive(*findings, expires="2999-01-01", compiler=None):
    tables = [
        f'[[waiver]]\nfinding = "{finding}"\nreason = "reported"\nexpires = {expires}\n'
        + (f'compiler = "{compiler}"\n' if compiler else "")
        for finding in findings
    ]
    Path("waivers.toml").write_text("version = 1\n" + "".join(tables))
    return "--waivers", "waivers.toml"


def gate(ldsfarm, *options):
    code, out, _ = ldsfarm("gate", "--json", *options)
    decision = json.loads(out)
    assert decision["passed"] == (code == 0) == (not decision["reasons"])
    return code, decision
