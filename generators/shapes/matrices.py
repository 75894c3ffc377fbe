"""MFMA and WMMA: tiles of accumulators, fed from LDS, in chains, loops and branches."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from generators.builder.addressing import input_row, load, strided
from generators.builder.body import Body
from generators.builder.fragments import shared_row, tamed, through_lds, with_fields
from generators.builder.operands import condition, scalar
from generators.builder.results import has_room, store_result
from generators.builder.values import I32, Operand, Typed, Value, integer
from generators.builder.waves import flag, is_whole, number
from generators.probes import probe
from generators.shapes.accesses import loads
from generators.shapes.control import MAX_DEPTH, counted_loop, fork, inner, phi, restore, statements, two_way
from generators.shapes.scheduling import interleave
from kernel.matrix_intrinsics import F8F6F4, MATRIX_INTRINSICS, MatrixIntrinsic, bits_in
from kernel.targets import Feature

_GFX11, _GFX12 = Feature.GFX11_INSTS, Feature.GFX12_INSTS
PROBES = {
    "mfma": probe(
        "<4 x float> @llvm.amdgcn.mfma.f32.16x16x4f32(float, float, <4 x float>, i32 0, i32 0, i32 0)",
        needs=Feature.MAI_INSTS,
    ),
    "scaled_mfma": probe(
        "<4 x float> @llvm.amdgcn.mfma.scale.f32.16x16x128.f8f6f4.v8i32.v8i32"
        "(<8 x i32>, <8 x i32>, <4 x float>, i32 0, i32 0, i32 0, i32, i32 0, i32)",
        needs=Feature.GFX950_INSTS,
    ),
    "gfx11_wmma": probe(
        "<8 x float> @llvm.amdgcn.wmma.f32.16x16x16.f16.v8f32.v16f16(<16 x half>, <16 x half>, <8 x float>)",
        needs=_GFX11,
        without=_GFX12,
    ),
    "tied_wmma": probe(
        "<16 x half> @llvm.amdgcn.wmma.f16.16x16x16.f16.tied.v16f16.v16f16"
        "(<16 x half>, <16 x half>, <16 x half>, i1 false)",
        # An LLVM without it takes `.tied` for a type's suffix, and drops it. This flag came just after it.
        "%newer = or disjoint i32 1, 2",
        needs=_GFX11,
        without=_GFX12,
    ),
    "gfx12_wmma": probe(
        "<8 x float> @llvm.amdgcn.wmma.f32.16x16x16.f16.v8f32.v8f16(<8 x half>, <8 x half>, <8 x float>)",
        needs=_GFX12,
    ),
}

_ELEMENTS = {"f16": "half", "f32": "float", "xf32": "float", "f64": "double", "bf16": "i16"}
_SUFFIXES = {"half": "f16", "float": "f32", "bfloat": "bf16"}
_CONSTANTS = {"i32": ("0", "1", "-16", "65"), "i16": ("0", "16384", "-16256")}
_MOST_ACCUMULATOR_WORDS = 64
_PART = 4
_SPARE_VGPRS = 24
_HALVES_TO_FLOATS = [each for each in MATRIX_INTRINSICS.values() if (each.a, each.result) == ("f16", "f32")]


@dataclass(frozen=True)
class _Vector:
    """The IR type of a fragment."""

    element: str
    count: int
    words: int

    def __str__(self) -> str:
        return self.element if self.count == 1 else f"<{self.count} x {self.element}>"

    @property
    def suffix(self) -> str:
        return f"v{self.count}" * (self.count > 1) + _SUFFIXES.get(self.element, self.element)


def _vector(intrinsic: MatrixIntrinsic, kind: str, items: int) -> _Vector:
    words = items * bits_in(kind) // 32
    if kind == "bf16" and intrinsic.needs is Feature.GFX950_INSTS:
        return _Vector("bfloat", items, words)
    if kind in _ELEMENTS:
        return _Vector(_ELEMENTS[kind], items, words)
    return _Vector("i64", 1, 2) if words == 2 and not intrinsic.is_wmma else _Vector("i32", words, words)


class _Product:
    """One intrinsic with its types, and the calls of it in one statement."""

    def __init__(self, body: Body, intrinsic: MatrixIntrinsic, wave_size: int) -> None:
        self.body, self.intrinsic, target = body, intrinsic, body.unit.target
        self.is_scaled = intrinsic.a == "f8f6f4"
        self.shares_rows = intrinsic.is_wmma and not target.has(_GFX12)
        self.kinds = [body.pick.one_of(F8F6F4) if self.is_scaled else k for k in (intrinsic.a, intrinsic.b)]
        self.factor_types = [
            _vector(intrinsic, kind, intrinsic.factor_items(target, wave_size, bits_in(kind)))
            for kind in self.kinds
        ]
        if self.is_scaled and body.pick.below(2):
            self.factor_types = [_Vector("i32", 8, 8)] * 2
        self.type = _vector(intrinsic, intrinsic.result, intrinsic.result_items(target, wave_size))
        at_once = 2 * self.type.words + sum(each.words for each in self.factor_types)
        body.unit.least_vgprs = max(body.unit.least_vgprs, at_once + _SPARE_VGPRS)
        self.is_narrow = bits_in(intrinsic.result) == 16
        self.half = body.pick.below(2) if self.is_narrow and self.shares_rows else 0
        # With these, a dozen calls in a row stay exact. In bf16 only three do.
        self.fraction_bits = 0 if self.is_narrow else 3

    def _loaded(self, words: int, shares_rows: bool, counter: Value | None = None) -> Value:
        body = self.body
        place = shared_row(body, body.input) if shares_rows else input_row(body)
        if counter:
            place = strided(body, place, counter, 8, 256, place.room)
        return load(body, place, 16 * body.pick.below(64), integer(32, words))

    def _typed(self, words: Value, type: _Vector, may_negate: bool = True) -> Operand:
        body, text = self.body, str(type)
        value = Operand(
            text, words.name if words.type.text == text else body.emit(f"bitcast {words} to {type}")
        )
        if may_negate and type.element in ("half", "float", "double") and body.maybe("negated_matrix"):
            return Operand(text, body.emit(f"fneg {value}"))
        return value

    def as_words(self, accumulator: Operand) -> Value:
        """The elements that are defined."""
        body, type = self.body, self.type
        if self.is_narrow and self.shares_rows and not self.intrinsic.name.endswith("tied"):
            type = _Vector(type.element, type.count // 2, type.words // 2)
            accumulator = Operand(
                str(type), _shuffled(body, accumulator, list(range(self.half, 2 * type.count, 2)))
            )
        words = integer(32, type.words)
        return Value(body.emit(f"bitcast {accumulator} to {words}"), words)

    def first_accumulator(self) -> Operand:
        body, type = self.body, self.type
        if body.maybe("constant_accumulator"):
            element = body.pick.one_of(
                _CONSTANTS.get(type.element, ("0.0", "2.0", "-4.0", "6.0")[: 4 - self.is_narrow])
            )
            elements = ", ".join([f"{type.element} {element}"] * type.count)
            return Operand(str(type), element if type.count == 1 else f"<{elements}>")
        words = tamed(body, self._loaded(type.words, False), self.intrinsic.result, self.fraction_bits)
        value = self._typed(words, type)
        if self.intrinsic.is_wmma and type.element in _SUFFIXES and body.maybe("negated_matrix"):
            return Operand(value.type, body.intrinsic(type, f"fabs.{type.suffix}", value))
        return value

    def factors(self, sides: list[int], counter: Value | None, earlier: Operand | None) -> list[Operand]:
        """An A for each 0 and a B for each 1. They may be made of the bits of an earlier result."""
        body, fragments = self.body, []
        for side in sides:
            count = self.factor_types[side].words
            if earlier and not self.shares_rows and body.maybe("result_as_factor"):
                words = _some_words(body, self.as_words(earlier), 0, count)
            else:
                words = self._loaded(count, self.shares_rows, counter)
            words = tamed(body, words, self.kinds[side], self.fraction_bits)
            if 16 % bits_in(self.kinds[side]) == 0 and body.maybe("shuffled_fragment"):
                words = _halves_interleaved(body, words)
            fragments.append(words)
        if body.maybe("matrix_from_lds"):
            fragments = through_lds(body, fragments, self.shares_rows)
        return [
            self._typed(each, self.factor_types[side]) for each, side in zip(fragments, sides, strict=True)
        ]

    def call(self, a: Operand, b: Operand, c: Operand) -> Operand:
        intrinsic, pick = self.intrinsic, self.body.pick
        overloads, arguments = [self.type, self.factor_types[0]], list[Typed]((a, b, c))
        if self.is_scaled:
            overloads = self.factor_types
            arguments += [*(number(F8F6F4.index(kind)) for kind in self.kinds), *self._scales()]
        elif not intrinsic.is_wmma:
            overloads = []
            arguments += map(number, self._broadcasts() if self.body.maybe("matrix_broadcast") else (0, 0, 0))
        elif intrinsic.result == "i32":
            arguments = [flag(pick.below(2)), a, flag(pick.below(2)), b, c, flag(pick.below(2))]
        elif self.is_narrow:
            arguments.append(flag(pick.below(2) if intrinsic.name.endswith("tied") else self.half))
        name = ".".join(["amdgcn", intrinsic.name, *(type.suffix for type in overloads)])
        return Operand(c.type, self.body.intrinsic(self.type, name, *arguments))

    def _broadcasts(self) -> tuple[int, int, int]:
        """`cbsz`, `abid` and `blgp`, where AMD's calculator says that the opcode has them."""
        intrinsic, pick = self.intrinsic, self.body.pick
        is_gfx940_up = self.body.unit.target.has(Feature.GFX940_INSTS)
        if intrinsic.a == "f64":
            # The third bit would negate C, and the sign of a sum of zeros is open if that gives -0.
            return 0, 0, pick.below(4) * is_gfx940_up
        cbsz = pick.below(intrinsic.blocks.bit_length())
        has_patterns = not is_gfx940_up or intrinsic.blocks > 1 or intrinsic.a == "f32"
        return cbsz, pick.below(1 << cbsz), pick.below(8) * has_patterns

    def _scales(self) -> list[Value]:
        """For A and for B, a byte's number and a word in whose bytes the scales are 1/2 or 1."""
        body, form = self.body, self.body.pick.below(4)
        if not form:
            return [number(0)] * 4

        def scale() -> Value:
            if form == 1:
                return number(0x7E7E7E7E | body.pick.below(1 << 32) & 0x01010101)
            return with_fields(body, scalar(body, I32, uniform=form == 2), 8, 1, 0x7E)

        return [number(body.pick.below(4)), scale(), number(body.pick.below(4)), scale()]


