"""A whole file: its variables, and kernels that fill them, work on them and read them out."""

from collections.abc import Callable
from math import prod

from msgspec.structs import replace

from generators.builder import arguments, variables
from generators.builder.addressing import input_row, load, moved, strided
from generators.builder.body import Body, Context
from generators.builder.memory import Phase, SafePlace, Sharing, SharingRegion, SharingRule
from generators.builder.phases import pick_phase, pick_rule, synchronise
from generators.builder.places import enter
from generators.builder.results import deliver_owed
from generators.builder.tuning import tune
from generators.builder.unit import BUFFER_BYTES, TranslationUnit
from generators.builder.values import I32, Value, floor_power
from generators.picks import OperandPick, Pick
from generators.shapes.accesses import loads
from generators.shapes.control import as_leader, statements
from generators.shapes.table import SHAPES
from kernel.ir.types import CONSTANT, GLOBAL, PRIVATE
from kernel.targets import Target

# The lower half of %out holds results, and the upper half is working memory.
_RESULT_BYTES = BUFFER_BYTES // 2
_BUFFER_ALIGN = 16
_STATEMENTS = (4, 9)
_SEEDS = 1 << 24


def write_file(draw: Pick, pick: OperandPick, target: Target, input_seed: int) -> str:
    """The text of a case. `draw` decides its structure, and `pick` the operands of its statements."""
    unit = TranslationUnit(draw, pick, target, {name: shape.write for name, shape in SHAPES.items()})
    if unit.flushes:
        unit.shapes = {name: each.write if each.allows_flushing else loads for name, each in SHAPES.items()}
    declared: list[SharingRegion | None] = []
    if draw.maybe("dynamic_lds"):
        declared.append(variables.lds_dynamic(unit))
    if draw.maybe("lds_rows"):
        draw.repeat(1, 3 if draw.maybe("more_lds") else 1, lambda: declared.append(variables.lds_rows(unit)))
    if draw.maybe("small_variables"):
        most = 7 if draw.maybe("many_variables") else 2
        draw.repeat(1 + most // 3, most, lambda: declared.append(variables.lds_small(unit)))
    if draw.maybe("constant_table"):
        declared.append(variables.constant_table(unit))
    regions = list(filter(None, declared))

    count = draw.between(2, 3) if draw.maybe("several_kernels") else 1
    for number in range(count):
        reached = [region for region in regions if count == 1 or not draw.maybe("skip_variable")]
        # Filling the variables and reading them out have operands too.
        with pick.seeded(draw.below(_SEEDS)):
            _kernel(unit, f"@k{number or ''}", reached, draw.swarm.policy.size / count)
    if draw.maybe("llvm_used"):
        _used_lists(unit)
    return unit.text(input_seed)


def _used_lists(unit: TranslationUnit) -> None:
    unit.draw.repeat(0, 2, lambda: variables.lds_small(unit))
    lists: dict[str, list[str]] = {"llvm.used": [], "llvm.compiler.used": []}
    for symbol in unit.lds_symbols:
        membership = unit.draw.below(4)
        for bit, entries in enumerate(lists.values()):
            if membership >> bit & 1:
                entries.append(f"ptr addrspacecast (ptr addrspace(3) {symbol} to ptr)")
    unit.globals += [
        f'@{name} = appending global [{len(entries)} x ptr] [{", ".join(entries)}], section "llvm.metadata"'
        for name, entries in lists.items()
        if entries
    ]


def _linear_id(body: Body, extent: tuple[int, ...], intrinsic: str) -> Value:
    total = None
    for axis, size in enumerate(extent):
        if size > 1:
            part = Value(body.intrinsic(I32, f"{intrinsic}.{'xyz'[axis]}"), I32)
            if total:
                part = body.binary("add", body.binary("mul", part, prod(extent[:axis])), total)
            total = part
    return total or Value("0", I32)


def _buffer(
    body: Body, parameters: list[str], name: str, may_be_noalias: bool, space: int = GLOBAL
) -> SafePlace:
    attributes = " noalias" * (body.draw.maybe("noalias") and may_be_noalias)
    attributes += f" align {_BUFFER_ALIGN}" * body.draw.maybe("aligned_argument")
    parameters.append(f"ptr addrspace({space}){attributes} {name}")
    return SafePlace(name, space, BUFFER_BYTES, _BUFFER_ALIGN, BUFFER_BYTES)


def _working_memory(
    body: Body, group: Value, buffer: SafePlace, alias: SafePlace | None, shared: bool
) -> SharingRegion:
    """A region in global memory. Each group has its own, because no barrier orders two groups."""
    unit = body.unit
    share = floor_power(_RESULT_BYTES // unit.groups)
    rows = variables.pick_rows(unit, GLOBAL, "", share)

    def within(base: SafePlace) -> SafePlace:
        if unit.groups > 1:
            base = strided(body, base, group, unit.groups, share, share)
        return replace(
            rows.whole, pointer=base.pointer, modulus=_BUFFER_ALIGN, below=base.below, above=base.above
        )

    return SharingRegion(
        within(buffer), rows.stride, shared, SharingRegion(within(alias), rows.stride) if alias else None
    )


def _buffers(
    body: Body, parameters: list[str], group: Value
) -> tuple[SafePlace, dict[SharingRegion, SharingRule]]:
    """The pointer arguments: where results go, and the regions behind the others."""
    unit = body.unit
    home = unit.draw.choose("working_memory")
    # noalias forbids seeing another work-item's stores, even after a barrier. R600 has no fence for them.
    shared = home != "nowhere" and unit.draw.maybe("shared_global") and not unit.target.is_r600
    out = _buffer(body, parameters, "%out", home != "aliased" and not (shared and home == "in_output"))
    body.input = SharingRegion(_buffer(body, parameters, "%in", True), unit.draw.one_of((16, 4, 32, 64)))
    rules = {body.input: SharingRule(Sharing.READ)}
    if unit.draw.maybe("constant_argument"):
        rules[SharingRegion(_buffer(body, parameters, "%constants", True, CONSTANT), 16)] = SharingRule(
            Sharing.READ
        )
    if home == "nowhere":
        return out, rules

    alias = None
    if home == "own_buffer":
        buffer = _buffer(body, parameters, "%work", not shared)
    else:
        buffer = moved(body, out, _RESULT_BYTES)
    if home == "aliased":
        unit.arguments = f"%alias=%out+{_RESULT_BYTES}"
        alias = replace(buffer, pointer=_buffer(body, parameters, "%alias", False).pointer)
    region = _working_memory(body, group, buffer, alias, shared)
    rule = pick_rule(body, region)
    if not shared and rule.sharing is not Sharing.LEADER:
        rule = SharingRule(Sharing.ROWS)
    return out, rules | {region: rule}


def _result_row(body: Body, out: SafePlace, group: Value) -> SafePlace:
    unit, position = body.unit, body.item
    if unit.groups > 1:
        position = body.binary("add", body.binary("mul", group, unit.items), body.item)
    everyone = unit.items * unit.groups
    row_bytes = min(256, floor_power(_RESULT_BYTES // everyone))
    return strided(body, out, position, everyone, row_bytes, row_bytes)


def _kernel(unit: TranslationUnit, name: str, regions: list[SharingRegion], size: float) -> None:
    body, r600 = Body(unit, Context()), unit.target.is_r600
    body.item = _linear_id(body, unit.workgroup, "r600.read.tidig" if r600 else "amdgcn.workitem.id")
    group = body.group = _linear_id(body, unit.grid, "r600.read.tgid" if r600 else "amdgcn.workgroup.id")
    group.uniform = True
    parameters = body.parameters = []
    out, rules = _buffers(body, parameters, group)
    row = _result_row(body, out, group)
    body.results = replace(row, room=row.room - I32.size)

    body.owe(load(body, body.input.whole, 4 * body.pick.below(16), I32))
    if unit.groups > 1:
        body.offer(group)
    body.owe(load(body, input_row(body), 0, I32))
    if unit.draw.maybe("scalar_arguments"):
        arguments.scalar_arguments(body, parameters)
    if unit.draw.maybe("launch_sizes"):
        arguments.launch_sizes(body)
    if unit.draw.maybe("alloca"):
        regions = [*regions]
        unit.draw.repeat(1, 2, lambda: regions.append(variables.private_array(body)))

    written = [region for region in regions if region.whole.space != CONSTANT]
    first_rules = {region: _first_rule(region) for region in regions}
    needs_barriers = any(region.changes_hands for region in regions)
    body.phase = Phase(rules | first_rules)
    _visit(body, written, variables.fill)
    if needs_barriers and not unit.draw.maybe("no_first_barrier"):
        synchronise(body, pick_phase(body))

    low, high = (max(1, round(bound * size)) for bound in _STATEMENTS)
    statements(body, low, high)

    deliver_owed(body)
    if needs_barriers:
        synchronise(body, body.phase.changed(first_rules))
    _visit(body, written, variables.read_out)
    if body.checksum != "0":
        body.do(f"store i32 {body.checksum}, {moved(body, row, row.room - I32.size)}, align 4")
    body.do("ret void")
    keywords, metadata = tune(unit, parameters) if unit.draw.maybe("tuned_kernel") else ("", "")
    body.finish(f"amdgpu_kernel void {name}({', '.join(parameters)}) #0{keywords}", metadata)


def _first_rule(region: SharingRegion) -> SharingRule:
    if region.whole.space == CONSTANT:
        return SharingRule(Sharing.READ)
    if region.whole.space == PRIVATE:
        return SharingRule(Sharing.OWN)
    return SharingRule(Sharing.ROWS if region.stride else Sharing.LEADER)


def _visit(body: Body, regions: list[SharingRegion], action: Callable[[Body, SafePlace], None]) -> None:
    """Covers every byte of the regions, under their first rules."""
    small = [region for region in regions if body.phase.rules[region].sharing is Sharing.LEADER]
    for region in regions:
        if region not in small:
            action(body, enter(body, region))

    def visit_small() -> None:
        for region in small:
            action(body, region.whole)

    if small:
        as_leader(body, visit_small)
