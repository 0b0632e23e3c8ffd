"""What one program is made of, and what is visible at a point in it."""

from dataclasses import dataclass, field, replace
from random import Random

from .operations import Family
from .types import (
    BOOL,
    F16,
    F32,
    F64,
    FLOATS,
    I32,
    I64,
    U32,
    U64,
    Array,
    Matrix,
    Scalar,
    Struct,
    Type,
    Vector,
)

WORKGROUP_SIZES = (
    *((32, 1, 1), (64, 1, 1), (64, 1, 1), (96, 1, 1), (1, 1, 1), (7, 1, 1), (45, 1, 1)),
    *((8, 8, 1), (6, 7, 1), (4, 3, 4), (2, 2, 16)),
)


class Profile:
    """Each program leaves out some features, which makes the others meet more often."""

    def __init__(self, rng: Random) -> None:
        self.rng = rng
        optional = [scalar for scalar in (I32, I64, U64, F16, F32, F64) if rng.random() < 0.45]
        self.numbers: list[Scalar] = [U32, *optional]
        self.vector_share = rng.choice((0, 0, 0.15, 0.4))
        self.families = {
            Family.OPERATOR: 10.0,
            Family.CONVERSION: rng.choice((1, 3, 6)),
            Family.VECTOR: 10 * self.vector_share,
            Family.BUILTIN: rng.choice((0, 2, 6)),
            Family.LIBRARY: rng.choice((0, 0, 0, 1.5)),
            Family.SUBGROUP: rng.choice((0, 0, 0.5, 2)),
        }
        self.workgroup_size = rng.choice(WORKGROUP_SIZES)
        self.invocations = self.workgroup_size[0] * self.workgroup_size[1] * self.workgroup_size[2]
        self.groups = rng.choice(((1, 1, 1), (2, 1, 1), (1, 2, 1), (1, 1, 2)))
        self.structs: list[Struct] = []
        # Roughly how many more scalar operations the program may get, after inlining.
        self.budget = 0
        self.names = 0

    def fresh_name(self, prefix: str) -> str:
        self.names += 1
        return f"{prefix}_{self.names}"

    def scalar(self, in_buffer: bool = False) -> Scalar:
        if not in_buffer and self.rng.random() < 0.15:
            return BOOL
        return self.rng.choice(self.numbers)

    def plain_type(self, in_buffer: bool = False) -> Type:
        """A scalar, a vector or a matrix."""
        scalar = self.scalar(in_buffer)
        if self.rng.random() >= self.vector_share:
            return scalar
        vector = Vector(scalar, self.rng.randint(2, 4))
        if scalar in FLOATS and self.rng.random() < 0.25:
            return Matrix(vector, self.rng.randint(2, 4))
        return vector

    def any_type(self, in_buffer: bool = False) -> Type:
        roll = self.rng.random()
        if roll < 0.06 and self.structs:
            return self.rng.choice(self.structs)
        if roll < 0.18:
            return Array(self.plain_type(in_buffer), self.rng.randint(1, 6))
        return self.plain_type(in_buffer)


@dataclass(frozen=True)
class Variable:
    """Anything that can be read: `text` may be more than a name."""

    text: str
    type: Type
    writable: bool = False
    # Whether its address is a ptr<function>.
    local: bool = False
    # Whether it must get an index that is computed at run time before any other use.
    table: bool = False


@dataclass(frozen=True)
class Function:
    name: str
    result: Type
    parameters: list[Type]
    # It ends with a parameter that points to this. Only one, so that none can alias.
    pointee: Type | None
    cost: int


@dataclass
class Scope:
    variables: list[Variable]
    functions: list[Function] = field(default_factory=list)
    # Whether all invocations of the workgroup get here together.
    uniform: bool = False
    depth: int = 0
    loops: int = 0
    # Which of `break;` and `continue;` are allowed.
    jumps: tuple[str, ...] = ()
    # The template of an early return, if one is allowed, and the type of its $0.
    leave: tuple[str, Type] | None = None

    def nested(self, *declared: Variable) -> "Scope":
        return replace(self, variables=[*self.variables, *declared], depth=self.depth + 1)

    def divergent(self, *declared: Variable) -> "Scope":
        return replace(self.nested(*declared), uniform=False)
