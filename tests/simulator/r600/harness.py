"""Runs hand-written R600 assembly, with one buffer of dwords as the only argument (KC0[2].Y)."""

import numpy as np

from kernel.dispatch import Buffer, Dispatch, ValueArgument
from kernel.targets import target_named
from simulator.r600 import run_r600

ADDRESS = 0x1000_0000
DWORDS = 1024


def alu(*lines, opcode="ALU", banks="KC0[CB0:0-32], KC1[]"):
    return [f"{opcode} {len(lines) - 1}, @0, {banks}", *lines]


def tex(*lines):
    return [f"TEX {len(lines) - 1} @0", *lines]


def literal(*values):
    return ", ".join(f"{value}(0.000000e+00)" for value in (*values, 0)[:2])


def own_address(dwords=1):
    """T20.X becomes the byte address of the work-item's own dwords, and T21.X their dword index."""
    return alu(
        "MULADD_UINT24 * T20.X, T0.X, literal.x, KC0[2].Y,",
        literal(4 * dwords),
        "LSHR * T21.X, PV.X, literal.x,",
        literal(2),
    )


def store(register):
    return [f"MEM_RAT_CACHELESS STORE_RAW {register}, T21.X, 0"]


def listing(*parts, lds=0, data=""):
    code = "\n".join(line for part in parts for line in ([part] if isinstance(part, str) else part))
    end = "" if "CF_END" in parts else "RETURN\n"
    return f"\t.long\t166120\n\t.long\t{lds // 4}\n\t.text\nk:\n{code}\n{end}.Lfunc_end0:\n{data}"


def run(text, *, items=1, groups=1, words=(), mcpu="redwood", step_limit=10_000, arguments=(), **options):
    contents = np.zeros((1, DWORDS), np.uint32)
    contents[0, : len(words)] = [word % 2**32 for word in words]
    dispatch = Dispatch(
        "k",
        (ValueArgument(ADDRESS.to_bytes(4, "little"), 4), *arguments),
        (Buffer("%out", ADDRESS, contents.view(np.uint8)),),
        1,
        items if isinstance(items, tuple) else (items, 1, 1),
        groups if isinstance(groups, tuple) else (groups, 1, 1),
    )
    return run_r600(text, dispatch, target_named(mcpu), step_limit=step_limit, **options)


def output(result, count):
    assert result.violation is None, result.violation.detail
    return result.memories["%out"].contents.view(np.uint32)[0, :count].tolist()


def blamed(result, violation=None):
    return [result.opcode_at[line] for line in (violation or result.violation).lines]
