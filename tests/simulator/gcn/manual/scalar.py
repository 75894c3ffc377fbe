"""SOP1, SOP2, SOPC and SOPK on integers."""

import operator

from tests.simulator.gcn.manual.kinds import ones, signed
from tests.simulator.gcn.manual.rows import row

RELATIONS = {name: getattr(operator, name) for name in ("eq", "ne", "lt", "le", "gt", "ge")}


def bits_of(value, count):
    """Lowest first."""
    return [value >> place & 1 for place in range(count)]


def from_bits(bits):
    return sum(bit << place for place, bit in enumerate(bits))


def first(bit, bits):
    return bits.index(bit) if bit in bits else -1


def first_unlike_sign(value, count):
    downward = bits_of(value, count)[::-1]
    return first(1 - downward[0], downward)


def field(value, offset, size, extend):
    part = value >> offset & ones(size)
    return signed(part, size) if extend and size else part


def nonzero(model, count):
    return lambda *sources: (result := model(*sources), result & ones(count) != 0)


def overflowing(total):
    return total, total != signed(total, 32)


def carrying(total):
    return total, not 0 <= total < 1 << 32


LOGIC = {
    "and": lambda a, b: a & b,
    "or": lambda a, b: a | b,
    "xor": lambda a, b: a ^ b,
    "nand": lambda a, b: ~a | ~b,
    "nor": lambda a, b: ~a & ~b,
    "xnor": lambda a, b: a ^ ~b,
    "andn2": lambda a, b: a & ~b,
    "and_not1": lambda a, b: a & ~b,
    "orn2": lambda a, b: a | ~b,
    "or_not1": lambda a, b: a | ~b,
}


def logic_rows(name, logic, n):
    u = f"u{n}"
    row(f"s_{name}_b{n}", f"{u} flag <- {u} {u}", nonzero(logic, n))
    row(
        f"s_{name}_saveexec_b{n}",
        f"{u} {u}@c flag <- {u} {u}@c",
        lambda a, mask: (mask, *nonzero(logic, n)(a, mask)),
    )


