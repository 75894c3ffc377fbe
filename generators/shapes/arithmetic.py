"""Integer work on loaded values, in the patterns that instruction selection likes to recognise."""

from generators.builder.addressing import fitted, load
from generators.builder.body import Body
from generators.builder.operands import condition, from_input, operand, operand_or_constant, recent
from generators.builder.places import pick_place
from generators.builder.values import FALSE, I8, I16, I32, I64, Operand, Type, Value, integer, pick_number
from generators.shapes.accesses import open_stream

_PREDICATES = ("ult", "slt", "eq", "ne", "ugt", "sgt", "ule", "sge")
_WITH_OVERFLOW = ("uadd", "usub", "sadd", "ssub", "umul", "smul")


def _call(body: Body, name: str, *arguments: Value, flag: tuple[Operand, ...] = ()) -> Value:
    type = arguments[0].type
    result = body.intrinsic(type, f"{name}.{type.suffix}", *arguments, *flag)
    return Value(result, type, all(argument.uniform for argument in arguments))


def _other(body: Body, value: Value) -> Value:
    return operand_or_constant(body, value.type)


def _shift(body: Body, value: Value) -> Value:
    bits, operator = value.type.bits, body.pick.one_of(("lshr", "shl", "ashr"))
    if body.maybe("variable_shift"):
        return body.binary(operator, value, body.binary("and", operand(body, value.type, False), bits - 1))
    amount = body.pick.one_of((8, 1, 16, 24, 32, bits - 1, body.pick.below(bits)))
    return body.binary(operator, value, amount % bits)


def _min_max(body: Body, value: Value) -> Value:
    sign, first, second = body.pick.one_of("us"), *body.pick.one_of((("min", "max"), ("max", "min")))
    value = _call(body, sign + first, value, _other(body, value))
    if body.pick.below(2):
        value = _call(body, sign + body.pick.one_of((second, first)), value, _other(body, value))
    return value


def _select(body: Body, value: Value) -> Value:
    other = _other(body, value)
    test = body.emit(f"icmp {body.pick.one_of(_PREDICATES)} {value}, {other.name}")
    test, uniform = f"{value.type.like('i1')} {test}", value.uniform and other.uniform
    form = body.pick.below(4)
    if form >= 2:
        flag = body.emit(f"{('zext', 'sext')[form - 2]} {test} to {value.type}")
        operator = body.pick.one_of(("add", "sub", "and", "xor"))
        return body.binary(operator, _other(body, value), Value(flag, value.type, uniform))
    third = _other(body, value) if form else other
    return Value(body.emit(f"select {test}, {value}, {third}"), value.type, uniform and third.uniform)


def _narrowed(body: Body, value: Value) -> Value:
    """Keeps only the low bits, as a mask or a sign extension, so that narrow instructions apply."""
    bits = value.type.bits
    spare = bits - min(bits - 1, body.pick.one_of((8, 16, 24, 32, 23, 25, 12)))
    if body.pick.below(2):
        return body.binary("ashr", body.binary("shl", value, spare), spare)
    return body.binary("and", value, (1 << bits - spare) - 1)


def _multiply(body: Body, value: Value) -> Value:
    other = _other(body, value)
    if body.pick.below(2):
        value, other = _narrowed(body, value), _narrowed(body, other)
    if body.pick.below(2) and value.type.bits < 64 and value.type.size <= 16:
        wide, extension = integer(2 * value.type.bits, value.type.lanes), body.pick.one_of(("zext", "sext"))
        product = body.binary("mul", body.resize(value, wide, extension), body.resize(other, wide, extension))
        if body.pick.below(2):
            return body.binary("add", product, operand(body, wide))
        return body.resize(body.binary("lshr", product, value.type.bits), value.type)
    return body.binary("mul", value, other)


def _divide(body: Body, value: Value) -> Value:
    """The divisor is never 0 or -1."""
    operator, type = body.pick.one_of(("udiv", "urem", "sdiv", "srem")), value.type
    if type.lanes > 2:
        return body.binary(operator, value, 4)
    if body.maybe("variable_divisor") and type.bits <= 32:
        mask = (1 << min(type.bits - 1, body.pick.one_of((7, 15, 23, 24, 31)))) - 1
        divisor = body.binary("or", body.binary("and", operand(body, type), mask), 1)
        return body.binary(operator, _narrowed(body, value) if body.pick.below(2) else value, divisor)
    return body.binary(operator, value, 2 + pick_number(body.pick, type.bits - 2))


def _count_bits(body: Body, value: Value) -> Value:
    name = body.pick.one_of(("ctpop", "ctlz", "cttz", "bitreverse", "abs", "bswap"))
    if name == "bswap" and value.type.bits == 8:
        name = "bitreverse"
    return _call(body, name, value, flag=(FALSE,) if name in ("ctlz", "cttz", "abs") else ())


def _overflow(body: Body, value: Value) -> Value:
    type, other = value.type, _other(body, value)
    pair, uniform = f"{{ {type}, {type.like('i1')} }}", value.uniform and other.uniform
    name = body.pick.one_of(_WITH_OVERFLOW[: 6 if type.size <= 4 else 4])
    both = body.intrinsic(pair, f"{name}.with.overflow.{type.suffix}", value, other)
    body.owe(Value(body.emit(f"extractvalue {pair} {both}, 0"), type, uniform))
    carry = body.emit(f"zext {type.like('i1')} {body.emit(f'extractvalue {pair} {both}, 1')} to {type}")
    return body.binary(body.pick.one_of(("add", "sub")), _other(body, value), Value(carry, type, uniform))


