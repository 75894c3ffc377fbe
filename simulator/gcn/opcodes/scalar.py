"""Scalar integer opcodes. The types `k16` and `ku16` are a 16-bit immediate, sign- or zero-extended."""

import operator
from functools import partial

import numpy as np

from simulator.gcn.chips import ALL, GFX9_UP, GFX10_UP, GFX11_UP, GFX12_UP
from simulator.gcn.convoy import Array
from simulator.gcn.opcodes import bits
from simulator.gcn.opcodes.table import Compute, define


def _flagged(compute: Compute) -> Compute:
    """Also sets SCC, to whether the result is not zero."""

    def with_flag(*sources: Array) -> tuple[Array, Array]:
        result = compute(*sources)
        return result, result.astype(np.bool_)

    return with_flag


def _signed_add(a: Array, b: Array) -> tuple[Array, Array]:
    total = a + b
    return total, ((total ^ a) & (total ^ b)) < 0


def _save_exec(logic: Compute, source: Array, old: Array) -> tuple[Array, Array, Array]:
    new = logic(source, old)
    return old, new, new.astype(np.bool_)


def _write_exec(logic: Compute, source: Array, old: Array) -> tuple[Array, Array, Array]:
    new = logic(source, old)
    return new, new, new.astype(np.bool_)


def _shift_and_add(count: int, a: Array, b: Array) -> tuple[Array, Array]:
    total = (bits.wide(a) << count) + b
    return total, (total >> 32) != 0


def _bit(value: Array, place: Array) -> Array:
    return bits.shift_left(np.ones_like(value), place)


def _nand(a: Array, b: Array) -> Array:
    return ~(a & b)


def _nor(a: Array, b: Array) -> Array:
    return ~(a | b)


def _xnor(a: Array, b: Array) -> Array:
    return ~(a ^ b)


def _and_not(a: Array, b: Array) -> Array:
    return a & ~b


def _or_not(a: Array, b: Array) -> Array:
    return a | ~b


_FLAGGED = "T scc <- T T"
_EXEC_32, _EXEC_64 = "T T@exec_lo scc <- T T@exec_lo", "T T@exec scc <- T T@exec"

# Moves and logic.
define({ALL: "s_mov_b32 s_mov_b64"}, "T <- T", bits.same)
define({ALL: "s_movk_i32"}, "T <- k16", bits.same)
define({ALL: "s_cmov_b32 s_cmov_b64"}, "T <- T T@dst scc", lambda a, old, scc: np.where(scc, a, old))
define({ALL: "s_cmovk_i32"}, "T <- k16 T@dst scc", lambda k, old, scc: np.where(scc, k, old))
define({ALL: "s_cselect_b32 s_cselect_b64"}, "T <- T T scc", lambda a, b, scc: np.where(scc, a, b))
define({ALL: "s_not_b32 s_not_b64"}, "T scc <- T", _flagged(operator.invert))
define({ALL: "s_and_b32 s_and_b64"}, _FLAGGED, _flagged(operator.and_))
define({ALL: "s_or_b32 s_or_b64"}, _FLAGGED, _flagged(operator.or_))
define({ALL: "s_xor_b32 s_xor_b64"}, _FLAGGED, _flagged(operator.xor))
define({ALL: "s_nand_b32 s_nand_b64"}, _FLAGGED, _flagged(_nand))
define({ALL: "s_nor_b32 s_nor_b64"}, _FLAGGED, _flagged(_nor))
define({ALL: "s_xnor_b32 s_xnor_b64"}, _FLAGGED, _flagged(_xnor))
define(
    {ALL: "s_andn2_b32 s_andn2_b64", GFX11_UP: "s_and_not1_b32 s_and_not1_b64"}, _FLAGGED, _flagged(_and_not)
)
define({ALL: "s_orn2_b32 s_orn2_b64", GFX11_UP: "s_or_not1_b32 s_or_not1_b64"}, _FLAGGED, _flagged(_or_not))

