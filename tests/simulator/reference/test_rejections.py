"""Each undefined kernel stands beside a valid one that differs by a word, written as «undefined|valid»."""

import re

import pytest

from kernel.errors import InvalidCase, Unsupported
from tests.simulator.reference.running import BARRIER, kernel, line_of, run

KEEP = "store i32 %r, ptr addrspace(1) %to"
BRANCH = "%c = icmp eq i32 %r, 0\nbr i1 %c, label %next, label %next ; here\nnext:"
STRICT = "strict: yes"
SHARE = "store i32 %x, ptr addrspace(3) %slot ; there"
TAKE = f"%r = load i32, ptr addrspace(3) @lds ; here\n{KEEP}"
CLEAR = f"store i32 0, ptr addrspace(3) %slot\n{BARRIER}"
FLOAT = "%f = bitcast i32 %x to float"
SWAP = "store i32 1, ptr addrspace(1) %to{} ; there\n%r = load i32, ptr addrspace(1) %from{} ; here"
ALIASED = "args: in=%out+«0|256»"


def fenced(release='fence syncscope("workgroup") release', acquire='fence syncscope("workgroup") acquire'):
    return f"{SHARE}\n{release}\ncall void @llvm.amdgcn.s.barrier()\n{acquire}\n{TAKE}"


def at(base, offset, flags=""):
    space = 3 if base in ("@lds", "%slot") else 1
    return f"%p = getelementptr {flags} i8, ptr addrspace({space}) {base}, i32 {offset}"


