"""The reducer under predicates that look only at the IR. LLVM's verifier sees every candidate."""

import random
import re

import llvmlite.binding as llvm
import pytest

from generators.cases import generate
from generators.policy import load_profile
from kernel.ir.reader import read_module
from kernel.ir.writer import write_module
from kernel.targets import target_named
from triage.predicate import steps_of
from triage.reducer.reducer import reduce_module, size_of

GFX900 = target_named("gfx900")


def reduced(text, holds, max_tests=1000):
    def checked(module):
        candidate = write_module(module)
        parsed = llvm.parse_assembly(candidate)
        # The mask of llvm.ptrmask must be as wide as its pointer.
        parsed.data_layout = "p3:32:32-p5:32:32-A5"
        parsed.verify()
        return bool(holds(candidate))

    return write_module(reduce_module(read_module(text), checked, max_tests))


def kernel(body, top="", workgroup=256):
    return f"""; workgroup: {workgroup}
{top}
define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %in) {{
entry:
  %tid = call i32 @llvm.amdgcn.workitem.id.x()
{body}
  ret void
}}
declare i32 @llvm.amdgcn.workitem.id.x()
"""


def opcodes(text):
    return [each.opcode for each in read_module(text).kernels[0].instructions()]


@pytest.mark.parametrize("profile", ["default", "layout"])
@pytest.mark.parametrize("number", range(6))
def test_candidates_are_well_formed_and_gain_no_undef(profile, number):
    text = generate(load_profile(profile), 1, number, GFX900)
    draw, least = random.Random(number), min(20, size_of(read_module(text)) // 2)

    def holds(candidate):
        for word in (" undef", " poison", " null"):
            assert candidate.count(word) <= text.count(word)
        return draw.random() < 0.3 and size_of(read_module(candidate)) >= least

    assert size_of(read_module(reduced(text, holds, 120))) < size_of(read_module(text))


@pytest.mark.parametrize("number", range(3))
def test_a_generated_case_shrinks_to_the_one_thing_asked_for(number):
    text = generate(load_profile("default"), 2, number, GFX900)
    small = reduced(text, lambda each: re.search(r"store [^,]* %", each) and steps_of(each, GFX900))
    assert opcodes(small).count("store") == 1
    # A loop stays where its counter is the stored value.
    assert len(opcodes(small)) <= (7 if "phi" in opcodes(small) else 4)
    assert "; workgroup: 1\n" in small


def test_a_loop_runs_once_and_is_never_made_endless():
    text = kernel("""
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %x = udiv i32 %tid, 7
  store i32 %x, ptr addrspace(1) %out
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, 4
  br i1 %more, label %loop, label %done
done:""")

    def keeps_the_loop(candidate):
        assert "phi" not in candidate or re.search(r"add i32 \S+, 1\n.*icmp ult i32 \S+, 4", candidate)
        return "phi" in candidate

    assert opcodes(reduced(text, lambda each: "udiv i32 %" in each and "store" in each)) == [
        *("call", "udiv", "store", "ret")
    ]
    assert opcodes(reduced(text, keeps_the_loop)) == ["br", "phi", "add", "icmp", "br", "ret"]


def test_an_indirect_call_is_made_direct_and_inlined():
    functions = """
define internal i32 @f(i32 %x) {
  %y = urem i32 %x, 9
  ret i32 %y
}"""
    text = kernel(
        """
  %callee = load ptr, ptr addrspace(1) %in
  %a = call i32 %callee(i32 %tid)
  store i32 %a, ptr addrspace(1) %out""",
        functions,
    )
    small = reduced(text, lambda each: re.search(r"urem i32 %(x|tid|id)", each) and "store i32 %" in each)
    assert "@f" not in small
    assert opcodes(small) == ["call", "urem", "store", "ret"]


def test_vectors_narrow_and_constant_steps_fold():
    text = kernel("""
  %p = getelementptr inbounds [4 x i32], ptr addrspace(1) %in, i32 1, i32 2
  %q = getelementptr inbounds i16, ptr addrspace(1) %p, i32 -1
  %v = load <8 x i16>, ptr addrspace(1) %q, align 2
  store <8 x i16> %v, ptr addrspace(1) %out""")

    def holds(candidate):
        steps = re.findall(r"getelementptr (?:inbounds )?([^ ,]+)", candidate)
        return re.search(r"load <\d x i16>, ptr addrspace\(1\) %[pq]", candidate) and steps in (
            ["[4", "i16"],
            ["i8"],
        )

    small = reduced(text, holds)
    assert "getelementptr i8, ptr addrspace(1) %in, i32 22" in small
    assert "load <2 x i16>" in small


def test_lds_that_the_predicate_does_not_need_becomes_a_buffer():
    text = kernel(
        """
  %p = getelementptr [256 x i32], ptr addrspace(3) @lds, i32 0, i32 %tid
  store i32 %tid, ptr addrspace(3) %p
  %x = load volatile i32, ptr addrspace(3) %p
  %q = getelementptr i32, ptr addrspace(1) %out, i32 %tid
  store i32 %x, ptr addrspace(1) %q""",
        "@lds = internal addrspace(3) global [256 x i32] undef",
    )
    small = reduced(
        text, lambda each: "load volatile" in each and "store i32 %" in each and steps_of(each, GFX900)
    )
    assert "addrspace(3)" not in small
    assert opcodes(small) == ["load", "store", "ret"]


def test_a_flat_pointer_that_the_predicate_does_not_need_goes():
    text = kernel("""
  %flat = addrspacecast ptr addrspace(1) %in to ptr
  %p = getelementptr i32, ptr %flat, i32 %tid
  %x = load volatile i32, ptr %p
  store i32 %x, ptr addrspace(1) %out""")
    small = reduced(text, lambda each: "load volatile" in each and "store i32 %" in each)
    assert opcodes(small) == ["load", "store", "ret"]


def test_dead_code_and_unused_globals_stay_if_the_predicate_needs_them():
    text = kernel(
        "  %dead = mul i32 %tid, 77\n  store i32 1, ptr addrspace(1) %out",
        "@a = global i32 0\n@b = global i32 0",
    )
    small = reduced(text, lambda each: ", 77" in each and "@b" in each)
    assert "@a =" not in small
    assert "store" not in small


def test_the_budget_is_kept_and_the_given_module_is_left_alone():
    module = read_module(generate(load_profile("default"), 1, 1, GFX900))
    before, calls = write_module(module), []
    reduce_module(module, lambda candidate: calls.append(candidate) or len(calls) % 4 == 0, 10)
    assert 10 <= len(calls) <= 11 + len(module.functions)
    assert write_module(module) == before


def test_functions_behind_one_indirect_call_lose_a_parameter_together():
    functions = "".join(
        f"define i32 @{name}(i32 inreg %unused, i32 %x) {{\nret i32 %x\n}}\n" for name in "fg"
    )
    text = kernel(
        """
  %first = icmp eq i32 %tid, 0
  %callee = select i1 %first, ptr @f, ptr @g
  %a = call i32 %callee(i32 inreg 1, i32 %tid)
  store i32 %a, ptr addrspace(1) %out""",
        functions,
    )
    small = reduced(text, lambda each: "select" in each and "call i32 %" in each)
    assert "inreg" not in small
    assert "call i32 %p(i32 " in small


def test_arguments_that_are_set_by_position_keep_their_settings_as_others_go():
    text = """; args: 0=64, 1=128:i32:1..9, 2=%1+4, 3=null
define amdgpu_kernel void @k(ptr addrspace(1) %0, ptr addrspace(1) %1, ptr addrspace(1) %2, ptr %3) {
  %5 = load i32, ptr addrspace(1) %1
  store i32 %5, ptr addrspace(1) %2
  ret void
}
"""
    small = reduced(text, lambda each: "load" in each and "args" in each and steps_of(each, GFX900))
    assert "; args: arg1=128:i32:1..9, arg2=%arg1+4\n" in small
    assert "@k(ptr addrspace(1) %arg1, ptr addrspace(1) %arg2)" in small


def test_a_swizzled_index_becomes_the_work_items_own_slot():
    body = """  %low = shl i32 %tid, 3
  %high = lshr i32 %tid, 2
  %mask = and i32 %high, 6
  %swizzled = xor i32 %low, %mask
  %offset = shl i32 %swizzled, 1
  %at = getelementptr i8, ptr addrspace(1) %out, i32 %offset
  store i32 %tid, ptr addrspace(1) %at"""

    def holds(each):
        return "workgroup: 256" in each and "store i32 %" in each and steps_of(each, GFX900)

    assert opcodes(reduced(kernel(body), holds)) == ["call", "getelementptr", "store", "ret"]
