"""Statements that stage data in LDS as matrix kernels do: direct loads, pipelines and transposed reads."""

from typing import NamedTuple

from generators.builder import resources
from generators.builder.addressing import input_row, load, moved, pick_permutation, store, strided
from generators.builder.body import Body
from generators.builder.memory import Permutation, SafePlace
from generators.builder.operands import condition, from_input, operand
from generators.builder.phases import synchronise
from generators.builder.results import deliver_owed
from generators.builder.tiles import Tile, alias_scopes, first_item_of_wave, new_tile
from generators.builder.values import Operand, Typed, Value, integer, type_named
from generators.builder.waves import is_whole, number, wave_uniform
from generators.probes import probe
from generators.shapes.accesses import loads
from generators.shapes.control import MAX_DEPTH, counted_loop, fork, inner, statements, two_way
from kernel.ir.buffers import BY_INDEX
from kernel.ir.types import BUFFER_FAT
from kernel.targets import Feature

_DIRECT = Feature.VMEM_TO_LDS_LOAD
_TAIL = "ptr addrspace(3), i32 4, i32 0, i32 0"
_BUFFER_TAIL = "ptr addrspace(3), i32 4, i32, i32 0, i32 0, i32 0"
PROBES = {
    "global_load_lds": probe(f"void @llvm.amdgcn.global.load.lds(ptr addrspace(1), {_TAIL})", needs=_DIRECT),
    "load_to_lds": probe(f"void @llvm.amdgcn.load.to.lds.p1(ptr addrspace(1), {_TAIL})", needs=_DIRECT),
    "buffer_load_lds": probe(
        f"void @llvm.amdgcn.raw.buffer.load.lds(<4 x i32>, {_BUFFER_TAIL})", needs=_DIRECT
    ),
    "pointer_buffer_load_lds": probe(
        f"void @llvm.amdgcn.raw.ptr.buffer.load.lds({resources.RESOURCE}, {_BUFFER_TAIL})", needs=_DIRECT
    ),
    "asyncmark": probe(
        f"void @llvm.amdgcn.global.load.async.lds(ptr addrspace(1), {_TAIL})",
        "void @llvm.amdgcn.asyncmark()",
        "void @llvm.amdgcn.wait.asyncmark(i16 0)",
        needs=_DIRECT,
    ),
    "transposed_read": probe(
        "<4 x i16> @llvm.amdgcn.ds.read.tr16.b64.v4i16(ptr addrspace(3))", needs=Feature.GFX950_INSTS
    ),
    "transposed_load": probe(
        "<8 x i16> @llvm.amdgcn.global.load.tr.b128.v8i16(ptr addrspace(1))", needs=Feature.GFX12_INSTS
    ),
}
# By probe. `{}` is where `.async` goes.
_FORMS = {
    "global_load_lds": ("global.load{}.lds",),
    "load_to_lds": ("load{}.to.lds.p1", "load{}.to.lds.p7"),
    "buffer_load_lds": ("raw.buffer.load{}.lds", "struct.buffer.load{}.lds"),
    "pointer_buffer_load_lds": ("raw.ptr.buffer.load{}.lds", "struct.ptr.buffer.load{}.lds"),
}
_TRANSPOSES = {"tr16.b64": "v4i16", "tr8.b64": "v2i32", "tr4.b64": "v2i32", "tr6.b96": "v3i32"}
_WINDOW = 256
"""The distance between the parts of the input that successive loads take."""


def _window_offset(body: Body, window: Value | int) -> Value:
    return number(window * _WINDOW) if isinstance(window, int) else body.binary("mul", window, _WINDOW)


def _row_offset(body: Body, window: Value | int) -> Value:
    """Of this work-item's row in that window on the input."""
    return body.binary("add", body.binary("mul", body.item, body.input.stride), _window_offset(body, window))


