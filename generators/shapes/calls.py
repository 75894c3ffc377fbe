"""Functions that use LDS and the caller's pointers, called directly or through a pointer."""

from collections.abc import Callable

from msgspec.structs import replace

from generators.builder import variables
from generators.builder.addressing import load
from generators.builder.body import Body
from generators.builder.memory import Phase, SafePlace, Sharing, SharingRule
from generators.builder.operands import condition, operand
from generators.builder.places import aligned_start, enter, open_regions, pick_place
from generators.builder.results import deliver_owed
from generators.builder.values import I32, Value
from generators.shapes.accesses import loads
from generators.shapes.buffers import behind_fat_pointer
from generators.shapes.control import MAX_DEPTH, statements
from generators.shapes.pointers import use
from generators.shapes.vectors import look_up
from kernel.ir.types import LDS


def _callee(caller: Body) -> Body:
    """A function that works under its caller's rules, on the regions that it can name."""
    body = Body(caller.unit, caller.context._replace(depth=caller.context.depth + 1, together=False))
    body.item = Value("%item", I32)
    body.input = caller.input
    named = {region: rule for region, rule in caller.phase.rules.items() if region.whole.is_constant}
    body.phase = Phase({body.input: SharingRule(Sharing.READ)} | named)
    return body


def _offer_uniform_value(body: Body) -> None:
    """To the compiler an argument differs from lane to lane, and a load from a fixed address does not."""
    fixed = [
        region.whole
        for region, rule in body.phase.rules.items()
        if rule.sharing is Sharing.READ and region.whole.is_constant and region.whole.room >= I32.size
    ]
    if fixed and body.maybe("uniform_index"):
        body.owe(load(body, body.pick.one_of(fixed), 0, I32))
    else:
        body.offer(Value("%common", I32, True))


def _finish(body: Body, name: str, parameters: list[str], attributes: str = "") -> str:
    deliver_owed(body)
    body.do(f"ret i32 {body.checksum}")
    attributes += " noinline" * body.maybe("noinline")
    body.finish(f"internal i32 {name}({', '.join(parameters)}){attributes}")
    return name


def _arguments(body: Body) -> tuple[list[str], list[str]]:
    """The parameters that every function starts with, and what this caller passes for them."""
    in_register = "inreg " * (body.maybe("inreg") and body.results is not None)
    types = ("i32", "ptr addrspace(1)", f"i32 {in_register}".strip())
    passed = (body.item.name, "%in", body.values[0].name)
    parameters = [f"{type} {name}" for type, name in zip(types, ("%item", "%in", "%common"), strict=True)]
    return parameters, [f"{type} {name}" for type, name in zip(types, passed, strict=True)]


def _define(caller: Body, parameters: list[str], value: Value, place: SafePlace | None) -> str:
    body = _callee(caller)
    _offer_uniform_value(body)
    body.owe(Value("%value", value.type))
    own = {}
    if body.maybe("function_lds") and (region := variables.lds_rows(body.unit)):
        own[region] = SharingRule(Sharing.ROWS)
    if body.maybe("function_alloca"):
        own[variables.private_array(body)] = SharingRule(Sharing.OWN)
    body.phase = body.phase.changed(own)
    for region in own:
        variables.fill(body, enter(body, region))
    if place:
        use(body, replace(place, pointer="%pointer"))
    statements(body, 1, 2)
    if body.maybe("function_lookup"):
        look_up(body)
    for region in own:
        variables.read_out(body, enter(body, region))
    return _finish(body, body.unit.symbol("function"), parameters)


def _forwarder(caller: Body, parameters: list[str]) -> str:
    body = _callee(caller)
    body.checksum = body.emit(f"call i32 %callee({', '.join(parameters)})")
    return _finish(body, body.unit.symbol("forward"), [*parameters, "ptr %callee"])


def call(body: Body) -> None:
    """Defines a function and calls it, directly or through a pointer."""
    if body.context.depth >= MAX_DEPTH:
        return loads(body)
    parameters, arguments = _arguments(body)
    value = operand(body, body.unit.choose_type(16))
    parameters.append(f"{value.type} %value")
    arguments.append(str(value))
    place = None
    if body.maybe("pointer_argument"):
        is_fat = body.pick.has("fat_pointer") and body.maybe("fat_argument")
        place = behind_fat_pointer(body) if is_fat else pick_place(body, body.maybe("store"))
        place = aligned_start(body, place)
        parameters.append(str(replace(place, pointer="%pointer")))
        arguments.append(str(place))
    callee = _define(body, parameters, value, place)
    if body.maybe("indirect_call"):
        if body.pick.below(2):
            test, other = (
                condition(body, body.maybe("uniform_branch")),
                _define(body, parameters, value, place),
            )
            callee = body.emit(f"select i1 {test}, ptr {callee}, ptr {other}")
        else:
            callee, arguments = _forwarder(body, parameters), [*arguments, f"ptr {callee}"]
    body.owe(Value(body.emit(f"call i32 {callee}({', '.join(arguments)})"), I32))
    return None


def convergent_call(body: Body, write: Callable[[Body], None]) -> None:
    """Calls a new function that holds one statement, which may work across lanes."""
    parameters, arguments = _arguments(body)
    value = operand(body, body.unit.choose_type(16))
    callee = _callee(body)
    _offer_uniform_value(callee)
    callee.owe(Value("%value", value.type))
    write(callee)
    name = _finish(callee, body.unit.symbol("across"), [*parameters, f"{value.type} %value"], " convergent")
    body.owe(Value(body.emit(f"call i32 {name}({', '.join(arguments)}, {value})"), I32))


def accessor(body: Body) -> None:
    """Calls a function that belongs to one LDS variable, and that every kernel of the file may share."""
    regions = [r for r in open_regions(body, write=False) if r.whole.space == LDS]
    if not regions:
        return loads(body)
    region = body.pick.one_of(regions)
    rule = body.phase.rules[region]
    key = region, rule
    parameters = ["i32 %item", "ptr addrspace(1) %in", "i32 %common"]
    if key not in body.unit.accessors:
        callee = _callee(body)
        callee.phase = Phase({callee.input: SharingRule(Sharing.READ), region: rule})
        _offer_uniform_value(callee)
        callee.offer(callee.item)
        use(callee, enter(callee, region))
        body.unit.accessors[key] = _finish(callee, body.unit.symbol("access"), parameters)
    arguments = f"{body.item}, ptr addrspace(1) %in, {body.values[0]}"
    body.owe(Value(body.emit(f"call i32 {body.unit.accessors[key]}({arguments})"), I32))
    return None
