"""Random statements by which invocations affect each other, free of races.

Between barriers, an invocation touches only its own element of `tile` and of `outputs`. Each shared
atomic gets one commutative operation, and nobody looks at it while it may change.
"""

from .context import Scope
from .statements import Statements
from .tree import Node
from .types import I32, I64, U32, U64, Scalar, Struct, Type

COMMUTATIVE = ("Add", "Max", "Min", "And", "Or", "Xor")
ATOMIC_TYPES = (U32, I32, U64, I64)
# How many cells each operation has.
CELLS = 2


def atomics_declaration(name: str, own: int) -> str:
    """A structure with shared cells of each type, and `own` that each have one user."""
    members = [
        f"{use}_{scalar}: array<atomic<{scalar}>, {count}>"
        for scalar in ATOMIC_TYPES
        for use, count in (("all", CELLS * len(COMMUTATIVE)), ("own", own))
    ]
    return f"struct {name} {{ {', '.join(members)} }}"


def atomics_size(own: int) -> int:
    return sum(scalar.size for scalar in ATOMIC_TYPES) * (CELLS * len(COMMUTATIVE) + own)


class Sharing:
    def __init__(self, statements: Statements, tile: Type, output: Struct) -> None:
        self.statements, self.tile, self.output = statements, tile, output
        self.profile, self.rng, self.value = statements.profile, statements.rng, statements.value

    def atomic_type(self) -> Scalar:
        return self.rng.choice([each for each in ATOMIC_TYPES if each in self.profile.numbers])

    def update_shared_atomic(self, scope: Scope) -> list[Node]:
        scalar, operation = self.atomic_type(), self.rng.choice(COMMUTATIVE)
        first = CELLS * COMMUTATIVE.index(operation)
        if operation == "Add" and self.rng.random() < 0.3:
            operation = "Sub"
        index = self.rng.choice((f"{first}u + $1 % {CELLS}u", f"{first}u", "$1 | 0x40u"))
        cell = f"{self.rng.choice(('totals', 'counters'))}.all_{scalar}[{index}]"
        operands = [self.value(scope, scalar, 2), self.value(scope, U32, 1)]
        return [Node(f"atomic{operation}(&{cell}, $0);", operands)]

    def update_own_atomic(self, scope: Scope) -> list[Node]:
        scalar = self.atomic_type()
        cell = self.rng.choice((f"&totals.own_{scalar}[gid]", f"&counters.own_{scalar}[lid]"))
        operands = [self.value(scope, scalar, 2), self.value(scope, scalar, 0)]
        operation = self.rng.choice((*COMMUTATIVE, "Sub", "Exchange", "Store", "Load", "Compare"))
        if operation == "Store":
            return [Node(f"atomicStore({cell}, $0);", operands)]
        template = {
            "Load": f"atomicLoad({cell})",
            "Compare": f"atomicCompareExchangeWeak({cell}, $1 & 1, $0).old_value",
        }.get(operation, f"atomic{operation}({cell}, $0)")
        return [self.statements.bind(scope, scalar, Node(template, operands, scalar), "let")]

    def store_out_of_range(self, scope: Scope) -> list[Node]:
        member = self.rng.randrange(len(self.output.members))
        beyond = self.rng.choice(("$0 | 0x10000000u", "arrayLength(&outputs) + $0 % 3u"))
        index = f"select(gid, {beyond}, $1)"
        operands = [
            self.value(scope, U32, 1),
            self.statements.expressions.condition(scope),
            self.value(scope, self.output.members[member], 2),
        ]
        return [Node(f"outputs[{index}].m{member} = $2;", operands)]

    def read_between_barriers(self, scope: Scope) -> list[Node]:
        """Only for uniform control flow."""
        count, member = self.profile.invocations, self.rng.randrange(len(self.output.members))
        scalar = self.atomic_type()
        choices: list[tuple[str, Type, str]] = [
            ("workgroup", self.tile, f"tile[at % {count + self.rng.choice((0, 0, 3))}u]"),
            ("workgroup", self.tile, f"tile[(lid + {self.rng.randint(1, 40)}u) % {count}u]"),
            ("workgroup", self.tile, f"workgroupUniformLoad(&tile[params.m0 % {count}u])"),
            ("workgroup", scalar, f"atomicLoad(&counters.all_{scalar}[at % 12u])"),
            (
                "storage",
                self.output.members[member],
                f"outputs[gid - lid + at % {count}u].m{member}",
            ),
        ]
        space, type_, read = self.rng.choice(choices)
        write = Node("tile[lid] = $0;", [self.value(scope, self.tile, 2)])
        at = self.value(scope, U32, 1)
        result = self.statements.bind(scope, type_, Node(f"{type_}()"))
        lines = ("{", "let at = $0;", f"{space}Barrier();", f"{result.declares} = {read};")
        return [write, result, Node("\n".join((*lines, f"{space}Barrier();", "}")), [at])]