UNDEFINED = {
    "out of bounds of @lds": kernel(at("%slot", "«260|256»") + "\nstore i32 0, ptr addrspace(3) %p ; here"),
    "offset -1, out of bounds": kernel(at("%in", "«-1|0»") + "\nload i8, ptr addrspace(1) %p ; here"),
    "out of bounds of %in": kernel(
        "%a = ptrtoint ptr addrspace(1) %in to i64\n%b = ptrtoint ptr addrspace(1) %out to i64\n"
        "%d = sub i64 «%b|%a», %a\n%p = getelementptr i8, ptr addrspace(1) %in, i64 %d\n"
        "load i8, ptr addrspace(1) %p ; here"
    ),
    "false 'align 8'": kernel("load i32, ptr addrspace(1) %from, align «8|4» ; here"),
    "aligned to 16 only": kernel("store i32 0, ptr addrspace(3) @lds, align «32|16» ; here"),
    "false 'inbounds'": kernel(
        at("@lds", -4, "«inbounds|»") + " ; there\n%q = getelementptr i32, ptr addrspace(3) %p, i32 1\n"
        "store i32 0, ptr addrspace(3) %q ; here"
    ),
    "address from poison from a false 'nuw'": kernel(
        at("%from", 4) + "\n%q = getelementptr «nuw|nusw» i8, ptr addrspace(1) %p, i32 -4 ; there\n"
        "load i8, ptr addrspace(1) %q ; here"
    ),
    "branches on poison from a false 'nsw'": kernel(f"%r = add «nsw|» i32 %x, 2147483647 ; there\n{BRANCH}"),
    "false 'nneg'": kernel(
        f"%b = trunc i32 %x to i8\n%r = zext «nneg|» i8 %b to i32 ; there\n{KEEP} ; here", header=STRICT
    ),
    "branches on undef": kernel(f"%r = freeze i32 «undef|0» ; there\n{BRANCH}"),
    "past the end of a vector": kernel(
        f"%r = extractelement <«63|64» x i32> zeroinitializer, i32 %id ; there\n{BRANCH}"
    ),
    "never written": kernel(
        f"«|store i32 0, ptr addrspace(3) %slot»\n"
        f"%r = load i32, ptr addrspace(3) %slot ; there\n{KEEP} ; here"
    ),
    "some bytes that were never written": kernel(
        f"store i16 0, ptr addrspace(3) %slot\n%r = load i32, ptr addrspace(3) %slot ; there\n{KEEP} ; here",
        header="strict: «yes|no»",
    ),
    "divides by zero": kernel("%d = add i32 %id, «0|1»\n%r = urem i32 %x, %d ; here"),
    "by -1": kernel("%r = sdiv i32 -2147483648, «-1|-2» ; here"),
    "'unreachable'": kernel(
        "%c = icmp eq i32 %id, «63|64»\nbr i1 %c, label %no, label %yes\nno:\nunreachable ; here\nyes:"
    ),
    "false 'range'": kernel(
        f"%r = load i32, ptr addrspace(1) %from«, !range !{{i32 0, i32 9}}|» ; there\n{BRANCH}"
    ),
    "noundef poison from a false 'range'": kernel(
        "%r = call noundef range(i32 0, «63|64») i32 @llvm.amdgcn.workitem.id.x() ; here"
    ),
    "noundef poison (": kernel(
        "call void @f(i32 poison) ; here", above="define void @f(i32 «noundef|» %a) { ret void }"
    ),
    "assumes something that is false": kernel(
        "%c = icmp ult i32 %id, «63|64»\ncall void @llvm.assume(i1 %c) ; here"
    ),
    "reaches llvm.trap": kernel(
        "%c = icmp ult i32 %id, «63|64»\nbr i1 %c, label %on, label %failed\n"
        "failed:\ncall void @llvm.trap() ; here\nbr label %on\non:"
    ),
    "readonly": kernel("store i32 0, ptr addrspace(1) %from ; here", in_="«readonly|»"),
    "writeonly": kernel("", in_="«writeonly|readonly»"),
    "noalias of %out": kernel("store i32 1, ptr addrspace(1) %to ; there", out="noalias", header=ALIASED),
    "noalias of %a": kernel(
        "call void @f(ptr addrspace(1) %to, ptr addrspace(1) «%to|%from»)",
        above="define void @f(ptr addrspace(1) noalias %a, ptr addrspace(1) %b) {\n"
        "store i32 0, ptr addrspace(1) %a ; there\nload i32, ptr addrspace(1) %b ; here\nret void }",
    ),
    "another work-item writes": kernel(
        f"store i32 0, ptr addrspace(1) %to ; there\n{BARRIER}\nload i32, ptr addrspace(1) %out ; here",
        out="«noalias|»",
        header=STRICT,
    ),
    "takes them for constant": kernel(SWAP.format("", ", !invariant.load !{}"), header=ALIASED),
    "!tbaa": kernel(
        SWAP.format(", !tbaa !4", ", !tbaa !5"),
        header="args: in=%out",
        above='!0 = !{!"root"}\n!1 = !{!"char", !0, i64 0}\n!2 = !{!"int", !1, i64 0}\n'
        '!3 = !{!"float", !1, i64 0}\n!4 = !{!2, !2, i64 0}\n!5 = !{«!3, !3|!1, !1», i64 0}',
    ),
    "!alias.scope": kernel(
        SWAP.format(", !alias.scope !2", ", !noalias !2"),
        header=ALIASED,
        above="!0 = distinct !{!0}\n!1 = distinct !{!1, !0}\n!2 = !{!1}",
    ),
    "constant memory": kernel(
        "store i32 0, ptr addrspace(1) @g ; here", above="@g = addrspace(1) «constant|global» i32 0"
    ),
    "where an object lies": kernel(
        f"%a = ptrtoint ptr addrspace(3) %slot to i32 ; there\n%r = and i32 %a, «16|15»\n{KEEP} ; here"
    ),
    "branches on a value that depends on where": kernel(
        f"%b = icmp ult ptr addrspace(1) %to, «%in|%out» ; there\n%r = zext i1 %b to i32\n{BRANCH}"
    ),
    "wrong address space": kernel(
        "%f = addrspacecast ptr addrspace(3) %slot to ptr\n"
        "%p = addrspacecast ptr %f to ptr addrspace(«5|3») ; there\n"
        "store i32 0, ptr addrspace(«5|3») %p ; here"
    ),
    "based on no object": kernel("store i32 0, ptr addrspace(1) «null|%to» ; here"),
    "outside its lifetime": kernel(
        "%p = call ptr addrspace(5) @f()\n«store i32 0, ptr addrspace(5) %p|» ; here",
        above="define ptr addrspace(5) @f() { %a = alloca i32, addrspace(5)  ret ptr addrspace(5) %a }",
    ),
    "ranges that overlap": kernel(
        at("%in", 4) + "\ncall void @llvm.«memcpy|memmove».p1.p1.i32"
        "(ptr addrspace(1) %p, ptr addrspace(1) %in, i32 8, i1 false) ; here",
        header="workgroup: 1",
    ),
    "signature of @f": kernel(
        "call «fastcc|» void @f() ; here", above="define void @f() { ret void } ; there"
    ),
    "inreg": kernel(
        "call void @f(i32 inreg «%id|1») ; here", above="define void @f(i32 inreg %a) { ret void }"
    ),
    "data race: work-item 1 reads": kernel(f"{SHARE}\n«|{BARRIER}»\n{TAKE}"),
    "data race: work-item 0 writes": kernel("store i32 «%id|7», ptr addrspace(1) %out ; here"),
    "no release fence": kernel(fenced(release="«|fence release»")),
    "and acquire fence": kernel(fenced(acquire="fence «release|seq_cst»")),
    "fence between": kernel(fenced(release='fence syncscope("«wavefront|agent»") release')),
    "of @lds, which": kernel(fenced(release='fence syncscope("workgroup«-one-as|»") release')),
    "byte 0 of @lds": kernel(fenced(release='fence release, !mmra !{!"amdgpu-as", !"«global|local»"}')),
    "nothing orders two groups": kernel(
        f"store i32 1, ptr addrspace(1) %to ; there\n{BARRIER}\nload i32, ptr addrspace(1) %to ; here",
        header="grid: «2|1»",
    ),
    "barrier that others": kernel(
        "%c = icmp ult i32 %id, «32|64»\nbr i1 %c, label %some, label %all\nsome:\n"
        "call void @llvm.amdgcn.s.barrier() ; here\nbr label %all\nall:"
    ),
    "depends on the order": kernel(
        f"{CLEAR}\n%r = atomicrmw add ptr addrspace(3) «@lds|%slot», i32 1 monotonic ; there\n{KEEP} ; here"
    ),
    "order matters: work-item": kernel(
        f"{CLEAR}\natomicrmw add ptr addrspace(3) @lds, i32 %x monotonic ; there\n"
        "atomicrmw «xor|sub» ptr addrspace(3) @lds, i32 %x monotonic ; here"
    ),
    "atomics whose order matters": kernel(
        f"{CLEAR}\natomicrmw uinc_wrap ptr addrspace(3) @lds, i32 «%id|9» monotonic ; here"
    ),
    "a NaN": kernel(
        f"{FLOAT}\n%g = «fadd float %f, 1.0|fneg float %f»\nstore float %g, ptr addrspace(1) %to ; here",
        header=STRICT,
    ),
    "marked convergent": kernel(
        "call void @f()",
        above="define void @f() «|convergent» {\ncall void @llvm.amdgcn.s.barrier() ; here\nret void }",
        header=STRICT,
    ),
    "attributes of @k": kernel(
        "store i32 0, ptr addrspace(3) %slot ; here", attributes="memory(«read|write», argmem: read)"
    ),
    "groups of 1 to 32": kernel("", attributes='"amdgpu-flat-work-group-size"="1,«32|64»"'),
    "requires the workgroup 8x8x1": kernel(
        "", attributes="!reqd_work_group_size !{«i32 8, i32 8|i32 64, i32 1», i32 1}"
    ),
    "amdgpu-no-workitem-id-y": kernel(
        "call i32 @llvm.amdgcn.workitem.id.y() ; here", attributes='"amdgpu-no-workitem-id-«y|z»"'
    ),
    "still running": kernel(
        "br label %loop\nloop:\nbr i1 «true|false», label %loop, label %end ; here\nend:"
    ),
    "nest at most": kernel(
        "call void @f()", above="define void @f() {\n«call void @f()|» ; here\nret void }"
    ),
    "more than 512 MiB": kernel("%a = alloca [«1000000000|100» x i32], addrspace(5)"),
}

