import pytest

from kernel.ir.reader import read_module
from oracle.signatures import signature_of, stage_of, telling_traits
from oracle.traits import fused_operations, traits_of
from oracle.verdicts import Failure
from simulator.rules import Kind

WRONG = Failure(Kind.WRONG_OUTPUT, "", "")


def signature(failure, blamed_pass=None, traits=(), selector=""):
    stage = stage_of(blamed_pass)
    return signature_of(failure, stage, selector, telling_traits(failure, stage, set(traits))[:1])


def early_use(*opcodes):
    return Failure(Kind.MISSING_WAIT, "", "", "register-before-load", (2, 1), opcodes)


def test_a_wrong_address_is_one_bug_wherever_it_lands():
    stray = Failure(Kind.BAD_ACCESS, "", "", "outside-lds", (1,), ("ds_read_b64",))
    race = Failure(Kind.RACE, "", "", "read-write-race")
    assert len({signature(each, "sink", ["narrow index"]) for each in (WRONG, stray, race)}) == 1


def test_pass_selector_and_first_trait_part_bugs_and_lesser_traits_do_not():
    narrow = signature(WRONG, "sink", ["narrow index"])
    assert narrow == signature(WRONG, "sink", ["narrow index", "loop", "shift"], "gisel")
    assert narrow != signature(WRONG, "sink", ["overlapping accesses"])
    assert narrow != signature(WRONG, "licm", ["narrow index"])
    assert signature(WRONG) == signature(WRONG, "amdgpu-isel") != signature(WRONG, selector="gisel")


def test_a_lowering_bug_goes_by_its_operation_whatever_parts_the_blocks():
    shapes = (["loop", "branch"], ["barrier", "branch"], [])
    assert len({signature(WRONG, None, ["vector insert", *shape]) for shape in shapes}) == 1
    assert signature(WRONG, None, ["dot product", "multiply"]) != signature(WRONG, None, ["multiply"])


def test_a_missing_wait_goes_by_the_load_on_every_chip_and_not_by_its_user_or_a_pass():
    lds = signature(early_use("v_add_u32", "ds_read_b32"), "licm")
    assert lds == signature(early_use("global_store_b32", "ds_load_b32"))
    assert lds != signature(early_use("v_add_u32", "s_load_dword"))
    assert lds != signature(early_use("v_add_u32", "ds_read_b32"), traits=["loop"])


def test_a_misjudged_pointer_is_one_bug_whichever_pass_trusts_the_analysis():
    masked = ["pointer moved by an intrinsic", "flat pointer"]
    analysed = signature(WRONG, "gvn", masked)
    assert analysed == signature(WRONG, "machine-scheduler", masked) == signature(WRONG, None, masked)
    assert analysed != signature(WRONG, "infer-address-spaces", masked)
    assert analysed != signature(WRONG, "gvn", ["pointer copied by an intrinsic"])


def test_a_misaligned_access_goes_by_its_pass_and_a_badly_split_address_does_not():
    odd = Failure(Kind.BAD_ACCESS, "", "", "misaligned", (1,), ("ds_read_u16",))
    split = Failure(Kind.BAD_ACCESS, "", "", "smem-unaligned-part", (1,), ("s_load_dword",))
    assert signature(odd, "amdgpu-promote-alloca") != signature(odd)
    assert signature(split, "codegenprepare") == signature(split)


def test_a_crash_is_its_rule_alone():
    crash = Failure(Kind.CRASH, "", "", "x.cpp: f: Assertion `a' failed")
    assert signature(crash, "licm", ["call"], "gisel") == f"crash: {crash.rule}"


@pytest.mark.parametrize(
    ("body", "traits"),
    [
        ("%a = add i8 %b, 1\n%q = getelementptr i32, ptr addrspace(1) %p, i8 %a", {"narrow index"}),
        ("%a = zext i8 %b to i64\n%q = getelementptr i32, ptr addrspace(1) %p, i64 %a", set()),
        ("%a = mul i8 %b, 3", {"multiply"}),
        ("%id = call i32 @llvm.amdgcn.workitem.id.x()\n%a = mul i32 %id, 3", set()),
        ("%a = call i8 @llvm.umin.i8(i8 %b, i8 3)", {"llvm.umin"}),
        (
            "%a = call ptr addrspace(1) @llvm.ptrmask.p1.i64(ptr addrspace(1) %p, i64 -8)",
            {"pointer moved by an intrinsic"},
        ),
        *(
            (
                f"%q = getelementptr i16, ptr addrspace(1) %p, i32 {step}\n"
                "%x = load i32, ptr addrspace(1) %p\n%y = load i32, ptr addrspace(1) %q",
                traits,
            )
            for step, traits in ((0, set()), (1, {"overlapping accesses"}), (2, set()))
        ),
    ],
)
def test_traits_of_a_case(body, traits):
    text = f"define void @f(ptr addrspace(1) %p, i8 %b) {{\n{body}\nret void\n}}\n"
    text += "declare i32 @llvm.amdgcn.workitem.id.x()\n"
    text += "declare i8 @llvm.umin.i8(i8, i8)\n"
    text += "declare ptr addrspace(1) @llvm.ptrmask.p1.i64(ptr addrspace(1), i64)"
    assert traits_of(read_module(text)) == traits


def test_fused_operations_have_one_name_on_every_chip():
    assert fused_operations("\tds_read_u16_d16 v0, v1") == fused_operations("\tglobal_load_d16_b16 v0, v1")
    assert fused_operations("\tv_dot4_u32_u8 v0\n\tv_add_u32 v0 ; v_perm_b32") == {"dot product"}