def _shuffled(body: Body, vector: Typed, lanes: list[int]) -> str:
    mask = integer(32, len(lanes))
    return body.emit(f"shufflevector {vector}, {vector.type} poison, {mask} {mask.literal(lanes)}")


def _halves_interleaved(body: Body, words: Value) -> Value:
    """Transposes in registers, as a kernel does with a tile whose rows are the columns that it needs."""
    count = words.type.lanes
    halves = body.cast("bitcast", words, integer(16, 2 * count))
    lanes = [lane for first in range(count) for lane in (first + count, first)]
    return body.cast("bitcast", Value(_shuffled(body, halves, lanes), halves.type), words.type)


def _some_words(body: Body, words: Value, first: int, count: int) -> Value:
    if count == 1:
        return body.extract(words, first)
    lanes = [(first + step) % words.type.lanes for step in range(count)]
    return Value(_shuffled(body, words, lanes), integer(32, count))


def _pick_product(body: Body, among: Iterable[MatrixIntrinsic]) -> _Product | None:
    target, pick = body.unit.target, body.pick
    wave_size = body.unit.wave_size()

    def is_usable(intrinsic: MatrixIntrinsic) -> bool:
        if not intrinsic.is_wmma:
            return pick.has("scaled_mfma" if intrinsic.a == "f8f6f4" else "mfma")
        return (
            pick.has("tied_wmma")
            if "tied" in intrinsic.name
            else pick.has("gfx11_wmma") or pick.has("gfx12_wmma")
        )

    usable = [each for each in among if each.runs_on(target) and is_usable(each)]
    if not (usable and wave_size and is_whole(body)):
        return None
    kind = pick.one_of(sorted({each.a for each in usable}))
    return _Product(body, pick.one_of([each for each in usable if each.a == kind]), wave_size)


