import re
import subprocess

from kernel.case import read_case, with_header
from optimizer.conda import conda_prefix
from tests.triage.known import compiler, failing, known_text, triaged
from triage import minimize
from triage.full import triage
from triage.predicate import compilers_own_failure, steps_of
from triage.records import ReplayOutcome
from triage.replay import build_for, replay

SEVEN = (
    *("lsv-overlap", "lsv-stride-wrap", "smem-war", "smem-unaligned-imm"),
    *("wait-loop-fence", "m0-after-call", "gisel-d16-late"),
)


def test_seven_bugs_get_seven_signatures_and_small_reproducers():
    results = {name: triaged(name) for name in SEVEN}
    assert len({each.bug.signature for each in results.values()}) == 7
    assert len({each.bug.blamed_pass for each in results.values()}) < 7
    assert results["lsv-overlap"].bug.blamed_pass == "load-store-vectorizer"
    assert results["wait-loop-fence"].bug.blamed_pass is None
    assert read_case(results["gisel-d16-late"].reproducer).launch.flags == ("-global-isel",)
    for each in results.values():
        assert each.instructions <= 20
        assert not re.search(r"^  .*\b(undef|poison|null)\b", each.reproducer, re.M)
        assert replay(each.reproducer, compiler("llvm:22")).outcome is ReplayOutcome.SAME_BUG


def test_one_bug_has_one_signature_on_another_chip_compiler_and_build():
    flags = "-O3 -mattr=+wavefrontsize64 -enable-misched=0"
    other = with_header(known_text("lsv-stride-wrap"), {"mcpu": "gfx1100", "flags": flags})
    result = triage(*failing(other, "llvm:19"))
    assert result.bug.signature == triaged("lsv-stride-wrap").bug.signature
    assert read_case(result.reproducer).launch.flags is None


def test_where_opt_only_prepares_the_bug_the_reproducer_needs_llc_alone():
    text = known_text("lsv-overlap").replace("%src, i32 30", "%src, i32 %thirty")
    text = text.replace("  %row =", "  %thirty = call i32 @thirty()\n  %row =")
    text += "define internal i32 @thirty() {\n  ret i32 30\n}\n"
    assert replay(text, compiler("embedded")).outcome is ReplayOutcome.PASS
    result = triage(*failing(with_header(text, {"flags": "-opt-O3"})))
    assert result.bug.signature == triaged("lsv-overlap").bug.signature
    assert replay(result.reproducer, compiler("llvm:19")).outcome is ReplayOutcome.PASS
    assert read_case(result.reproducer).launch.flags is None


def test_plain_llc_takes_a_reproducer_as_it_is():
    reproducer = triaged("lsv-overlap").reproducer
    header = read_case(reproducer).header
    assert {"mcpu", "flags", "workgroup", "compiler", "kind", "pass", "signature", "symptom"} <= set(header)
    llc = conda_prefix("llvm-tools=22") / "bin" / "llc"
    done = subprocess.run([llc, "-mcpu=gfx90a"], input=reproducer, capture_output=True, text=True, check=True)
    assert re.search("`(.*)`", header["symptom"])[1] in done.stdout


def test_a_crash_is_named_by_its_rule_and_its_reproducer_stays_defined():
    _, build, failure = failing(known_text("lsv-overlap"), "embedded")
    result = triaged("lsv-overlap", "embedded")
    assert result.bug.signature == f"crash: {failure.rule}"
    assert result.bug.blamed_pass == "load-store-vectorizer"
    assert result.instructions <= 12
    assert steps_of(result.reproducer, build.target)


def test_a_crash_is_reduced_and_replayed_where_the_reference_cannot_run():
    text = known_text("lsv-overlap").replace(
        "%id = call i32 @llvm.amdgcn.workitem.id.x()", "%id = call i32 @f()"
    )
    text = text.replace(
        "%src = getelementptr inbounds i8, ptr addrspace(1) %in, i32 %row",
        "%src = call ptr addrspace(1) @g()",
    )
    text += "declare i32 @f()\ndeclare ptr addrspace(1) @g()\n"
    build = build_for(text, compiler("embedded"))
    result = triage(text, build, compilers_own_failure(text, build))
    assert result.instructions <= 12
    assert not steps_of(result.reproducer, build.target)
    assert replay(result.reproducer, compiler("embedded")).outcome is ReplayOutcome.SAME_BUG


def test_a_failure_that_does_not_come_back_gives_nothing():
    text, _, failure = failing(known_text("lsv-overlap"))
    assert triage(text, build_for(text, compiler("llvm:19")), failure) is None


def test_the_shrinker_gets_a_case_that_the_reducer_leaves_large(monkeypatch):
    monkeypatch.setattr(minimize, "MAX_TESTS", 0)
    monkeypatch.setattr(minimize, "_WORTH_SHRINKING", 0)
    small = triaged("lsv-overlap", "embedded")

    def shrink(still_fails, max_calls):
        assert not still_fails(known_text("lsv-stride-wrap"))
        assert still_fails(small.reproducer)
        return small.reproducer

    assert triage(*failing(known_text("lsv-overlap"), "embedded"), shrink).instructions == small.instructions