def _operation(body: Body, value: Value) -> Value:
    type, pick = value.type, body.pick
    match body.pick.choose("operations"):
        case "sum":
            return body.binary(pick.one_of(("add", "sub")), value, _other(body, value))
        case "logic":
            other = _other(body, value)
            if pick.below(4) == 3:
                other = body.binary("xor", other, -1)
            return body.binary(pick.one_of(("xor", "and", "or")), value, other)
        case "shift":
            return _shift(body, value)
        case "multiply":
            return _multiply(body, value)
        case "min_max":
            return _min_max(body, value)
        case "select":
            return _select(body, value)
        case "bit_field":
            return _narrowed(body, _shift(body, value))
        case "resize":
            resized = integer(pick.one_of((32, 16, 8, 64)), type.lanes)
            return body.resize(value, resized, pick.one_of(("zext", "sext"))) if resized.size <= 32 else value
        case "funnel":
            return _call(body, pick.one_of(("fshl", "fshr")), value, operand(body, type), _other(body, value))
        case "saturate":
            name = pick.one_of(("uadd", "usub", "sadd", "ssub"))
            return _call(body, f"{name}.sat", value, _other(body, value))
        case "count_bits":
            return _count_bits(body, value)
        case "overflow":
            return _overflow(body, value)
        case _:
            return _divide(body, value)


def compute(body: Body) -> None:
    """A short chain of integer operations on a recent value."""
    value = body.take_over(recent(body))
    if value.type.size > 16:
        value = body.extract(body.owe(value), body.pick.below(value.type.lanes))
    chain = [value]
    body.pick.repeat(1, 4, lambda: chain.append(_operation(body, chain[-1])))
    body.owe(chain[-1])


def pack(body: Body) -> None:
    """Builds a word from bytes or halves of other words, with shifts and masks."""
    type = body.pick.one_of((I32, I32, I16, I64))
    width = min(body.pick.one_of((8, 16)), type.bits // 2) if type is not I64 else body.pick.one_of((16, 32))
    sources = [operand(body, type), operand(body, type)]
    first = body.pick.below(type.bits // width - 1) * width
    joiner = body.pick.one_of(("or", "or", "add", "xor"))
    word = None
    for position in range(0, type.bits, width):
        piece = body.pick.one_of(sources)
        if position - first in (0, width):
            piece = sources[position != first]
        if body.maybe("odd_one_out"):
            piece = _operation(body, piece)
            piece = body.resize(piece, type)
        skipped = body.pick.below(type.bits // width) * width
        if skipped:
            piece = body.binary(body.pick.one_of(("lshr", "ashr")), piece, skipped)
        if body.pick.below(2):
            extension = "sext" if body.maybe("odd_one_out") else "zext"
            piece = body.resize(body.resize(piece, integer(width)), type, extension)
        else:
            piece = body.binary("and", piece, (1 << width) - 1)
        if position:
            piece = body.binary("shl", piece, position)
        word = body.binary(joiner, word, piece) if word else piece
    assert word
    body.owe(word)


def _lanes_from_memory(body: Body, element: Type, count: int) -> list[Value]:
    vector = integer(element.bits, count)
    place = pick_place(body, need=vector.size)
    if place.room < vector.size:
        whole = from_input(body, vector)
    elif body.pick.below(3) == 2:
        stream = open_stream(body, place, element)
        return [
            load(body, place, fitted(place, n * stream.step, element.size, 1), element) for n in range(count)
        ]
    else:
        whole = load(body, place, fitted(place, body.pick.below(8) * 4, vector.size, 4), vector)
    return [body.extract(whole, lane) for lane in range(count)]


def multiply_add(body: Body) -> None:
    """A sum of products of loaded bytes or halves, now and then with one operator or width changed."""
    element, count = body.pick.one_of(((I8, 4), (I8, 4), (I16, 2), (I8, 2), (I8, 3), (I8, 8)))
    type, extension = body.pick.one_of((I32, I32, I32, I16, I64)), body.pick.one_of(("zext", "sext"))
    lefts, rights = (_lanes_from_memory(body, element, count) for _ in range(2))
    if body.maybe("odd_one_out"):
        rights.reverse()
    odd = body.pick.below(count) if body.maybe("changed_term") else None
    total = operand_or_constant(body, type)
    for lane, (left, right) in enumerate(zip(lefts, rights, strict=True)):
        extensions, times, plus, width = [extension, extension], "mul", "add", type
        if lane == odd:
            match body.pick.below(5):
                case 0 | 1:
                    plus = body.pick.one_of(("sub", "xor", "or", "and"))
                case 2:
                    extensions[body.pick.below(2)] = "sext" if extension == "zext" else "zext"
                case 3:
                    times = body.pick.one_of(("add", "and", "xor"))
                case 4:
                    width = body.pick.one_of((I16, I8, I32))
        term = body.binary(
            times, body.resize(left, width, extensions[0]), body.resize(right, width, extensions[1])
        )
        term = body.resize(term, type, extension)
        total = body.binary(plus, *body.pick.one_of(((total, term), (term, total))))
    body.owe(total)


def choose_value(body: Body) -> None:
    """A select between whole values, under one condition or two combined."""
    type, test = body.unit.choose_type(16), condition(body, body.maybe("uniform_branch"))
    if body.pick.below(2):
        other = condition(body, body.maybe("uniform_branch"))
        test = body.emit(f"{body.pick.one_of(('and', 'or', 'xor'))} i1 {test}, {other}")
    body.owe(
        Value(body.emit(f"select i1 {test}, {operand(body, type)}, {operand_or_constant(body, type)}"), type)
    )
