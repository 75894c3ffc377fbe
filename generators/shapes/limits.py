"""Statements that run into the limits of the machine: clause sizes and register counts."""

from generators.builder.addressing import input_row, moved
from generators.builder.body import Body
from generators.builder.operands import scalar
from generators.builder.places import pick_place
from generators.builder.values import I32, Value, integer
from generators.shapes.accesses import open_stream, read


def long_run(body: Body) -> None:
    """Enough ALU work between loads to fill an R600 clause, so that its end falls at any point."""
    stream = open_stream(body, pick_place(body, need=16), I32)
    value = scalar(body)
    for step in range(body.pick.between(15, 60)):
        other: Value | int = (step + 3) * 0x9E3779B1
        if body.pick.below(8) == 7:
            other = body.resize(body.extract(read(body, stream), 0), I32)
        value = body.binary(("xor", "add")[step % 2], value, other)
    body.owe(value)


def pressure(body: Body) -> None:
    """Keeps more values alive than there are registers: volatile loads cannot sink to their uses."""
    type = integer(32, 16)
    body.unit.attributes["amdgpu-num-vgpr"] = "48"
    uniform = body.maybe("uniform_index")
    place = body.input.whole if uniform else input_row(body)
    live = []
    for position in range(body.pick.between(3, 5)):
        source = moved(body, place, position * type.size)
        live.append(Value(body.emit(f"load {'' if uniform else 'volatile '}{type}, {source}, align 4"), type))
    body.unit.shapes[body.draw.one_of(("barrier", "loads", "branch", "loop"))](body)
    total = body.binary("mul", live.pop(), 3)
    for position, value in enumerate(reversed(live)):
        total = body.binary(("xor", "add")[position % 2], total, value)
    body.owe(total)