class _Copier(NamedTuple):
    """Loads from the input into a tile. The tile's lead is each load's immediate offset."""

    tile: Tile
    size: int
    form: str
    is_async: bool
    scopes: str = ""

    def issue(self, body: Body, stage: Value | int, window: Value | int) -> None:
        whole, stride = self.tile.slots.whole, self.tile.slots.stride
        first = first_item_of_wave(body)
        if body.maybe("uniform_lds_base"):
            first = wave_uniform(body, first)
        base = self.tile.staged(body, strided(body, whole, first, body.unit.items, stride, stride), stage)
        name, size = "amdgcn." + self.form.format(".async" * self.is_async), number(self.size)
        ending = number(self.tile.lead), number(body.pick.one_of((0, 0, 1, 2)))
        if "buffer" in self.form:
            descriptor, *address = self._in_buffer(body, window)
            body.intrinsic("void", name, descriptor, base, size, *address, *ending)
        elif self.form.endswith("p7"):
            body.intrinsic("void", name, self._behind_fat_pointer(body, window), base, size, *ending)
        else:
            body.intrinsic("void", name, self._in_input(body, window), base, size, *ending)
        body.lines[-1] += self.scopes

    def _in_input(self, body: Body, window: Value | int) -> SafePlace:
        row = input_row(body)
        if isinstance(window, int):
            return moved(body, row, window * _WINDOW + body.pick.below(4) * min(self.size, 4))
        return strided(body, row, window, 16, _WINDOW, _WINDOW)

    def _behind_fat_pointer(self, body: Body, window: Value | int) -> Operand:
        fat = f"ptr addrspace({BUFFER_FAT})"
        resource = resources.as_resource(body, body.input.whole, resources.endless())
        start = body.emit(f"addrspacecast {resource} to {fat}")
        return Operand(fat, body.emit(f"getelementptr i8, {fat} {start}, {_row_offset(body, window)}"))

    def _in_buffer(self, body: Body, window: Value | int) -> list[Typed]:
        """The descriptor, perhaps an index, and the two offsets."""
        source, make = body.input, resources.as_resource if ".ptr." in self.form else resources.as_words
        if self.form.startswith("struct"):
            records = resources.pick_records(body, body.unit.items, 1)
            descriptor = make(body, source.whole, records, source.stride, BY_INDEX)
            return [descriptor, body.item, number(0), _window_offset(body, window)]
        records = resources.pick_records(body, body.unit.items * source.stride + 4 * _WINDOW, 4)
        return [make(body, source.whole, records), _row_offset(body, window), number(0)]

    def mark(self, body: Body) -> None:
        if self.is_async:
            body.intrinsic("void", "amdgcn.asyncmark")

    def wait(self, body: Body, marks_left: int) -> None:
        if not self.is_async:
            return
        if marks_left == 0 and body.maybe("explicit_wait"):
            only_vector_loads = 0x3F70 if body.unit.target.has(Feature.GFX10_INSTS) else 0xF70
            body.intrinsic("void", "amdgcn.s.waitcnt", number(only_vector_loads))
        else:
            body.intrinsic("void", "amdgcn.wait.asyncmark", Value(str(marks_left), integer(16)))

    def read(self, body: Body, stage: Value | int, rows: Permutation | None = None) -> None:
        slot = self.tile.slot(body, stage, rows)
        body.owe(load(body, slot, slot.start, integer(32, max(self.size // 4, 1))))
        body.lines[-1] += self.scopes


def _pick_copier(body: Body, stages: int, is_async: bool) -> _Copier | None:
    forms = [form for name, forms in _FORMS.items() if body.pick.has(name) for form in forms]
    wide = (16, 16, 12) if body.unit.target.has(Feature.GFX950_INSTS) else ()
    size, lead = body.pick.one_of((4, 4, 4, 2, 1, *wide)), body.pick.one_of((0, 0, 0, 16, 256, 2032))
    tile = new_tile(body, 16 if size > 4 else 4, stages, lead) if forms else None
    return tile and _Copier(tile, size, body.pick.one_of(forms), is_async)


def _pick_copiers(body: Body, stages: int, is_async: bool) -> list[_Copier]:
    # Wait insertion tells only so many variables apart.
    count = body.pick.between(3, 11) if stages < 3 and body.maybe("many_tiles") else body.pick.between(1, 2)
    copiers = list(filter(None, (_pick_copier(body, stages, is_async) for _ in range(count))))
    scopes = alias_scopes(body, len(copiers))
    return [copier._replace(scopes=each) for copier, each in zip(copiers, scopes, strict=True)]


def _pick_async(body: Body) -> bool:
    return body.pick.has("asyncmark") and body.maybe("async_load")


def direct_loads(body: Body) -> None:
    """Loads straight into the slots of some tiles, and reads them oldest first, after other work."""
    is_async, stages = _pick_async(body), body.pick.between(1, 3)
    copiers = _pick_copiers(body, stages, is_async)
    if not copiers:
        return loads(body)
    pending = [(copier, stage) for stage in range(stages) for copier in copiers]
    for window, (copier, stage) in enumerate(pending):
        copier.issue(body, stage, window)
        copier.mark(body)
    if body.context.depth < MAX_DEPTH and body.maybe("work_in_flight"):
        with body.scope(inner(body, uniform=True)):
            mark = len(body.values)
            statements(body, 1, 1)
            deliver_owed(body, mark)
    shared = body.context.together and body.maybe("other_row")
    for done, (copier, stage) in enumerate(pending, 1):
        copier.wait(body, len(pending) - done)
        if shared:
            synchronise(body, body.phase)
        elif body.maybe("store"):
            slot = copier.tile.slot(body, stage)
            store(body, slot, slot.start + body.pick.below(2) * 2, operand(body, integer(16)))
        copier.read(body, stage, pick_permutation(body) if shared else None)
    if shared and body.context.looping:
        synchronise(body, body.phase)
    return None


def pipeline(body: Body) -> None:
    """A loop that reads one stage of its tiles while the loads into the others are in flight."""
    if body.context.depth >= MAX_DEPTH or not body.context.together:
        return direct_loads(body)
    is_async, stages = _pick_async(body), body.pick.between(2, 4)
    copiers = _pick_copiers(body, stages, is_async)
    if not copiers:
        return loads(body)
    # A load that only some rounds make changes how many are in flight behind a mark.
    extra = _pick_copier(body, stages, is_async) if body.maybe("uneven_stages") else None
    marks_each = len(copiers) if body.maybe("mark_each_load") else 1

    def fill(stage: Value | int, window: Value | int) -> None:
        if extra:
            uniform = body.maybe("uniform_branch")
            arms = (lambda: extra.issue(body, stage, window), None)
            fork(body, two_way(condition(body, uniform)), inner(body, uniform), arms)
        for count, copier in enumerate(copiers, 1):
            copier.issue(body, stage, window)
            if count > len(copiers) - marks_each:
                copier.mark(body)

    def work(counter: Value) -> None:
        copiers[0].wait(body, (stages - 2) * marks_each)
        synchronise(body, body.phase)
        body.context = body.context._replace(together=False)
        ahead = body.binary("add", counter, stages - 1)
        fill(body.binary("urem", ahead, stages), ahead)
        for copier in copiers:
            copier.read(body, body.binary("urem", counter, stages), pick_permutation(body))
        statements(body, 0, 1)

    for stage in range(stages - 1):
        fill(stage, stage)
    counted_loop(body, True, work)
    copiers[0].wait(body, 0)
    synchronise(body, body.phase)
    for copier in copiers:
        copier.read(body, body.pick.below(stages), pick_permutation(body))
    if body.context.looping:
        synchronise(body, body.phase)
    return None


def transposed_read(body: Body) -> None:
    """Fills a tile, and reads it across the lanes of each wave."""
    stages = body.pick.between(1, 2)
    tile = new_tile(body, 16, stages) if is_whole(body) else None
    if tile is None:
        return loads(body)
    for stage in range(stages):
        store(body, tile.slot(body, stage), 0, from_input(body, integer(32, 4)))
    synchronise(body, body.phase)
    for _ in range(body.pick.between(1, 4)):
        form = body.pick.one_of(tuple(_TRANSPOSES))
        type = type_named(_TRANSPOSES[form])
        slot = tile.slot(body, body.pick.below(stages), pick_permutation(body))
        pointer = moved(body, slot, body.pick.one_of((0, 16 - type.size)))
        body.owe(Value(body.intrinsic(type, f"amdgcn.ds.read.{form}.{type.suffix}", pointer), type))
    return synchronise(body, body.phase)


def transposed_load(body: Body) -> None:
    """Loads from the input across the lanes of each wave. The result's type depends on the wave's size."""
    wave_size = body.unit.wave_size()
    if not wave_size or not is_whole(body):
        return loads(body)
    for _ in range(body.pick.between(1, 3)):
        bits, element = body.pick.one_of(((128, 16), (64, 32)))
        type = integer(element, bits // element * 32 // wave_size)
        pointer = moved(body, input_row(body), 16 * body.pick.below(64))
        body.owe(Value(body.intrinsic(type, f"amdgcn.global.load.tr.b{bits}.{type.suffix}", pointer), type))
    return None