# Logic on EXEC.
define({GFX10_UP: "s_and_saveexec_b32"}, _EXEC_32, partial(_save_exec, operator.and_))
define({ALL: "s_and_saveexec_b64"}, _EXEC_64, partial(_save_exec, operator.and_))
define({GFX10_UP: "s_or_saveexec_b32"}, _EXEC_32, partial(_save_exec, operator.or_))
define({ALL: "s_or_saveexec_b64"}, _EXEC_64, partial(_save_exec, operator.or_))
define({GFX10_UP: "s_xor_saveexec_b32"}, _EXEC_32, partial(_save_exec, operator.xor))
define({ALL: "s_xor_saveexec_b64"}, _EXEC_64, partial(_save_exec, operator.xor))
define({GFX10_UP: "s_nand_saveexec_b32"}, _EXEC_32, partial(_save_exec, _nand))
define({ALL: "s_nand_saveexec_b64"}, _EXEC_64, partial(_save_exec, _nand))
define({GFX10_UP: "s_nor_saveexec_b32"}, _EXEC_32, partial(_save_exec, _nor))
define({ALL: "s_nor_saveexec_b64"}, _EXEC_64, partial(_save_exec, _nor))
define({GFX10_UP: "s_xnor_saveexec_b32"}, _EXEC_32, partial(_save_exec, _xnor))
define({ALL: "s_xnor_saveexec_b64"}, _EXEC_64, partial(_save_exec, _xnor))
define(
    {GFX10_UP: "s_andn2_saveexec_b32", GFX11_UP: "s_and_not1_saveexec_b32"},
    _EXEC_32,
    partial(_save_exec, _and_not),
)
define(
    {ALL: "s_andn2_saveexec_b64", GFX11_UP: "s_and_not1_saveexec_b64"},
    _EXEC_64,
    partial(_save_exec, _and_not),
)
define(
    {GFX10_UP: "s_orn2_saveexec_b32", GFX11_UP: "s_or_not1_saveexec_b32"},
    _EXEC_32,
    partial(_save_exec, _or_not),
)
define(
    {ALL: "s_orn2_saveexec_b64", GFX11_UP: "s_or_not1_saveexec_b64"}, _EXEC_64, partial(_save_exec, _or_not)
)
define(
    {GFX10_UP: "s_andn2_wrexec_b32", GFX11_UP: "s_and_not1_wrexec_b32"},
    _EXEC_32,
    partial(_write_exec, _and_not),
)
define(
    {GFX9_UP: "s_andn2_wrexec_b64", GFX11_UP: "s_and_not1_wrexec_b64"},
    _EXEC_64,
    partial(_write_exec, _and_not),
)
define(
    {GFX10_UP: "s_andn1_wrexec_b32", GFX11_UP: "s_and_not0_wrexec_b32"},
    _EXEC_32,
    partial(_write_exec, lambda a, b: ~a & b),
)
define(
    {GFX9_UP: "s_andn1_wrexec_b64", GFX11_UP: "s_and_not0_wrexec_b64"},
    _EXEC_64,
    partial(_write_exec, lambda a, b: ~a & b),
)

# Shifts and bit fields.
define({ALL: "s_lshl_b32 s_lshl_b64"}, "T scc <- T u32", _flagged(bits.shift_left))
define({ALL: "s_lshr_b32 s_lshr_b64 s_ashr_i32 s_ashr_i64"}, "T scc <- T u32", _flagged(bits.shift_right))
define(
    {ALL: "s_bfe_u32 s_bfe_u64 s_bfe_i32 s_bfe_i64"},
    "T scc <- T u32",
    _flagged(lambda a, b: bits.extract_field(a, b, (b >> 16) & 127)),
)
define({ALL: "s_bfm_b32"}, "T <- u32 u32", lambda size, place: bits.shift_left(_bit(size, size) - 1, place))
define(
    {ALL: "s_bfm_b64"},
    "T <- u32 u32",
    lambda size, place: bits.shift_left(_bit(bits.wide(size), size) - 1, place),
)
define({ALL: "s_brev_b32 s_brev_b64"}, "T <- T", bits.reverse)
define({ALL: "s_bitset0_b32 s_bitset0_b64"}, "T <- u32 T@dst", lambda place, old: old & ~_bit(old, place))
define({ALL: "s_bitset1_b32 s_bitset1_b64"}, "T <- u32 T@dst", lambda place, old: old | _bit(old, place))
define({ALL: "s_sext_i32_i8"}, "i32 <- u32", lambda a: a.astype(np.int8))
define({ALL: "s_sext_i32_i16"}, "i32 <- u32", lambda a: a.astype(np.int16))
define({GFX9_UP: "s_pack_ll_b32_b16"}, "u32 <- u32 u32", bits.join_halves)
define({GFX9_UP: "s_pack_lh_b32_b16"}, "u32 <- u32 u32", lambda a, b: bits.join_halves(a, b >> 16))
define({GFX11_UP: "s_pack_hl_b32_b16"}, "u32 <- u32 u32", lambda a, b: bits.join_halves(a >> 16, b))
define({GFX9_UP: "s_pack_hh_b32_b16"}, "u32 <- u32 u32", lambda a, b: bits.join_halves(a >> 16, b >> 16))

# Counting bits.
define({ALL: "s_bcnt0_i32_b32 s_bcnt0_i32_b64"}, "u32 scc <- T", _flagged(lambda a: np.bitwise_count(~a)))
define({ALL: "s_bcnt1_i32_b32 s_bcnt1_i32_b64"}, "u32 scc <- T", _flagged(np.bitwise_count))
define(
    {ALL: "s_ff1_i32_b32 s_ff1_i32_b64", GFX11_UP: "s_ctz_i32_b32 s_ctz_i32_b64"}, "i32 <- T", bits.lowest_one
)
define(
    {ALL: "s_flbit_i32_b32 s_flbit_i32_b64", GFX11_UP: "s_clz_i32_u32 s_clz_i32_u64"},
    "i32 <- T",
    bits.leading_zeros,
)
define(
    {ALL: "s_flbit_i32 s_flbit_i32_i64", GFX11_UP: "s_cls_i32 s_cls_i32_i64"}, "i32 <- T", bits.leading_signs
)

