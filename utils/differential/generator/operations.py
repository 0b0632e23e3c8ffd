"""Every operator, conversion and built-in function, as overloads by result type."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum, auto
from functools import cache
from itertools import product

from .support import HALF2, SHUFFLES, shuffle_name
from .tree import placeholders
from .types import (
    BOOL,
    F16,
    F32,
    F64,
    FLOATS,
    I32,
    I64,
    INTEGERS,
    SCALARS,
    SIGNED,
    U32,
    U64,
    Matrix,
    Scalar,
    Type,
    Vector,
    contents,
    shaped,
)


class Family(Enum):
    """A program draws a weight for each."""

    OPERATOR = auto()
    CONVERSION = auto()
    VECTOR = auto()
    BUILTIN = auto()
    LIBRARY = auto()
    SUBGROUP = auto()


class Rule(Enum):
    ANY = auto()
    NONZERO = auto()
    SHIFT = auto()


@dataclass(frozen=True)
class MayBeLiteral:
    """Other operands are never constant, since WGSL rejects many constant expressions."""

    type: Scalar | Vector
    rule: Rule = Rule.ANY


class Overload:
    def __init__(
        self, family: Family, template: str, result: Type, *operands: Type | MayBeLiteral
    ) -> None:
        """`template` may be just a function's name. `#` in it is any number from 1 to 31."""
        if template.isidentifier():
            template += f"({placeholders(len(operands))})"
        self.family, self.template, self.result, self.operands = family, template, result, operands
        types = [each.type if isinstance(each, MayBeLiteral) else each for each in operands]
        self.scalars = {t for each in types for t in contents(each) if isinstance(t, Scalar)}


def operators(scalar: Scalar, count: int) -> Iterator[Overload]:
    t, condition = shaped(scalar, count), shaped(BOOL, count)
    any_t = MayBeLiteral(t)

    def row(template: str, *operands: Type | MayBeLiteral) -> Overload:
        return Overload(Family.OPERATOR, template, t, *operands)

    yield row("select", any_t, any_t, condition)
    yield row("select", any_t, any_t, BOOL)
    if scalar is BOOL:
        yield row("(!$0)", t)
        for symbol in ("&", "|", "==", "!=") + (("&&", "||") * 2 if count == 1 else ()):
            yield row(f"($0 {symbol} $1)", t, t)
        return
    for symbol in ("<", "<=", ">", ">=", "==", "!="):
        yield Overload(Family.OPERATOR, f"($0 {symbol} $1)", condition, t, any_t)
    for symbol in "+-*":
        yield row(f"($0 {symbol} $1)", t, any_t)
        yield row(f"($0 {symbol} $1)", MayBeLiteral(scalar), t)
        yield row(f"($0 * $1 {symbol} $2)", t, any_t, any_t)
    yield row("($0 / $1)", t, MayBeLiteral(t, Rule.NONZERO))
    if scalar in SIGNED:
        yield row("(-$0)", t)
    if scalar in INTEGERS:
        yield row("($0 % $1)", t, MayBeLiteral(t, Rule.NONZERO))
        yield row("(~$0)", t)
        for symbol in "&|^":
            yield row(f"($0 {symbol} $1)", t, any_t)
        for symbol in ("<<", ">>"):
            yield row(f"($0 {symbol} $1)", t, MayBeLiteral(shaped(U32, count), Rule.SHIFT))


def conversions(scalar: Scalar, count: int) -> Iterator[Overload]:
    t = shaped(scalar, count)
    for source in SCALARS:
        if source is not scalar:
            yield Overload(Family.CONVERSION, f"{t}($0)", t, shaped(source, count))


