"""Legal kernels accuse nobody, broken assembly does not pass, and a pass says what it rests on."""

from contextlib import closing
from pathlib import Path

import pytest

from checker import examine as examining
from checker.examine import examine
from checker.prepared import prepare
from kernel.case import load_text, read_header, read_launch
from kernel.targets import target_named
from optimizer.builds import pair_for_flags
from optimizer.compilers import open_compiler
from oracle.verdicts import Compared, Verdict
from simulator.rules import Kind
from tests.wrappers import unless, wrapped_llc

CASES = Path(__file__).parents[1] / "cases" / "verdicts"
BROKEN = "LLVM ERROR: Broken module found, compilation aborted!"


def judge(text, spec="llvm:22", flags=None):
    launch = read_launch(text)
    with closing(open_compiler(str(spec))) as compiler:
        pair = pair_for_flags(compiler, target_named(launch.mcpu), flags or launch.flags or ())
        return examine(text, pair).judgement


def case(name):
    return load_text(CASES / f"{name}.ll")


def kernel(parameters, body, header="; mcpu: gfx90a"):
    signature = f"amdgpu_kernel void @k(ptr addrspace(1) %out{parameters})"
    return f"{header}\ndefine {signature} {{\n{body}\nret void\n}}\n"


def scalars(text):
    with closing(open_compiler("embedded")) as compiler:
        [run] = prepare(text, pair_for_flags(compiler, target_named("gfx90a"))[1]).expected_runs
    return [int.from_bytes(run.dispatch.arguments[1].on_input(which), "little") for which in (0, 1)]


@pytest.mark.parametrize("path", sorted(CASES.glob("*.ll")), ids=lambda path: path.stem)
def test_a_file_gets_the_verdict_in_its_header(path):
    header = read_header(load_text(path))
    judgement = judge(load_text(path), header["on"])
    assert judgement.verdict == header["verdict"], judgement.detail


def test_misaligned_scratch_is_named_on_gfx8():
    failures = judge(case("gfx8-private-misaligned")).failures
    assert {(failure.kind, failure.rule) for failure in failures} == {(Kind.BAD_ACCESS, "misaligned")}


@pytest.mark.parametrize(
    ("barrier", "rule"),
    [(1, "store-in-flight-at-barrier"), (2, "store-in-flight-at-barrier"), (3, "load-in-flight-at-barrier")],
)
def test_a_wait_that_sinks_below_any_barrier_is_missed(tmp_path, barrier, rule):
    program = (
        r"/^\ts_waitcnt lgkmcnt\(0\)$/ { if (held) print held; held = $0; next } "
        rf"/^\ts_barrier$/ && ++seen == {barrier} {{ print; next }} "
        rf"held && seen == {barrier} && /^\t(ds_|buffer_gl0_inv)/ {{ print; next }} "
        r'{ if (held) print held; held = ""; print }'
    )
    llc = wrapped_llc(tmp_path, f'"$LLC" "$@" | awk \'{program}\'')
    failures = judge(case("barrier-waits"), llc).failures
    assert {(failure.kind, failure.rule) for failure in failures} == {(Kind.MISSING_WAIT, rule)}


def test_a_pass_counts_the_bytes_that_it_compared():
    assert judge(case("barrier-waits")).compared == Compared(exact=2 * 128 * 4)
    nan = kernel(", float %x", "%y = fdiv float 0.0, %x\nstore float %y, ptr addrspace(1) %out")
    assert judge(f"; args: x=0\n{nan}").compared == Compared(bounded=8)


def test_a_pass_that_compared_nothing_says_so():
    judgement = judge(case("compares-nothing"))
    assert judgement.compared == Compared(ignored=8)
    assert "nothing was compared" in judgement.detail
    assert "nothing was compared" in judge(kernel("", "")).detail


def test_a_kernel_that_cannot_be_bound_is_named_and_hides_no_finding(tmp_path):
    text = case("one-kernel-sinks-the-file")
    assert "odd" in judge(text).detail and judge(text).compared.exact == 8
    judgement = judge(
        text, wrapped_llc(tmp_path, '"$LLC" "$@" | sed s/global_store_dword/global_store_short/')
    )
    assert judgement.verdict is Verdict.FINDING and "odd" in judgement.detail


STORE_N = "store i32 %n, ptr addrspace(1) %out"
AT_LEAST = "%big = icmp uge i32 %n, 64\ncall void @llvm.assume(i1 %big)"


