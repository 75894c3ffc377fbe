"""Runs small kernels on the reference."""

import numpy as np

from kernel.case import read_case
from kernel.targets import target_named
from simulator.reference import run_reference
from tests.dispatching import plain_dispatches

BARRIER = """
fence syncscope("workgroup") release
call void @llvm.amdgcn.s.barrier()
fence syncscope("workgroup") acquire
"""


def kernel(body, *, above="", header="", out="", in_="", attributes="", id_="amdgcn.workitem.id"):
    """A work-item has its number in %id, its words at %from, %to and %slot, and its input in %x."""
    settings = {"mcpu": "gfx900", "workgroup": "64"} | dict(
        each.split(": ") for each in header.split("; ") if each
    )
    comments = "".join(f"; {key}: {value}\n" for key, value in settings.items())
    return f"""{comments}
@lds = internal addrspace(3) global [128 x i32] undef, align 16
{above}
define amdgpu_kernel void @k(ptr addrspace(1) {out} %out, ptr addrspace(1) {in_} %in) {attributes} {{
entry:
%id = call i32 @llvm.{id_}.x()
%from = getelementptr i32, ptr addrspace(1) %in, i32 %id
%to = getelementptr i32, ptr addrspace(1) %out, i32 %id
%slot = getelementptr i32, ptr addrspace(3) @lds, i32 %id
%x = load i32, ptr addrspace(1) %from
{body}
ret void
}}
"""


def run(text, **options):
    case = read_case(text)
    target = target_named(case.launch.mcpu)
    (dispatch,) = plain_dispatches(case, target)
    return dispatch, run_reference(case.module, dispatch, target, strict=bool(case.launch.strict), **options)


def words(body, **parts):
    """The first word of %in and the value of %r, in each work-item of each input."""
    dispatch, expectation = run(kernel(f"{body}\nstore i32 %r, ptr addrspace(1) %to", **parts))
    out = expectation.buffers["%out"]
    assert out.anything is None or not out.anything.any()
    size = dispatch.group_size
    return dispatch.buffers[1].contents.view(np.uint32)[:, :size], out.contents.view(np.uint32)[:, :size]


def line_of(text, mark):
    (number,) = [number for number, line in enumerate(text.split("\n"), 1) if mark in line]
    return number