def width_rows(n):
    u, i = f"u{n}", f"i{n}"
    row(f"s_mov_b{n}", f"{u} <- {u}", lambda a: a)
    row(f"s_cmov_b{n}", f"{u} <- {u} {u}@d flag", lambda a, old, scc: a if scc else old)
    row(f"s_cselect_b{n}", f"{u} <- {u} {u} flag", lambda a, b, scc: a if scc else b)
    row(f"s_not_b{n}", f"{u} flag <- {u}", nonzero(lambda a: ones(n) - a, n))
    for name, logic in LOGIC.items():
        logic_rows(name, logic, n)
    for names, logic in (("andn2 and_not1", LOGIC["andn2"]), ("andn1 and_not0", lambda a, b: b & ~a)):

        def written(a, mask, logic=logic):
            new = logic(a, mask)
            return new, new, new != 0

        for name in names.split():
            row(f"s_{name}_wrexec_b{n}", f"{u} {u}@c flag <- {u} {u}@c", written)
    row(f"s_lshl_b{n}", f"{u} flag <- {u} u32", nonzero(lambda a, b: a * 2 ** (b % n), n))
    row(f"s_lshr_b{n}", f"{u} flag <- {u} u32", nonzero(lambda a, b: a // 2 ** (b % n), n))
    row(f"s_ashr_i{n}", f"{i} flag <- {i} u32", nonzero(lambda a, b: a // 2 ** (b % n), n))
    fields = tuple(
        (value & ones(n), offset | size << 16)
        for value in (-1, 0x9E37_79B9_FF4A_7C15, 0x6E37_79B9_7F4A_7C95)
        for offset in (0, 1, 8, 31, 32, 63)
        for size in (0, 1, 8, 31, 32, 33, 63, 64, 127, 129)
    )
    for t in (u, i):
        model = nonzero(lambda a, b, t=t: field(a, b % n, b >> 16 & 127, t == i), n)
        row(f"s_bfe_{t}", f"{t} flag <- {t} u32", model, extra=fields)
    row(f"s_bfm_b{n}", f"{u} <- u32 u32", lambda a, b: ones(a % n) << b % n)
    row(f"s_brev_b{n}", f"{u} <- {u}", lambda a: from_bits(bits_of(a, n)[::-1]))
    for bit in (0, 1):
        row(f"s_bcnt{bit}_i32_b{n}", f"u32 flag <- {u}", nonzero(lambda a, v=bit: bits_of(a, n).count(v), 32))
        row(f"s_bitcmp{bit}_b{n}", f"flag <- {u} u32", lambda a, b, v=bit: a >> b % n & 1 == v)
    row(f"s_bitset0_b{n}", f"{u} <- u32 {u}@d", lambda a, old: old & ~(1 << a % n))
    row(f"s_bitset1_b{n}", f"{u} <- u32 {u}@d", lambda a, old: old | 1 << a % n)
    row(f"s_ff1_i32_b{n} s_ctz_i32_b{n}", f"i32 <- {u}", lambda a: first(1, bits_of(a, n)))
    row(f"s_flbit_i32_b{n} s_clz_i32_u{n}", f"i32 <- {u}", lambda a: first(1, bits_of(a, n)[::-1]))


width_rows(32)
width_rows(64)
row("s_flbit_i32 s_cls_i32", "i32 <- u32", lambda a: first_unlike_sign(a, 32))
row("s_flbit_i32_i64 s_cls_i32_i64", "i32 <- u64", lambda a: first_unlike_sign(a, 64))
row("s_sext_i32_i8", "i32 <- u32", lambda a: signed(a, 8))
row("s_sext_i32_i16", "i32 <- u32", lambda a: signed(a, 16))
for halves in ("ll", "lh", "hl", "hh"):
    row(
        f"s_pack_{halves}_b32_b16",
        "u16x2 <- u16x2 u16x2",
        lambda a, b, h=halves: (a[h[0] == "h"], b[h[1] == "h"]),
    )

row("s_add_u32 s_add_co_u32", "u32 flag <- u32 u32", lambda a, b: carrying(a + b))
row("s_sub_u32 s_sub_co_u32", "u32 flag <- u32 u32", lambda a, b: carrying(a - b))
row("s_addc_u32 s_add_co_ci_u32", "u32 flag <- u32 u32 flag", lambda a, b, c: carrying(a + b + c))
row("s_subb_u32 s_sub_co_ci_u32", "u32 flag <- u32 u32 flag", lambda a, b, c: carrying(a - b - c))
row("s_add_i32 s_add_co_i32", "i32 flag <- i32 i32", lambda a, b: overflowing(a + b))
row("s_sub_i32 s_sub_co_i32", "i32 flag <- i32 i32", lambda a, b: overflowing(a - b))
row("s_add_nc_u64", "u64 <- u64 u64", lambda a, b: a + b)
row("s_sub_nc_u64", "u64 <- u64 u64", lambda a, b: a - b)
row("s_mul_i32", "i32 <- i32 i32", lambda a, b: a * b)
row("s_mul_u64", "u64 <- u64 u64", lambda a, b: a * b)
row("s_abs_i32", "i32 flag <- i32", nonzero(abs, 32))
row("s_absdiff_i32", "i32 flag <- i32 i32", nonzero(lambda a, b: abs(signed(a - b, 32)), 32))
for count in (1, 2, 3, 4):
    row(f"s_lshl{count}_add_u32", "u32 flag <- u32 u32", lambda a, b, n=count: carrying(a * 2**n + b))

for t in ("i32", "u32"):
    row(f"s_mul_hi_{t}", f"{t} <- {t} {t}", lambda a, b: a * b // 2**32)
    row(f"s_min_{t}", f"{t} flag <- {t} {t}", lambda a, b: (min(a, b), a < b))
    # The RDNA3, RDNA4 and CDNA manuals all set SCC for equal operands here, unlike for s_min.
    row(f"s_max_{t}", f"{t} flag <- {t} {t}", lambda a, b: (max(a, b), a >= b))
    for name, holds in RELATIONS.items():
        name = name.replace("ne", "lg")
        row(f"s_cmp_{name}_{t}", f"flag <- {t} {t}", holds)
        for immediate in (0xFF, 0x8000, 0xFFFF):
            k = signed(immediate, 16) if t == "i32" else immediate
            near = tuple((k + step & ones(32),) for step in (-1, 0, 1))
            operands = f"s8, {immediate:#x}"
            row(f"s_cmpk_{name}_{t}", f"flag <- {t}", lambda a, k=k, r=holds: r(a, k), operands, extra=near)
row("s_cmp_eq_u64", "flag <- u64 u64", operator.eq)
row("s_cmp_lg_u64", "flag <- u64 u64", operator.ne)

for immediate in (1, 0x7FFF, 0x8000, 0xFFFF):
    k, operands = signed(immediate, 16), f"s14, {immediate:#x}"
    row("s_movk_i32", "i32 <- i32@d", lambda old, k=k: k, operands)
    row("s_cmovk_i32", "i32 <- i32@d flag", lambda old, scc, k=k: k if scc else old, operands)
    row("s_addk_i32 s_addk_co_i32", "i32 flag <- i32@d", lambda old, k=k: overflowing(old + k), operands)
    row("s_mulk_i32", "i32 <- i32@d", lambda old, k=k: old * k, operands)
