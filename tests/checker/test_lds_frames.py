"""The layout oracle on real releases, and behind wrapper scripts that break one rule each."""

import re
import shlex
from functools import cache

import pytest

from checker.examine import examine
from checker.lds_frames import survey_layout
from kernel.case import read_case
from kernel.targets import target_named
from optimizer.builds import pair_for_flags
from optimizer.compilers import open_compiler
from oracle.verdicts import Verdict
from simulator.rules import Kind
from tests.checker.kernels import FRAMES, kernel
from tests.optimizer.samples import known_bug, llc_path, script

compiler = cache(open_compiler)

# Nothing is read back, so no output can show where these lie.
TWO_UNREAD = kernel(
    "@odd = internal addrspace(3) global [65 x i8] undef, align 32\n"
    "@words = internal addrspace(3) global [64 x i32] undef, align 16",
    """
  %byte = trunc i32 %x to i8
  %byte.slot = getelementptr i8, ptr addrspace(3) @odd, i32 %id
  store i8 %byte, ptr addrspace(3) %byte.slot
  %word.slot = getelementptr i32, ptr addrspace(3) @words, i32 %id
  store i32 %x, ptr addrspace(3) %word.slot""",
)


def builds(spec, *flags, mcpu="gfx900"):
    return pair_for_flags(compiler(str(spec)), target_named(mcpu), flags)


def wrapped(folder, in_front="", behind=""):
    """The after build of llc between two sed scripts."""
    llc = shlex.quote(str(llc_path()))
    pipeline = f'sed -E {shlex.quote(in_front)} | {llc} "$@"'
    body = f'assembly=$({pipeline}) || exit\nprintf "%s\\n" "$assembly" | sed -E {shlex.quote(behind)}'
    return builds(script(folder / "my-llc", body))[1:]


def broken_rules(text, some_builds):
    return [each.rule for each in examine(text, some_builds).judgement.failures if each.kind is Kind.LAYOUT]


def places(frame):
    return {slot.variable: (slot.address, slot.part) for slot in frame.slots}


@pytest.mark.parametrize(
    ("spec", "strategy"),
    [
        ("llvm:15", None),
        ("llvm:16", "table"),
        ("llvm:19", "module"),
        ("llvm:22", "table"),
        ("embedded", "hybrid"),
    ],
)
def test_sound_frames_pass_and_hold_just_what_each_kernel_uses(spec, strategy):
    pair = builds(spec, *([f"-amdgpu-lower-module-lds-strategy={strategy}"] if strategy else []))
    assert examine(FRAMES.read_text(), pair).judgement.verdict is Verdict.PASS
    first, second, third = survey_layout(read_case(FRAMES.read_text()), pair[1]).frames
    assert places(first).keys() == {"@bytes", "@halves", "@common", "@paired"}
    assert places(second).keys() == {"@bytes", "@common", "@paired", "@tail"}
    assert places(second)["@tail"] == (second.size, "dynamic")
    pays_for_paired = strategy in (None, "module")
    assert (third.size, third.wasted) == ((512, 256) if pays_for_paired else (256, 0))


def test_a_variable_behind_an_indirect_call_has_no_space_in_llvm_19():
    text = known_bug("lds-indirect-call")
    assert broken_rules(text, builds("llvm:19")) == ["no-space", "no-space"]
    assert examine(text, builds("llvm:22")).judgement.verdict is Verdict.PASS


def test_the_run_alone_gives_the_addresses_of_a_plain_kernel():
    [frame] = examine(TWO_UNREAD, builds("embedded")).frames
    assert places(frame) == {"@odd": (0, ""), "@words": (80, "")}


@pytest.mark.parametrize(
    ("rule", "in_front", "behind"),
    [
        ("misaligned", r"/^@odd/s/align 32/align 1/; /^@words/s/\[64 x/[68 x/", ""),
        ("no-space", r"/getelementptr/s/@odd/@words/", ""),
        ("misaligned", "", r"s/(ds_write_b32.*offset:)80/\178/"),
        ("too-small", "", r"s/(group_segment_fixed_size:? )336/\1320/"),
        ("sizes-differ", "", r"s/(\.group_segment_fixed_size: )336/\1320/"),
    ],
)
def test_a_rule_broken_around_llc_is_found_though_the_output_is_right(tmp_path, rule, in_front, behind):
    assert broken_rules(TWO_UNREAD, wrapped(tmp_path, in_front, behind)) == [rule]


def test_code_that_uses_another_address_than_the_pass_recorded_is_found(tmp_path):
    behind = r"s/(ds_write_b16.*offset:)514/\1516/"
    assert broken_rules(FRAMES.read_text(), wrapped(tmp_path, behind=behind)) == ["address-differs"]


def test_waste_is_a_figure_and_no_finding(tmp_path):
    examination = examine(TWO_UNREAD, wrapped(tmp_path, behind=r"s/(group_segment_fixed_size:? )336/\11336/"))
    assert examination.judgement.verdict is Verdict.PASS
    assert examination.figures["wasted-lds-bytes"] == 1000


def test_a_variable_that_only_gets_poison_may_be_dropped():
    text = kernel(
        "@v = internal addrspace(3) global i32 undef", "store i32 poison, ptr addrspace(3) @v", items=1
    )
    assert examine(text, builds("llvm:15")).judgement.verdict is Verdict.PASS


def test_llvm_15_may_put_the_module_struct_second_in_a_kernel_without_calls():
    variables = """
@shared = internal addrspace(3) global [5 x i32] undef
@own = internal addrspace(3) global [2 x i32] undef, align 8
define void @elsewhere() noinline {
  store i32 1, ptr addrspace(3) @shared
  ret void
}"""
    body = """
  %wide = load i64, ptr addrspace(1) %from
  store volatile i32 1, ptr addrspace(3) @shared
  store volatile i64 %wide, ptr addrspace(3) @own"""
    text = kernel(variables, body, items=1)
    [frame] = examine(text, builds("llvm:15")).frames
    assert places(frame) == {"@own": (0, "kernel struct"), "@shared": (16, "module struct")}


@pytest.mark.parametrize("spec", ["llvm:15", "llvm:22"])
def test_small_variables_that_name_no_alignment_are_drawn_where_they_lie(spec):
    types = {"@a": "[16 x i8]", "@b": "i32", "@c": "i32", "@d": "{ i8 }", "@e": "[1 x { i8 }]", "@f": "i8"}
    variables = "\n".join(f"{name} = addrspace(3) global {type_} undef" for name, type_ in types.items())
    stores = "\n".join(f"store volatile i8 7, ptr addrspace(3) {name}" for name in types)
    examination = examine(kernel(variables, stores, items=1), builds(spec))
    assert examination.judgement.verdict is Verdict.PASS
    assembly = examination.assemblies[builds(spec)[1].label]
    used = {int(offset or 0) for offset in re.findall(r"ds_write_b8 .*?(?:offset:(\d+))?$", assembly, re.M)}
    assert {slot.address for slot in examination.frames[0].slots} == used