# Arithmetic.
define({ALL: "s_add_u32", GFX12_UP: "s_add_co_u32"}, _FLAGGED, lambda a, b: (total := a + b, total < a))
define({ALL: "s_sub_u32", GFX12_UP: "s_sub_co_u32"}, _FLAGGED, lambda a, b: (a - b, a < b))
define({ALL: "s_addc_u32", GFX12_UP: "s_add_co_ci_u32"}, "T scc <- T T scc", bits.add_with_carry)
define({ALL: "s_subb_u32", GFX12_UP: "s_sub_co_ci_u32"}, "T scc <- T T scc", bits.subtract_with_borrow)
define({ALL: "s_add_i32", GFX12_UP: "s_add_co_i32"}, _FLAGGED, _signed_add)
define(
    {ALL: "s_sub_i32", GFX12_UP: "s_sub_co_i32"},
    _FLAGGED,
    lambda a, b: (a - b, ((a ^ b) & (a ^ (a - b))) < 0),
)
define({ALL: "s_addk_i32", GFX12_UP: "s_addk_co_i32"}, "T scc <- k16 T@dst", _signed_add)
define({GFX12_UP: "s_add_nc_u64"}, "T <- T T", operator.add)
define({GFX12_UP: "s_sub_nc_u64"}, "T <- T T", operator.sub)
define({GFX9_UP: "s_lshl1_add_u32"}, _FLAGGED, partial(_shift_and_add, 1))
define({GFX9_UP: "s_lshl2_add_u32"}, _FLAGGED, partial(_shift_and_add, 2))
define({GFX9_UP: "s_lshl3_add_u32"}, _FLAGGED, partial(_shift_and_add, 3))
define({GFX9_UP: "s_lshl4_add_u32"}, _FLAGGED, partial(_shift_and_add, 4))
define({ALL: "s_mul_i32"}, "u32 <- u32 u32", operator.mul)
define({GFX12_UP: "s_mul_u64"}, "T <- T T", operator.mul)
define({ALL: "s_mulk_i32"}, "T <- k16 T@dst", operator.mul)
define({GFX9_UP: "s_mul_hi_i32 s_mul_hi_u32"}, "T <- T T", bits.multiply_high)
define({ALL: "s_abs_i32"}, "T scc <- T", _flagged(np.abs))
define({ALL: "s_absdiff_i32"}, _FLAGGED, _flagged(lambda a, b: np.abs(a - b)))
define({ALL: "s_min_i32 s_min_u32"}, _FLAGGED, lambda a, b: (np.minimum(a, b), a < b))
define({ALL: "s_max_i32 s_max_u32"}, _FLAGGED, lambda a, b: (np.maximum(a, b), a >= b))

# Compares.
define({ALL: "s_bitcmp0_b32 s_bitcmp0_b64"}, "scc <- T u32", lambda a, place: (a & _bit(a, place)) == 0)
define({ALL: "s_bitcmp1_b32 s_bitcmp1_b64"}, "scc <- T u32", lambda a, place: (a & _bit(a, place)) != 0)
define({ALL: "s_cmp_eq_i32 s_cmp_eq_u32 s_cmp_eq_u64"}, "scc <- T T", operator.eq)
define({ALL - GFX12_UP: "s_cmpk_eq_i32"}, "scc <- T k16", operator.eq)
define({ALL - GFX12_UP: "s_cmpk_eq_u32"}, "scc <- T ku16", operator.eq)
define({ALL: "s_cmp_lg_i32 s_cmp_lg_u32 s_cmp_lg_u64"}, "scc <- T T", operator.ne)
define({ALL - GFX12_UP: "s_cmpk_lg_i32"}, "scc <- T k16", operator.ne)
define({ALL - GFX12_UP: "s_cmpk_lg_u32"}, "scc <- T ku16", operator.ne)
define({ALL: "s_cmp_lt_i32 s_cmp_lt_u32"}, "scc <- T T", operator.lt)
define({ALL - GFX12_UP: "s_cmpk_lt_i32"}, "scc <- T k16", operator.lt)
define({ALL - GFX12_UP: "s_cmpk_lt_u32"}, "scc <- T ku16", operator.lt)
define({ALL: "s_cmp_le_i32 s_cmp_le_u32"}, "scc <- T T", operator.le)
define({ALL - GFX12_UP: "s_cmpk_le_i32"}, "scc <- T k16", operator.le)
define({ALL - GFX12_UP: "s_cmpk_le_u32"}, "scc <- T ku16", operator.le)
define({ALL: "s_cmp_gt_i32 s_cmp_gt_u32"}, "scc <- T T", operator.gt)
define({ALL - GFX12_UP: "s_cmpk_gt_i32"}, "scc <- T k16", operator.gt)
define({ALL - GFX12_UP: "s_cmpk_gt_u32"}, "scc <- T ku16", operator.gt)
define({ALL: "s_cmp_ge_i32 s_cmp_ge_u32"}, "scc <- T T", operator.ge)
define({ALL - GFX12_UP: "s_cmpk_ge_i32"}, "scc <- T k16", operator.ge)
define({ALL - GFX12_UP: "s_cmpk_ge_u32"}, "scc <- T ku16", operator.ge)
