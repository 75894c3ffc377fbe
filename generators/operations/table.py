"""Every operation that expressions are made of, by its family in a profile's `[families]`."""

from generators.operations.rows import (
    ANY,
    BITS,
    BOOL,
    FLOAT,
    INT,
    INT_TO_64,
    SCALAR,
    SCALAR_BITS,
    SCALAR_FLOAT,
    SHORT_FLOAT,
    VECTOR,
    Operation,
    Range,
    casts,
    instructions,
    intrinsics,
    rows,
)
from generators.probes import probe
from kernel.targets import Feature

PROBES = {
    "three_way_compare": probe("i32 @llvm.scmp.i32.i32(i32, i32)"),
    "ldexp": probe("float @llvm.ldexp.f32.i32(float, i32)"),
    "minimum": probe("double @llvm.minimum.f64(double, double)", "half @llvm.minimum.f16(half, half)"),
    "minimumnum": probe("float @llvm.minimumnum.f32(float, float)"),
    "is_fpclass": probe("i1 @llvm.is.fpclass.f32(float, i32 3)"),
    "newer_flags": probe("%either = or disjoint i32 1, 2", "%short = trunc nuw i32 %either to i8"),
    "half_median": probe("half @llvm.amdgcn.fmed3.f16(half, half, half)", needs=Feature.GFX9_INSTS),
    "legacy_fma": probe("float @llvm.amdgcn.fma.legacy(float, float, float)", needs=Feature.GFX10_INSTS),
    "unfused_mad": probe(
        "float @llvm.amdgcn.fmad.ftz.f32(float, float, float)", without=Feature.DL_INSTS | Feature.GFX10_INSTS
    ),
    "cube_maps": probe("float @llvm.amdgcn.cubeid(float, float, float)", without=Feature.GFX940_INSTS),
    "unsigned_dots": probe("i32 @llvm.amdgcn.udot8(i32, i32, i32, i1 false)", needs=Feature.DL_INSTS),
    "signed_dots": probe("i32 @llvm.amdgcn.sdot8(i32, i32, i32, i1 false)", needs=Feature.DL_INSTS),
    # An older LLVM approximates `sqrt` and crashes on `roundeven`, which no probe shows. `exp10` is newer.
    "sqrt_and_roundeven": probe("float @llvm.exp10.f32(float)"),
    "pair_dots": probe(
        "i32 @llvm.amdgcn.sdot2(<2 x i16>, <2 x i16>, i32, i1 false)",
        needs=Feature.DL_INSTS,
        without=Feature.GFX11_INSTS,
    ),
    "mixed_dots": probe(
        "i32 @llvm.amdgcn.sudot4(i1 true, i32, i1 false, i32, i32, i1 false)", needs=Feature.GFX11_INSTS
    ),
}

_MOVED, _ROUNDED, _SUMMED = Range.MOVED, Range.ROUNDED, Range.SUMMED
_BY_OPERAND = "NAME.{0.type.suffix}"
_BY_BOTH = "NAME.{T.suffix}.{0.type.suffix}"
_OWN = "amdgcn.NAME"
_OWN_BY_TYPE = "amdgcn.NAME.{T.suffix}"
_OWN_FLOATS = "f16|f32|f64"
_WITH_OVERFLOW = ("uadd", "usub", "sadd", "ssub", "umul", "smul")
_OVERFLOW = "NAME.with.overflow.{0.type.suffix}"
_FLOAT_PREDICATES = "oeq one olt ole ogt oge ord uno ueq une ult__f ule__f ugt__f uge__f"
_QUOTIENT = "fdiv {flags}{0}, {1.name}, !fpmath "
_EXTRACT, _INSERT = "extractelement {0}, {1}", "insertelement {0}, {1}, {2}"