_Step = Callable[[list[Operand], Value | None], list[Operand]]
"""From the accumulators, and the number of a loop's round, to their next values."""


def _in_loop(body: Body, step: _Step, initial: list[Operand]) -> list[Operand]:
    before, latest = body.block, list[Operand]()

    def work(counter: Value) -> None:
        head, phase = len(body.lines), body.phase
        carried = [Operand(each.type, body.fresh("accumulator")) for each in initial]
        latest.extend(step(carried, counter))
        restore(body, phase)
        body.lines[head:head] = [
            f"  {own.text} = phi {own.type} [ {first.text}, {before} ], [ {last.text}, {body.block} ]"
            for own, first, last in zip(carried, initial, latest, strict=True)
        ]

    counted_loop(body, True, work)
    return latest


def _in_branch(body: Body, step: _Step, initial: list[Operand]) -> list[Operand]:
    jump = two_way(condition(body, uniform=True))
    [changed], blocks = fork(body, jump, inner(body, uniform=True), (lambda: step(initial, None), None))
    return [
        Operand(old.type, phi(body, old.type, (new.text, old.text), blocks))
        for new, old in zip(changed, initial, strict=True)
    ]


def matrix_product(body: Body) -> None:
    """Up to 2 x 2 accumulators, to which products are added: at once, in a loop, or in a uniform branch."""
    product = _pick_product(body, MATRIX_INTRINSICS.values())
    if product is None:
        return loads(body)
    pick = body.pick
    rows = pick.between(1, 2)
    columns = pick.between(1, min(2, _MOST_ACCUMULATOR_WORDS // (rows * product.type.words)))
    accumulators = [product.first_accumulator() for _ in range(rows * columns)]
    first = list(accumulators)

    def step(current: list[Operand], counter: Value | None) -> list[Operand]:
        factors = product.factors(
            [0] * rows + [1] * columns, counter, None if current == first else current[0]
        )
        pairs = [(a, b) for a in factors[:rows] for b in factors[rows:]]
        results = [product.call(a, b, c) for (a, b), c in zip(pairs, current, strict=True)]
        if body.unit.interleaves:
            interleave(body)
        if body.context.depth > depth:
            statements(body, 0, 1)
        return results

    depth = body.context.depth
    for position in range(pick.between(1, 3)):
        form = pick.below(3) if depth < MAX_DEPTH else 0
        if form == 1 and position < 2 and product.intrinsic.result != "bf16":
            accumulators = _in_loop(body, step, accumulators)
        else:
            accumulators = _in_branch(body, step, accumulators) if form == 2 else step(accumulators, None)
    for words in map(product.as_words, accumulators):
        for start in range(0, words.type.lanes, _PART):
            body.owe(_some_words(body, words, start, min(_PART, words.type.lanes)))
    return None


def _weights(body: Body, scores: Operand, product: _Product, first: int) -> Operand:
    """A factor of exponentials of some scores, as in a softmax. They are scaled to below 4."""
    type = product.factor_types[0]
    wide = _Vector("float", type.count, type.count)
    some = _shuffled(body, scores, [(first + lane) % product.type.count for lane in range(type.count)])
    scale = ", ".join([f"float {2.0**-7}"] * type.count)
    scaled = Operand(str(wide), body.emit(f"fmul {wide} {some}, <{scale}>"))
    powers = body.intrinsic(wide, f"exp2.{wide.suffix}", scaled)
    return Operand(str(type), body.emit(f"fptrunc {wide} {powers} to {type}"))


def attention(body: Body) -> None:
    """Two products with a softmax between them. The result has only a bound, so it goes straight out."""
    product = _pick_product(body, _HALVES_TO_FLOATS)
    # Where lanes must share the rows of a factor, results cannot be one.
    if (
        not product
        or product.shares_rows
        or body.context.looping
        or not has_room(body, 4 * product.type.words)
    ):
        return loads(body)
    steps, zero = body.pick.between(1, 4), Operand(str(product.type), "zeroinitializer")
    queries, keys, *values = product.factors([0] + [1] * (1 + steps), None, None)
    scores, total = product.call(queries, keys, zero), zero
    for step, value in enumerate(values):
        weights = _weights(body, scores, product, step * product.factor_types[0].count)
        total = product.call(weights, value, total)
    if body.unit.interleaves:
        interleave(body)
    store_result(body, total, integer(32, product.type.words))
    return None
