"""Ways in which a broken compiler could slip through the gate."""

import json
from pathlib import Path

import pytest

from kernel.case import load_text
from tests.farm.gate.made_up import gate, make_campaign, waive
from tests.farm.gate.test_releases import FEW, NARROW, fuzz_until_a_finding
from tests.farm.test_commands import MISCOMPILED
from tests.wrappers import unless, wrapped_llc

BUILDS = ("--build", "O2", "--build", "iterative-ilp", "--build", "gisel-O0")


def divergences(decision):
    return [reason for reason in decision["reasons"] if reason.startswith("builds:")]


@pytest.mark.parametrize(
    ("body", "named"),
    [
        (unless("*-global-isel*", "kill -SEGV $$"), "gisel-O0 on gfx900"),
        (unless("*gfx12*", "kill -SEGV $$"), "O2 on gfx1200"),
        (unless("*gcn-iterative-ilp*", "exit 0"), "iterative-ilp on gfx900"),
    ],
)
def test_a_build_that_is_never_drawn_and_wholly_broken_is_a_divergence(ldsfarm, body, named):
    llc = wrapped_llc(".", body)
    options = ("--compiler", llc, "--mcpu", "gfx900,gfx1200", *BUILDS, "--cases", 1, "--seed", 1, "--jobs", 1)
    code, _, said = ldsfarm("run", *options)
    assert code == 0 and "cannot compile a trivial kernel" in said
    code, decision = gate(ldsfarm, *FEW, "--baseline", "llvm:22")
    assert code == 1 and named in divergences(decision)[0]
    assert not divergences(gate(ldsfarm, *FEW, "--baseline", wrapped_llc(".", body, "older-llc"))[1])


def test_assembly_that_is_only_unsupported_is_not_broken(ldsfarm):
    llc = wrapped_llc(".", '"$LLC" "$@" | sed s/v_mov_b32_e32/v_novel_b32/')
    ldsfarm("run", "--compiler", llc, "--mcpu", "gfx900", "--build", "O2", "--cases", 1, "--jobs", 1)
    code, decision = gate(ldsfarm, *FEW)
    assert code == 3 and not divergences(decision)


def test_a_linked_subfolder_of_the_corpus_is_replayed_and_a_loop_ends(ldsfarm):
    make_campaign()
    Path("corpus").mkdir(), Path("elsewhere").mkdir()
    Path("elsewhere/bug.ll").write_text(load_text(MISCOMPILED))
    Path("corpus/linked").symlink_to("../elsewhere")
    Path("elsewhere/back").symlink_to("../corpus")
    code, decision = gate(ldsfarm, "--corpus", "corpus")
    assert code == 1 and [reason.split(":")[0] for reason in decision["reasons"]] == ["corpus/linked/bug.ll"]


def test_a_waiver_that_names_the_same_binary_is_compared_without_the_campaigns_flags(ldsfarm):
    # The bug is in a pass that -O0 does not run, so here the flag is the patch that brings it.
    patched = (*NARROW[:4], "--build", "O0", "--flags=-O2", "--compiler", "llvm:22", "--seed", 1, "--jobs", 1)
    ids = [
        each["id"] for each in json.loads(ldsfarm("run", "--json", *patched, "--cases", 24)[1])["findings"]
    ]
    code, decision = gate(ldsfarm, *FEW, *waive(*ids, compiler="llvm:22"))
    assert ids and code == 1 and "llvm:22 does not fail in the same way" in " ".join(decision["reasons"])


def test_a_gate_out_of_time_says_so_first_and_accuses_nobody(ldsfarm):
    [known] = fuzz_until_a_finding(ldsfarm, "llvm:22", 1, "campaign")
    late = (*FEW, "--baseline", wrapped_llc(".", 'exec "$LLC" "$@"'), "--time", "0.001s")
    code, decision = gate(ldsfarm, *late)
    assert (code, decision["untold"], decision["findings"]) == (1, known["hits"], [])
    assert "ran out of time" in decision["reasons"][0] and "--time" in decision["reasons"][0]
    text = ldsfarm("gate", *late)[1]
    assert "ran out of time" in text.splitlines()[0] and "diverges" not in text and "same way" not in text


@pytest.mark.parametrize(("typed", "noted"), [((), ""), (("--build", "O3"), " --build o3")])
def test_the_gate_notes_only_the_builds_that_were_typed(ldsfarm, typed, noted):
    ldsfarm(
        "run", "--profile", "customers", "--mcpu", "gfx942", *typed, "--cases", 1, "--seed", 1, "--jobs", 1
    )
    notes = gate(ldsfarm, *FEW)[1]["notes"]
    assert f"The evidence is that of a campaign with --profile customers{noted}." in notes