FAMILIES: dict[str, list[Operation]] = {
    "sums": [
        *instructions("add sub", BITS),
        *instructions("add_nuw", INT, "T:small T:small"),
        *instructions("add_nsw sub_nsw", INT, "T:short T:short"),
        *instructions("sub_nuw", INT, "T:large T:small"),
    ],
    "bitwise": [
        *instructions("and or xor", BITS),
        *instructions("or_disjoint", INT, "T T:disjoint", probe="newer_flags"),
    ],
    "shifts": [
        *instructions("shl lshr ashr", INT, "T T:amount"),
        *intrinsics("fshl fshr", INT, "T T T:turn"),
    ],
    "products": instructions("mul", BITS),
    "quotients": [
        *instructions("udiv urem", INT, "T T:divisor"),
        *instructions("sdiv srem", INT, "T T:signed_divisor"),
    ],
    "extremes": [
        *intrinsics("smin smax umin umax", INT, "T T"),
        *intrinsics("abs", INT, "T i1:false"),
    ],
    "saturation": intrinsics("uadd_sat usub_sat sadd_sat ssub_sat", INT, "T T"),
    "carries": [
        *intrinsics(" ".join(_WITH_OVERFLOW), INT, "T T", _OVERFLOW, member=0, pair="{T}, {B}"),
        *intrinsics(
            " ".join(f"{name}__wraps" for name in _WITH_OVERFLOW),
            BOOL,
            "I I",
            _OVERFLOW,
            member=1,
            pair="{0.type}, {B}",
        ),
    ],
    "bit_counts": [
        *intrinsics("ctpop bitreverse", INT, "T"),
        *intrinsics("bswap", r"(v\d+)?i(16|32|48|64|96|128)", "T"),
        *intrinsics("ctlz cttz", INT, "T i1:false"),
        *intrinsics("ctlz__nonzero cttz__nonzero", INT, "T:divisor i1:true"),
    ],
    "comparisons": [
        *rows("eq ne ult ule ugt uge slt sle sgt sge", BOOL, "I I", "icmp NAME {0}, {1.name}"),
        *intrinsics("scmp ucmp", INT, "I I", _BY_BOTH, probe="three_way_compare"),
    ],
    "selects": [
        *rows("select", ANY, "B T T", "select {flags}{0}, {1}, {2}", range=_MOVED),
        *rows("select__whole", VECTOR, "i1 T T", "select {flags}{0}, {1}, {2}", range=_MOVED),
        *rows("freeze", BITS, "T", "freeze {0}"),
    ],
    "resizes": [
        *casts("zext sext", INT, "N"),
        *casts("trunc", BITS, "W"),
        *casts("zext_nneg", INT, "N:small", probe="newer_flags"),
        *casts("zext__bool sext__bool", INT, "B"),
    ],
    "bitcasts": casts("bitcast", ANY, "S:bits", range=_MOVED),
    "elements": [
        *rows("extract", SCALAR, "V i32:lane", _EXTRACT, range=_MOVED),
        *rows("insert", VECTOR, "T E i32:lane", _INSERT, range=_MOVED),
        *rows("shuffle", VECTOR, "V V M", "shufflevector {0}, {1}, {2}", range=_MOVED),
    ],
    "reductions": [
        *intrinsics(
            "add__all mul__all and__all or__all xor__all smin__all smax__all umin__all umax__all",
            SCALAR_BITS,
            "V",
            "vector.reduce." + _BY_OPERAND,
        ),
        *intrinsics("fadd__all fmul__all", SCALAR_FLOAT, "T V", "vector.reduce.NAME.{1.type.suffix}"),
        *intrinsics("fmin fmax", SCALAR_FLOAT, "V:number", "vector.reduce." + _BY_OPERAND, is_inexact=True),
        *intrinsics("fminimum fmaximum", SCALAR_FLOAT, "V", "vector.reduce." + _BY_OPERAND, probe="minimum"),
    ],
    "chip_integers": [
        *intrinsics("ubfe sbfe", "i32", "T i32:amount i32:amount", _OWN_BY_TYPE),
        *intrinsics("sffbh", "i32", "T", _OWN_BY_TYPE),
        *intrinsics("mul_i24 mul_u24 mulhi_i24 mulhi_u24", "i32", "T T", _OWN),
        *intrinsics("alignbyte lerp sad_u8 sad_hi_u8 sad_u16 msad_u8", "i32", "T T T", _OWN),
        *intrinsics("perm", "i32", "T T T:selectors", _OWN),
        *intrinsics("cvt_pk_i16 cvt_pk_u16", "v2i16", "i32 i32", _OWN),
        *intrinsics("udot4 udot8", "i32", "T T T i1:constant", _OWN, probe="unsigned_dots"),
        *intrinsics("sdot4 sdot8", "i32", "T T T i1:constant", _OWN, probe="signed_dots"),
        *intrinsics("udot2 sdot2", "i32", "v2i16 v2i16 T i1:constant", _OWN, probe="pair_dots"),
        *intrinsics(
            "sudot4 sudot8", "i32", "i1:constant T i1:constant T T i1:constant", _OWN, probe="mixed_dots"
        ),
    ],
    "float_sums": [
        *instructions("fadd fsub fmul", FLOAT, range=_SUMMED),
        *intrinsics("fma", FLOAT, "T T T", range=_SUMMED),
        *intrinsics("fmuladd", FLOAT, "T T T", range=_SUMMED, is_inexact=True),
    ],
    "float_signs": [
        *rows("fneg", FLOAT, "T", "fneg {flags}{0}", range=_MOVED),
        *intrinsics("fabs", FLOAT, "T", range=_MOVED),
        *intrinsics("copysign", FLOAT, "T T:bits", range=_MOVED),
    ],
    "float_extremes": [
        # The smaller of 0 and -0 may be either.
        *intrinsics("minnum maxnum", FLOAT, "T:quiet T:quiet", range=_ROUNDED, is_inexact=True),
        *intrinsics("minnum__limit maxnum__limit", FLOAT, "T:quiet T:limit", range=_ROUNDED),
        *intrinsics("minimum maximum", FLOAT, "T T", range=_ROUNDED, probe="minimum"),
        *intrinsics("minimumnum maximumnum", FLOAT, "T T", range=_ROUNDED, probe="minimumnum"),
    ],
    "float_comparisons": [
        *rows(_FLOAT_PREDICATES, BOOL, "F F", "fcmp {flags}NAME {0}, {1.name}"),
        *intrinsics("is_fpclass", BOOL, "F i32:classes", _BY_OPERAND, probe="is_fpclass"),
    ],
    "float_rounding": [
        *intrinsics("floor ceil trunc__f rint nearbyint round", FLOAT, "T", range=_ROUNDED),
        *intrinsics("roundeven", FLOAT, "T", range=_ROUNDED, probe="sqrt_and_roundeven"),
        *intrinsics("canonicalize", FLOAT, "T", range=_ROUNDED),
    ],
    "float_conversions": [
        *casts("fpext", FLOAT, "N", range=_ROUNDED),
        *casts("fptrunc", FLOAT, "W", range=_ROUNDED),
        *casts("sitofp uitofp", FLOAT, "J", range=_ROUNDED),
        *casts("sitofp__bool uitofp__bool", FLOAT, "B", range=_ROUNDED),
        *casts("fptosi", INT_TO_64, "F:fits_signed"),
        *casts("fptoui", INT_TO_64, "F:fits_unsigned"),
        *intrinsics("fptosi_sat fptoui_sat", INT_TO_64, "F", _BY_BOTH),
    ],
    "float_exponents": [
        *intrinsics("ldexp", FLOAT, "T K:exponent", "NAME.{T.suffix}.{1.type.suffix}", probe="ldexp"),
        *intrinsics(
            "frexp", FLOAT, "T", "NAME.{T.suffix}.{K.suffix}", member=0, pair="{T}, {K}", probe="ldexp"
        ),
        *intrinsics(
            "frexp__exponent",
            r"(v\d+)?i32",
            "F:finite",
            "NAME.{0.type.suffix}.{T.suffix}",
            member=1,
            pair="{0.type}, {T}",
            probe="ldexp",
        ),
    ],
    "float_functions": [
        *instructions("fdiv", r"(v\d+)?f(32|64)"),
        *instructions("fdiv__short", r"(v\d+)?b?f16", is_inexact=True),
        *rows("fdiv__loose", r"(v\d+)?f32", "T T", _QUOTIENT + "!{{float 2.5}}", is_inexact=True),
        *rows("fdiv__close", r"(v\d+)?f32", "T T", _QUOTIENT + "!{{float 1.0}}", is_inexact=True),
        *instructions("frem", r"(v\d+)?f\d+", is_inexact=True),
        *intrinsics("sqrt", FLOAT, "T", probe="sqrt_and_roundeven"),
        *intrinsics("exp2 exp log2 log log10 sin cos", SHORT_FLOAT, "T", is_inexact=True),
        *rows("sqrt__loose", "f32", "T", "@sqrt.f32", is_inexact=True, metadata=", !fpmath !{float 2.5}"),
        *intrinsics("exp10", SHORT_FLOAT, "T", is_inexact=True, probe="exp10"),
        *intrinsics("pow", SHORT_FLOAT, "T T", is_inexact=True),
    ],
    "chip_floats": [
        *intrinsics("fmed3", "f32", "T:number T:number T:number", _OWN_BY_TYPE, is_inexact=True),
        *intrinsics(
            "fmed3__half",
            "f16",
            "T:number T:number T:number",
            _OWN_BY_TYPE,
            is_inexact=True,
            probe="half_median",
        ),
        *intrinsics("fract", _OWN_FLOATS, "T:finite", _OWN_BY_TYPE),
        *intrinsics("frexp_mant", _OWN_FLOATS, "T", _OWN_BY_TYPE),
        *intrinsics("rcp rsq sqrt__own", _OWN_FLOATS, "T", _OWN_BY_TYPE, is_inexact=True),
        *intrinsics("class", "i1", "f32:bits i32", "amdgcn." + _BY_OPERAND),
        *intrinsics("class__half", "i1", "f16:bits i32", "amdgcn." + _BY_OPERAND),
        *intrinsics("class__double", "i1", "f64:bits i32", "amdgcn." + _BY_OPERAND),
        *intrinsics("fmul_legacy", "f32", "T T", _OWN),
        *intrinsics("fma_legacy", "f32", "T T T", _OWN, is_inexact=True, probe="legacy_fma"),
        *intrinsics(
            "cubeid cubesc cubetc cubema", "f32", "T:number T:number T:number", _OWN, probe="cube_maps"
        ),
        *intrinsics("exp2__own log__own", "f16|f32", "T", _OWN_BY_TYPE, is_inexact=True, probe="amdgcn_exp2"),
        *intrinsics("sin__own cos__own", "f16|f32", "T", _OWN_BY_TYPE, is_inexact=True),
        *intrinsics("div_fixup", _OWN_FLOATS, "T:number T T", _OWN_BY_TYPE, is_inexact=True),
        *intrinsics("fdiv_fast", "f32", "T T", _OWN, is_inexact=True),
        *intrinsics("div_fmas", "f32|f64", "T T T i1:false", _OWN_BY_TYPE, is_inexact=True),
        *intrinsics("rsq_clamp", "f32|f64", "T", _OWN_BY_TYPE, is_inexact=True),
        *intrinsics("frexp_exp", "i32", "f64", "amdgcn." + _BY_BOTH),
        *intrinsics("frexp_exp__float", "i32", "f32", "amdgcn." + _BY_BOTH),
        *intrinsics("fmad_ftz", "f32", "T T T", _OWN_BY_TYPE, is_inexact=True, probe="unfused_mad"),
        *intrinsics("cvt_pkrtz", "v2f16", "f32 f32", _OWN),
    ],
}

OPERATIONS = {operation.name: operation for family in FAMILIES.values() for operation in family}
