"""Accesses to global memory through buffer descriptors: the intrinsics, and fat pointers."""

from typing import NamedTuple

from msgspec.structs import replace

from generators.builder import resources
from generators.builder.addressing import fitted, load, moved, store
from generators.builder.body import Body
from generators.builder.memory import SafePlace, SharingRegion
from generators.builder.operands import condition, operand_or_constant
from generators.builder.places import either, open_regions
from generators.builder.resources import (
    RESOURCE,
    Window,
    as_resource,
    as_words,
    endless,
    pick_records,
    pick_window,
)
from generators.builder.values import I8, I16, I32, I64, Type, Typed, Value, lowest_bit, type_named
from generators.probes import probe
from generators.shapes.accesses import loads, record_at
from generators.shapes.control import fork, inner, phi, two_way
from generators.shapes.pointers import use, walk_from
from kernel.ir.buffers import BY_INDEX, BY_INDEX_AND_STRIDE, BY_OFFSET
from kernel.ir.types import BUFFER_FAT, GLOBAL
from kernel.targets import Feature

_TYPES = tuple(map(type_named, ("i32", "v4i32", "v2i32", "i16", "i8", "v3i32", "v2i16", "v4i16")))
_SCALAR_TYPES = tuple(map(type_named, ("i32", "v2i32", "v4i32", "v3i32", "v8i32", "v16i32")))
_ATOMICS = ("add", "sub", "and", "or", "xor", "swap", "smin", "smax", "umin", "umax", "inc", "dec", "cmpswap")
_MASKED = -(1 << 31)
"""The offset that Triton gives a lane which is to access nothing."""
_FAT = f"ptr addrspace({BUFFER_FAT})"

PROBES = resources.PROBES | {
    "buffer_words": probe("i32 @llvm.amdgcn.raw.buffer.load.i32(<4 x i32>, i32, i32, i32 0)"),
    "buffer_pointers": probe(f"i32 @llvm.amdgcn.raw.ptr.buffer.load.i32({RESOURCE}, i32, i32, i32 0)"),
    "scalar_buffer": probe("i32 @llvm.amdgcn.s.buffer.load.i32(<4 x i32>, i32, i32 0)"),
    "narrow_scalar_buffer": probe(
        "i8 @llvm.amdgcn.s.buffer.load.i8(<4 x i32>, i32, i32 0)", needs=Feature.GFX12_INSTS
    ),
    # An older LLVM crashes on a struct behind a fat pointer, which no probe counts. These two are newer.
    "fat_structs": probe("float @llvm.minimumnum.f32(float, float)", "%same = icmp samesign ult i32 1, 2"),
    "fat_pointer": probe(
        "%bits = load volatile i128, ptr addrspace(1) %memory",
        f"%resource = inttoptr i128 %bits to {RESOURCE}",
        f"%fat = addrspacecast {RESOURCE} %resource to {_FAT}",
        f"store volatile i32 1, {_FAT} %fat",
    ),
}


class _Buffer(NamedTuple):
    """A descriptor over a window, and the form of the intrinsics that take it."""

    window: Window
    descriptor: Typed
    form: str
    stride: int
    cut: bool
    """Its range may end within the window. Accesses must then be aligned, or the chips differ."""


def _constant(number: int) -> Value:
    return Value(str(number), I32, True)


def _region(body: Body, write: bool) -> SharingRegion:
    regions = [region for region in open_regions(body, write) if region.whole.space == GLOBAL]
    return body.pick.one_of(regions or [body.input])


def _cuts(body: Body, window: Window) -> bool:
    return body.maybe("cut_range") and window.place.alignment_at(0) >= 4 and window.place.room >= 4