UNSUPPORTED = {
    "frem": kernel("%g = «frem|fsub» bfloat 5.0, 3.0 ; here"),
    "branches on a value that depends on how floats are rounded": kernel(
        "%f = uitofp i32 %id to float\n%g = fdiv «afn|» float %f, 3.0\n%c = fcmp olt float %g, 1.0\n"
        "br i1 %c, label %end, label %end ; here\nend:"
    ),
    "@sine": kernel(
        "call void @sine() ; here", above="«declare void @sine()|define void @sine() { ret void }»"
    ),
    "inline assembly": kernel('call void asm sideeffect "«s_sethalt|s_nop» 0", ""() ; here'),
}


def check(text, message, error):
    bad, good = (re.sub(r"«(.*?)\|(.*?)»", rf"\{side}", text, flags=re.DOTALL) for side in (1, 2))
    run(good, step_limit=1000)
    with pytest.raises(error, match=re.escape(message)) as raised:
        run(bad, step_limit=1000)
    for mark in ("; here", "; there"):
        if mark in bad:
            assert re.search(rf"line {line_of(bad, mark)}\b", str(raised.value))


@pytest.mark.parametrize("message", UNDEFINED)
def test_an_undefined_kernel_is_invalid_with_its_lines(message):
    check(UNDEFINED[message], message, InvalidCase)


@pytest.mark.parametrize("message", UNSUPPORTED)
def test_what_has_no_single_result_is_unsupported_by_name(message):
    check(UNSUPPORTED[message], message, Unsupported)