def reinterpretations() -> Iterator[Overload]:
    tamed: dict[Type, str] = {F32: "tame_f32($0)", F64: "tame_f64($0)", HALF2: "tame_half2($0)"}
    words: tuple[Type, ...] = (I32, U32, F32, HALF2)
    double_words: tuple[Type, ...] = (I64, U64, F64, Vector(U32, 2))
    for to, source in (*product(words, words), *product(double_words, double_words)):
        if to != source:
            template = f"bitcast<{to}>({tamed.get(source, '$0')})"
            yield Overload(Family.CONVERSION, template, to, source)
    packed = {"4x8snorm": Vector(F32, 4), "4x8unorm": Vector(F32, 4), "4xI8": Vector(I32, 4)}
    packed |= {"2x16snorm": Vector(F32, 2), "2x16unorm": Vector(F32, 2), "4xU8": Vector(U32, 4)}
    for form, vector in packed.items():
        yield Overload(Family.BUILTIN, f"pack{form}", U32, vector)
        yield Overload(Family.BUILTIN, f"unpack{form}", vector, U32)
    yield Overload(Family.BUILTIN, "pack4xI8Clamp", U32, Vector(I32, 4))
    yield Overload(Family.BUILTIN, "pack4xU8Clamp", U32, Vector(U32, 4))
    yield Overload(Family.BUILTIN, "unpack2x16float", Vector(F32, 2), U32)
    yield Overload(Family.BUILTIN, "pack2x16float(vec2(tame_f32($0), tame_f32($1)))", U32, F32, F32)
    yield Overload(Family.BUILTIN, "dot4U8Packed", U32, U32, MayBeLiteral(U32))
    yield Overload(Family.BUILTIN, "dot4I8Packed", I32, U32, MayBeLiteral(U32))


def integer_builtins(scalar: Scalar, count: int) -> Iterator[Overload]:
    t = shaped(scalar, count)
    for name in ("countOneBits", "countLeadingZeros", "countTrailingZeros", "reverseBits"):
        yield Overload(Family.BUILTIN, name, t, t)
    for name in ("firstLeadingBit", "firstTrailingBit"):
        yield Overload(Family.BUILTIN, name, t, t)
    yield Overload(Family.BUILTIN, "extractBits($0, $1 & 63u, $2 & 63u)", t, t, U32, U32)
    yield Overload(Family.BUILTIN, "extractBits($0, #u / 2u, #u / 2u)", t, t)
    yield Overload(Family.BUILTIN, "insertBits($0, $1, $2 & 63u, $3 & 63u)", t, t, t, U32, U32)
    yield Overload(Family.BUILTIN, "insertBits($0, $1, #u / 2u, #u / 2u)", t, t, MayBeLiteral(t))


def float_builtins(scalar: Scalar, count: int) -> Iterator[Overload]:
    t, exponent = shaped(scalar, count), shaped(I32, count)
    for name in "ceil floor round trunc fract saturate degrees radians sqrt".split():
        yield Overload(Family.BUILTIN, name, t, t)
    for name in ("fma", "mix"):
        yield Overload(Family.BUILTIN, name, t, t, MayBeLiteral(t), MayBeLiteral(t))
    yield Overload(Family.BUILTIN, "step", t, MayBeLiteral(t), t)
    yield Overload(Family.BUILTIN, "smoothstep", t, t, t, t)
    yield Overload(Family.BUILTIN, "length", scalar, t)
    yield Overload(Family.BUILTIN, "distance", scalar, t, t)
    if scalar is F32:
        yield Overload(Family.BUILTIN, "quantizeToF16", t, t)
    # Each component repeats a library routine, so wide vectors would cost much and add nothing.
    if count > 2:
        return
    unary = "exp exp2 log log2 inverseSqrt sin cos tan asin acos atan sinh cosh tanh"
    for name in (*unary.split(), "asinh", "acosh", "atanh"):
        yield Overload(Family.LIBRARY, name, t, t)
    for template in ("modf($0).fract", "modf($0).whole", "frexp($0).fract"):
        yield Overload(Family.LIBRARY, template, t, t)
    for template in ("pow", "atan2", "($0 % $1)"):
        yield Overload(Family.LIBRARY, template, t, t, t)
    yield Overload(Family.LIBRARY, "frexp($0).exp", exponent, t)
    yield Overload(Family.LIBRARY, "ldexp", t, t, exponent)


def numeric_builtins(scalar: Scalar, count: int) -> Iterator[Overload]:
    t = shaped(scalar, count)
    yield Overload(Family.BUILTIN, "abs", t, t)
    for name in ("min", "max"):
        yield Overload(Family.OPERATOR, name, t, t, MayBeLiteral(t))
    yield Overload(Family.BUILTIN, "clamp", t, t, MayBeLiteral(t), t)
    if scalar in SIGNED:
        yield Overload(Family.BUILTIN, "sign", t, t)
    yield from (float_builtins if scalar in FLOATS else integer_builtins)(scalar, count)