def _pick_buffer(body: Body, window: Window, cut: bool) -> _Buffer | None:
    forms = [form for form in ("buffer_pointers", "buffer_words") if body.pick.has(form)]
    if not forms:
        return None
    stride, check = 0, BY_OFFSET
    if body.maybe("struct_buffer") and window.place.alignment_at(0) >= 4:
        stride = body.pick.one_of((16, 4, 32, 12, 40, 256))
        check = body.pick.one_of((BY_INDEX, BY_INDEX_AND_STRIDE)) if cut else BY_INDEX
        # What the range of a struct buffer counts on gfx8 is not settled.
        cut = cut and body.unit.target.has(Feature.GFX9_INSTS)
    records = pick_records(body, window.reach // (stride or 1), 1 if stride else 4) if cut else endless()
    form = "amdgcn.struct" if stride else "amdgcn.raw"
    if body.pick.one_of(forms) == "buffer_words":
        return _Buffer(window, as_words(body, window.base, records, stride, check), form, stride, cut)
    return _Buffer(window, as_resource(body, window.base, records, stride, check), f"{form}.ptr", stride, cut)


def _offset(body: Body, place: SafePlace, type: Type, position: int) -> int | None:
    """A place for the type near the position, aligned as far as a dword; None if there is none."""
    align = lowest_bit(type.size, 4)
    offset = fitted(place, position, type.size, align) if type.size <= place.room else None
    return offset if offset is not None and place.alignment_at(offset) >= align else None


def _address(body: Body, buffer: _Buffer, offset: int, may_mask: bool) -> list[Typed]:
    """The operands from the descriptor to the scalar offset."""
    moves = not buffer.cut or body.unit.target.has(Feature.GFX11_INSTS)
    scalar_part = body.pick.below(offset // 4 + 1) * 4 if moves and body.maybe("scalar_offset") else 0
    lanes = body.binary(
        body.pick.one_of(("add", "add nuw nsw")), buffer.window.distance, offset - scalar_part
    )
    parts = [lanes]
    if buffer.stride:
        parts = [body.binary(operator, lanes, buffer.stride) for operator in ("udiv", "urem")]
    elif may_mask and body.maybe("masked_lanes"):
        parts = [Value(body.emit(f"select i1 {condition(body, False)}, {lanes}, i32 {_MASKED}"), I32)]
    return [buffer.descriptor, *parts, _constant(scalar_part)]


def _widest(body: Body, buffer: _Buffer) -> int:
    """An access may run over the end of its record, except on gfx8."""
    return 4 if buffer.stride and not body.unit.target.has(Feature.GFX9_INSTS) else 16


def buffer_access(body: Body) -> None:
    """A run of loads and stores through one descriptor, mostly side by side so that they can merge."""
    window = pick_window(body, _region(body, body.maybe("store")))
    buffer = _pick_buffer(body, window, _cuts(body, window))
    if buffer is None:
        return loads(body)
    types = [type for type in _TYPES if type.size <= _widest(body, buffer)]
    usual, policy = body.pick.one_of(types), _constant(body.pick.one_of((0, 0, 0, 1, 2)))
    position = body.pick.one_of((0, 4, 16, 4088, 8184))
    for _ in range(body.pick.between(1, 4)):
        type = body.pick.one_of(types) if body.maybe("mixed_widths") else usual
        offset = _offset(body, window.place, type, position)
        position += type.size * body.pick.one_of((1, 1, 1, 0, 2))
        if offset is None:
            continue
        operands = [*_address(body, buffer, offset, may_mask=True), policy]
        if window.place.writable and body.pick.below(2):
            value = operand_or_constant(body, type, consume=False)
            body.intrinsic("void", f"{buffer.form}.buffer.store.{type.suffix}", value, *operands)
        else:
            body.owe(Value(body.intrinsic(type, f"{buffer.form}.buffer.load.{type.suffix}", *operands), type))
    return None


def buffer_atomic(body: Body) -> None:
    """An atomic on bytes of this work-item's own. What one that is out of range returns is not defined."""
    window = pick_window(body, _region(body, True))
    type = I64 if body.maybe("wide_atomic") else I32
    place, cut = window.place, type is I32 and _cuts(body, window)
    offset = fitted(place, body.pick.below(8) * type.size, type.size, type.size) if place.room >= 8 else None
    if not place.writable or offset is None or place.alignment_at(offset) < type.size:
        return buffer_access(body)
    buffer = _pick_buffer(body, window, cut)
    if buffer is None or type.size > _widest(body, buffer):
        return loads(body)
    operation = body.pick.one_of(_ATOMICS if type is I32 else _ATOMICS[:-1])
    values = [operand_or_constant(body, type, consume=False)]
    if operation == "cmpswap":
        values.append(body.binary("and", load(body, place, offset, type), -2))
    operands = [*values, *_address(body, buffer, offset, may_mask=cut), _constant(0)]
    old = body.intrinsic(type, f"{buffer.form}.buffer.atomic.{operation}.{type.suffix}", *operands)
    if not cut:
        body.owe(Value(old, type))
    return None


def scalar_buffer(body: Body) -> None:
    """Loads that take the input for constant. LLVM moves constants into the scalar offset if it must."""
    window = pick_window(body, body.input, uniform=True)
    cut = _cuts(body, window) and body.unit.target.has(Feature.GFX11_INSTS)
    words = as_words(
        body, window.base, pick_records(body, window.reach, 4, uniform=True) if cut else endless()
    )
    type, position = body.pick.one_of(_SCALAR_TYPES), body.pick.one_of((0, 4, 16, 4088, 8184))
    if body.pick.has("narrow_scalar_buffer") and body.pick.below(2):
        type = body.pick.one_of((I8, I16))
    for step in range(body.pick.between(1, 3)):
        offset = _offset(body, window.place, type, position + step * type.size)
        if offset is not None and window.place.alignment_at(0) >= 4:
            operands = (words, body.binary("add nuw nsw", window.distance, offset), _constant(0))
            value = Value(body.intrinsic(type, f"amdgcn.s.buffer.load.{type.suffix}", *operands), type)
            body.owe(body.resize(value, I32, body.pick.one_of(("zext", "sext"))) if type.size < 4 else value)


def _fat_place(body: Body, window: Window, records: Value) -> SafePlace:
    start = body.emit(f"addrspacecast {as_resource(body, window.base, records)} to {_FAT}")
    pointer = body.emit(f"getelementptr i8, {_FAT} {start}, {window.distance}")
    return replace(window.place, pointer=pointer, space=BUFFER_FAT, below=0, uniform=False)


def _chosen(body: Body, first: SafePlace, second: SafePlace) -> SafePlace:
    """One of two fat pointers, by a select, a phi or a vector."""
    uniform = body.maybe("uniform_branch")
    test = condition(body, uniform)
    match body.pick.below(3):
        case 0:
            name = body.emit(f"select i1 {test}, {first}, {second}")
        case 1:
            _, blocks = fork(body, two_way(test), inner(body, uniform), (lambda: loads(body), None))
            name = phi(body, _FAT, (first.pointer, second.pointer), blocks)
        case _:
            pair = "poison"
            for position, place in enumerate((first, second)):
                pair = body.emit(f"insertelement <2 x {_FAT}> {pair}, {place}, i32 {position}")
            name = body.emit(f"extractelement <2 x {_FAT}> {pair}, i32 {body.emit(f'zext i1 {test} to i32')}")
    return either(name, first, second, False)


def _through_memory(body: Body, place: SafePlace) -> SafePlace:
    """The same fat pointer after a trip to the stack, alone or in a struct."""
    type, value = _FAT, place.pointer
    if in_struct := body.pick.below(2):
        type = f"{{ {_FAT}, i32 }}"
        value = body.emit(f"insertvalue {type} {{ {_FAT} poison, i32 0 }}, {place}, 0")
    slot = f"ptr addrspace(5) {body.alloca('slot', type, 32)}, align 32"
    body.do(f"store volatile {type} {value}, {slot}")
    value = body.emit(f"load volatile {type}, {slot}")
    return replace(place, pointer=body.emit(f"extractvalue {type} {value}, 0") if in_struct else value)


def _past_the_range(body: Body, window: Window) -> None:
    """Only loads of the input, or only stores: LLVM may forward a store that the range drops."""
    place = replace(_fat_place(body, window, pick_records(body, window.reach, 4)), above=-1)
    type, position = body.pick.one_of(_TYPES), 4 * body.pick.below(4)
    for step in range(body.pick.between(1, 3)):
        offset = _offset(body, place, type, position + step * type.size)
        if offset is not None and place.writable:
            store(body, place, offset, operand_or_constant(body, type, consume=False))
        elif offset is not None:
            body.owe(load(body, place, offset, type))


def behind_fat_pointer(body: Body) -> SafePlace:
    """A place in global memory, writable if any is, behind a `ptr addrspace(7)`."""
    return _fat_place(body, pick_window(body, _region(body, True)), endless())


def fat_pointer(body: Body) -> None:
    """Plain loads, stores and atomics through a `ptr addrspace(7)`."""
    region = _region(body, body.maybe("store"))
    window = pick_window(body, region)
    if _cuts(body, window) and (window.place.writable or region is body.input):
        return _past_the_range(body, window)
    place = _fat_place(body, window, endless())
    if body.maybe("pointer_select"):
        other = pick_window(body, _region(body, place.writable))
        place = _chosen(body, place, _fat_place(body, other, endless()))
    if body.maybe("pointer_in_memory") and body.pick.below(2):
        place = _through_memory(body, place)
    if place.writable and place.room >= 4 and place.alignment_at(0) >= 4 and body.pick.below(3) == 2:
        operation = body.pick.one_of(("add", "xchg", "umax", "nand", "sub", "min"))
        cell = moved(body, place, fitted(place, 4 * body.pick.below(4), 4, 4))
        value = operand_or_constant(body, I32, consume=False)
        body.owe(Value(body.emit(f'atomicrmw {operation} {cell}, {value} syncscope("agent") monotonic'), I32))
    uses = (use, use, walk_from, record_at if body.pick.has("fat_structs") else use)
    return body.pick.one_of(uses)(body, place)
