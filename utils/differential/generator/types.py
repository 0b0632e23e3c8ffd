"""WGSL's types and their layout in memory."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from typing import TypeAlias


def round_up(value: int, multiple: int) -> int:
    return -(-value // multiple) * multiple


@dataclass(frozen=True, eq=False)
class Scalar:
    name: str
    size: int
    suffix: str
    # Its code in the `struct` module.
    code: str

    @property
    def bits(self) -> int:
        return 8 * self.size

    def __str__(self) -> str:
        return self.name


@dataclass(frozen=True)
class Vector:
    element: Scalar
    count: int

    def __str__(self) -> str:
        return f"vec{self.count}<{self.element}>"


@dataclass(frozen=True)
class Matrix:
    """`count` columns."""

    element: Vector
    count: int

    def __str__(self) -> str:
        return f"mat{self.count}x{self.element.count}<{self.element.element}>"


@dataclass(frozen=True)
class Array:
    element: "Type"
    count: int

    def __str__(self) -> str:
        return f"array<{self.element}, {self.count}>"


@dataclass(frozen=True)
class Struct:
    """Its members are called m0, m1 and so on."""

    name: str
    members: tuple["Type", ...]

    def __str__(self) -> str:
        return self.name

    def declaration(self) -> str:
        members = ", ".join(f"m{i}: {member}" for i, member in enumerate(self.members))
        return f"struct {self.name} {{ {members} }}"


Type: TypeAlias = Scalar | Vector | Matrix | Array | Struct

BOOL = Scalar("bool", 4, "", "I")
I32, U32 = Scalar("i32", 4, "i", "i"), Scalar("u32", 4, "u", "I")
I64, U64 = Scalar("i64", 8, "li", "q"), Scalar("u64", 8, "lu", "Q")
F16, F32, F64 = Scalar("f16", 2, "h", "e"), Scalar("f32", 4, "f", "f"), Scalar("f64", 8, "lf", "d")
INTEGERS = (I32, U32, I64, U64)
FLOATS = (F16, F32, F64)
SIGNED = (I32, I64, *FLOATS)
SCALARS = (BOOL, *INTEGERS, *FLOATS)


def shaped(scalar: Scalar, count: int) -> Scalar | Vector:
    return scalar if count == 1 else Vector(scalar, count)


def align_of(type_: Type) -> int:
    match type_:
        case Scalar():
            return type_.size
        case Vector():
            return type_.element.size * round_up(type_.count, 2)
        case Struct():
            return max(map(align_of, type_.members))
    return align_of(type_.element)


def size_of(type_: Type) -> int:
    if isinstance(type_, Scalar):
        return type_.size
    _, last, offset = parts(type_)[-1]
    end = offset + size_of(last)
    return end if isinstance(type_, Vector) else round_up(end, align_of(type_))


@cache
def parts(type_: Type) -> list[tuple[str, Type, int]]:
    """The accessor, type and offset of each component."""
    if isinstance(type_, Scalar):
        return []
    if isinstance(type_, Struct):
        named = [(f".m{i}", member) for i, member in enumerate(type_.members)]
    elif isinstance(type_, Vector):
        named = [(f".{letter}", type_.element) for letter in "xyzw"[: type_.count]]
    else:
        named = [(f"[{i}]", type_.element) for i in range(type_.count)]
    result: list[tuple[str, Type, int]] = []
    end = 0
    for accessor, part in named:
        offset = round_up(end, align_of(part))
        result.append((accessor, part, offset))
        end = offset + size_of(part)
    return result


def leaves(type_: Type, path: str = "", base: int = 0) -> Iterator[tuple[str, Scalar, int]]:
    """The accessors, type and offset of each scalar."""
    if isinstance(type_, Scalar):
        yield path, type_, base
    for accessor, part, offset in parts(type_):
        yield from leaves(part, path + accessor, base + offset)


@cache
def contents(type_: Type) -> frozenset[Type]:
    """The type itself, and all that can be reached in it."""
    return frozenset([type_]).union(*(contents(part) for _, part, _ in parts(type_)))
