import pytest

from kernel.case import load_text, with_header
from tests.triage.known import compiler, known_text, triaged
from triage.records import ReplayOutcome
from triage.replay import replay
from triage.reproducer import with_body


def outcome(text, spec="llvm:22"):
    return replay(text, compiler(spec)).outcome


def test_a_reproducer_tells_its_bug_on_other_compilers():
    assert outcome(triaged("smem-war").reproducer, "llvm:19") is ReplayOutcome.SAME_BUG
    assert outcome(triaged("lsv-stride-wrap").reproducer, "embedded") is ReplayOutcome.SAME_BUG
    assert outcome(triaged("lsv-overlap").reproducer, "llvm:19") is ReplayOutcome.PASS
    assert outcome(triaged("lsv-overlap").reproducer, "embedded") is ReplayOutcome.OTHER_FAILURE


def test_wrong_output_from_another_pass_is_another_failure():
    header = with_header(triaged("lsv-overlap").reproducer, {"workgroup": "64"})
    replayed = replay(with_body(header, known_text("dot4-xor")), compiler("llvm:22"))
    assert replayed.outcome is ReplayOutcome.OTHER_FAILURE
    assert "dot product" in replayed.detail


def test_a_plain_case_replays_by_its_header():
    assert outcome(known_text("gisel-d16-late")) is ReplayOutcome.SAME_BUG
    assert outcome(known_text("m0-after-call")) is ReplayOutcome.SAME_BUG
    assert outcome(known_text("gisel-d16-late"), "llvm:19") is ReplayOutcome.PASS
    assert outcome(known_text("alloca-lds-launder"), "llvm:19") is ReplayOutcome.OTHER_FAILURE


def test_a_reproducer_survives_another_editor(tmp_path):
    saved = tmp_path / "saved.ll"
    text = "; mine\n\n" + triaged("smem-war").reproducer.replace(
        "; kind: missing-wait", ";Kind:  Missing-Wait "
    )
    saved.write_bytes(text.replace("\n", "\r\n").encode("utf-8-sig"))
    assert outcome(load_text(saved)) is ReplayOutcome.SAME_BUG


@pytest.mark.parametrize(
    ("entries", "words"),
    [
        ({"ldsfarm-reproducer": "3"}, "upgrade ldsfarm"),
        ({"signature": ""}, "; signature:"),
        ({"kind": "odd"}, "wrong-output"),
        ({"mcpu": ""}, "names no chip"),
    ],
)
def test_a_damaged_or_newer_header_is_refused_by_name(entries, words):
    replayed = replay(with_header(triaged("smem-war").reproducer, entries), compiler("llvm:22"))
    assert replayed.outcome is ReplayOutcome.INVALID
    assert words in replayed.detail


def test_a_plain_case_may_name_its_chip_on_a_run_line():
    text = "; RUN: llc -mcpu=gfx90a < %s\n" + with_header(known_text("lsv-stride-wrap"), {"mcpu": ""})
    assert outcome(text) is ReplayOutcome.SAME_BUG