def test_scalars_differ_between_the_inputs_as_far_as_the_kernel_stays_valid():
    first, second = scalars(kernel(", i32 %n", STORE_N))
    assert second < 8 < first
    assumed = "declare void @llvm.assume(i1)\n"
    assert 64 <= scalars(kernel(", i32 %n", AT_LEAST) + assumed)[1] != first
    only_one = AT_LEAST.replace("uge i32 %n, 64", f"eq i32 %n, {first}")
    assert scalars(kernel(", i32 %n", only_one) + assumed) == [first, first]


def test_a_scalar_that_was_set_does_not_vary():
    assert scalars(kernel(", i32 %n", STORE_N, "; args: n=9")) == [9, 9]
    assert len(set(scalars(kernel(", i32 %n", STORE_N, "; same-scalars: yes")))) == 1


@pytest.mark.parametrize("mcpu", ["gfx803", "gfx942", "cypress"])
def test_each_input_gets_its_own_scalars_on_the_machine(mcpu):
    body = "%sum = add i32 %n, %m\nstore i32 %sum, ptr addrspace(1) %out"
    text = kernel(", i32 inreg %n, i32 %m", body, f"; mcpu: {mcpu}").replace(" %out,", " inreg %out,", 1)
    assert judge(text).verdict is Verdict.PASS


@pytest.mark.parametrize("flags", [(), ("-mattr=+wavefrontsize64",)])
def test_readfirstlane_of_the_id_has_one_answer_for_each_wave_size(flags):
    body = """%id = call i32 @llvm.amdgcn.workitem.id.x()
    %first = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %id)
    %place = getelementptr i32, ptr addrspace(1) %out, i32 %id
    store i32 %first, ptr addrspace(1) %place"""
    text = kernel("", body, "; mcpu: gfx1100\n; workgroup: 128")
    text += "declare i32 @llvm.amdgcn.workitem.id.x()\ndeclare i32 @llvm.amdgcn.readfirstlane.i32(i32)\n"
    assert judge(text, flags=flags).compared == Compared(exact=1024)


@pytest.mark.parametrize(
    ("action", "verdict"),
    [
        ("echo 'error: <unknown>:0:0: in function k void (): the lanes are tangled' >&2; exit 1", "finding"),
        ("echo 'error: <unknown>:0:0: in function k void (): unsupported call' >&2; exit 1", "invalid"),
        ("echo 'LLVM ERROR: unsupported instruction reached the printer' >&2; exit 1", "finding"),
        ("echo 'error: <unknown>:0:0: invalid register class for spill' >&2; exit 1", "finding"),
        (f"echo -e \"{BROKEN}\\n1. Running pass 'Module Verifier' on k\" >&2; exit 1", "finding"),
        (f"echo '{BROKEN}' >&2; exit 1", "invalid"),
        ("echo 'error: in function k void (): unsupported libcall legalization' >&2; exit 1", "finding"),
        ("exit 0", "finding"),
        ("echo 'tee: write error: No space left on device' >&2; exit 0", "error"),
    ],
)
def test_only_a_known_refusal_excuses_the_compiler(tmp_path, action, verdict):
    body = f'text=$(cat); [[ $text == *@k\\(* ]] && {{ {action}; }}\nexec "$LLC" "$@" <<<"$text"'
    assert judge(kernel(", i32 %n", STORE_N), wrapped_llc(tmp_path, body)).verdict == verdict


def test_a_full_disk_in_a_probe_is_not_remembered(tmp_path):
    full = tmp_path / "full"
    trouble = f"[ -e '{full}' ] && {{ echo 'No space left on device' >&2; exit 1; }}"
    with closing(open_compiler(str(wrapped_llc(tmp_path, unless("*gfx1200*", trouble))))) as compiler:
        full.touch()
        with pytest.raises(RuntimeError, match="No space left"):
            compiler.supports(target_named("gfx1200"))
        full.unlink()
        assert compiler.supports(target_named("gfx1200"))


def test_an_internal_error_keeps_its_place_and_on_request_its_traceback(monkeypatch, capsys):
    monkeypatch.setattr(examining, "prepare", lambda *_: [][0])
    monkeypatch.setenv("LDSFARM_TRACEBACK", "1")
    judgement = judge(kernel("", ""))
    assert judgement.verdict is Verdict.ERROR
    assert "IndexError" in judgement.detail and "checker/examine.py:" in judgement.detail
    assert "Traceback" in capsys.readouterr().err