def vector_operations(t: Vector) -> Iterator[Overload]:
    scalar = t.element

    def row(template: str, result: Type, *operands: Type | MayBeLiteral) -> Overload:
        return Overload(Family.VECTOR, template, result, *operands)

    rest = [MayBeLiteral(scalar)] * (t.count - 1)
    yield row(f"{t}($0)", t, scalar)
    yield row(f"{t}({placeholders(t.count)})", t, scalar, *rest)
    yield row(f"{t}($0, $1)", t, MayBeLiteral(scalar), shaped(scalar, t.count - 1))
    yield row(f"$0.{'xyzw'[t.count - 1]}", scalar, t)
    for swizzle, source in (("yxxy", 2), ("zxyz", 3), ("wzyx", 4)):
        yield row(f"$0.{swizzle[: t.count]}", t, Vector(scalar, source))
    if scalar is BOOL:
        yield from (row("any", BOOL, t), row("all", BOOL, t))
        return
    yield row("dot", scalar, t, MayBeLiteral(t))
    if scalar in FLOATS:
        yield row("normalize", t, t)
        yield row("reflect", t, t, t)
        yield row("refract", t, t, t, scalar)
        yield row("faceForward", t, t, t, t)
        if t.count == 3:
            yield row("cross", t, t, t)


def matrix_operations(t: Matrix) -> Iterator[Overload]:
    column, scalar = t.element, t.element.element
    row_type = Vector(scalar, t.count)

    def row(template: str, result: Type, *operands: Type) -> Overload:
        return Overload(Family.VECTOR, template, result, *operands)

    yield from (row("($0 + $1)", t, t, t), row("($0 - $1)", t, t, t))
    yield row("($0 * $1)", t, t, scalar)
    yield row("($0 * $1)", t, Matrix(column, 2), Matrix(Vector(scalar, 2), t.count))
    yield row("($0 * $1)", column, t, row_type)
    yield row("($0 * $1)", row_type, column, t)
    yield row("transpose", t, Matrix(row_type, column.count))
    if t.count == column.count:
        yield row("determinant", scalar, t)


def subgroup_operations(scalar: Scalar, count: int) -> Iterator[Overload]:
    t = shaped(scalar, count)
    names = "Add Mul Min Max InclusiveAdd ExclusiveAdd InclusiveMul ExclusiveMul BroadcastFirst"
    for name in (*names.split(), *(("And", "Or", "Xor") if scalar in INTEGERS else ())):
        yield Overload(Family.SUBGROUP, f"subgroup{name}", t, t)
    for name in SHUFFLES:
        yield Overload(Family.SUBGROUP, f"{shuffle_name(name, t)}($0, #u)", t, t)


def all_overloads() -> Iterator[Overload]:
    yield from reinterpretations()
    yield Overload(Family.SUBGROUP, "subgroupAll", BOOL, BOOL)
    yield Overload(Family.SUBGROUP, "subgroupAny", BOOL, BOOL)
    yield Overload(Family.SUBGROUP, "subgroupElect", BOOL)
    yield Overload(Family.SUBGROUP, "subgroupBallot($0).x", U32, BOOL)
    for scalar, count in product(SCALARS, (1, 2, 3, 4)):
        yield from operators(scalar, count)
        yield from conversions(scalar, count)
        if scalar is not BOOL:
            yield from numeric_builtins(scalar, count)
        if scalar is not BOOL and count <= 2:
            yield from subgroup_operations(scalar, count)
        if count > 1:
            yield from vector_operations(Vector(scalar, count))
    for scalar, rows, columns in product((F16, F32, F64), (2, 3, 4), (2, 3, 4)):
        yield from matrix_operations(Matrix(Vector(scalar, rows), columns))


@cache
def overloads(scalars: frozenset[Scalar]) -> dict[tuple[Family, Type], list[Overload]]:
    """Those whose operands need only `scalars`."""
    table = defaultdict(list)
    for overload in ALL:
        if overload.scalars <= scalars:
            table[overload.family, overload.result].append(overload)
    return dict(table)


ALL = list(all_overloads())
