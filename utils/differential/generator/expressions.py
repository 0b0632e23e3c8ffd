"""Random expressions. None is a constant expression unless its name says so."""

from collections.abc import Sequence

from .context import Function, Profile, Scope, Variable
from .operations import Family, MayBeLiteral, Overload, Rule, overloads
from .tree import Node, placeholders
from .types import BOOL, I32, U32, Scalar, Struct, Type, Vector, contents, parts
from .values import literal


def access(base: Node, accessor: str, *indices: Node) -> Node:
    return Node("$0" + accessor, [base, *indices])


class Expressions:
    def __init__(self, profile: Profile) -> None:
        self.profile, self.rng = profile, profile.rng
        self.overloads = overloads(frozenset([BOOL, *profile.numbers]))

    def value(self, scope: Scope, type_: Type, depth: int = 3) -> Node:
        self.profile.budget -= max(1, len(parts(type_)))
        node = None
        if depth > 0 and self.rng.random() < 0.8:
            node = self.call(scope, type_, depth - 1) or self.operation(scope, type_, depth - 1)
        node = node or self.read(scope, type_, depth - 1) or self.construct(scope, type_, depth - 1)
        node.type = type_
        return node

    def condition(self, scope: Scope) -> Node:
        """More often true for some lanes and false for others than any bool is."""
        if self.rng.random() < 0.5:
            return self.value(scope, BOOL, 2)
        template = f"(($0 + lid) % {self.rng.randint(2, 5)}u {self.rng.choice(('==', '!='))} 0u)"
        return Node(template, [self.value(scope, U32, 1)], BOOL)

    def index(self, scope: Scope, count: int, depth: int) -> Node:
        """Mostly below `count`."""
        roll = self.rng.random()
        if roll < 0.15 and I32 in self.profile.numbers:
            return Node(f"$0 % {count + 1}i", [self.value(scope, I32, depth)])
        template = "$0" if roll < 0.25 else f"$0 % {count + 2 * (roll < 0.45)}u"
        return Node(template, [self.value(scope, U32, depth)])

    def pick(self, candidates: Sequence[Variable]) -> Variable:
        """Prefers recent variables, so that values build on each other."""
        return candidates[int(len(candidates) * self.rng.random() ** 0.6)]

    def place(self, scope: Scope, variable: Variable, type_: Type, depth: int) -> Node:
        """A path to some `type_` in the variable."""
        node, current, dynamic = Node(variable.text), variable.type, variable.table
        while current != type_:
            choices = [part for part in parts(current) if type_ in contents(part[1])]
            accessor, inner, _ = self.rng.choice(choices)
            share = 0.1 if isinstance(current, Vector) else 0.6
            if not isinstance(current, Struct) and depth >= 0:
                dynamic = dynamic or self.rng.random() < share
            if dynamic:
                node = access(node, "[$1]", self.index(scope, len(choices), depth - 1))
            else:
                node = access(node, accessor)
            current, dynamic = inner, False
        return node

    def read(self, scope: Scope, type_: Type, depth: int) -> Node | None:
        candidates = [
            variable
            for variable in scope.variables
            if type_ in contents(variable.type)
            and not (variable.table and (depth < 0 or variable.type == type_))
        ]
        return self.place(scope, self.pick(candidates), type_, depth) if candidates else None

    def construct(self, scope: Scope, type_: Type, depth: int) -> Node:
        if isinstance(type_, Scalar):
            return Node(f"{type_}($0 & 5u)", [self.value(scope, U32, depth)])
        members = [self.value(scope, part, min(depth, 1)) for _, part, _ in parts(type_)]
        return Node(f"{type_}({placeholders(len(members))})", members)

    def operation(self, scope: Scope, type_: Type, depth: int) -> Node | None:
        weights = self.profile.families
        families = [each for each in Family if weights[each] and (each, type_) in self.overloads]
        if not families:
            return None
        [family] = self.rng.choices(families, [weights[each] for each in families])
        overload = self.rng.choice(self.overloads[family, type_])
        self.profile.budget -= {Family.LIBRARY: 25, Family.SUBGROUP: 10}.get(family, 0)
        return self.apply(scope, overload, depth)

    def apply(self, scope: Scope, overload: Overload, depth: int) -> Node:
        template = overload.template.replace("#", str(self.rng.randint(1, 31)))
        return Node(template, [self.operand(scope, each, depth) for each in overload.operands])

    def operand(self, scope: Scope, operand: Type | MayBeLiteral, depth: int) -> Node:
        if not isinstance(operand, MayBeLiteral):
            return self.value(scope, operand, depth)
        if self.rng.random() < 0.65:
            return self.value(scope, operand.type, depth)
        if operand.rule is Rule.SHIFT:
            return Node(f"{operand.type}({self.rng.randrange(32)})")
        return Node(literal(self.rng, operand.type, nonzero=operand.rule is Rule.NONZERO))

    def call(self, scope: Scope, type_: Type, depth: int) -> Node | None:
        functions = [function for function in scope.functions if function.result == type_]
        if not functions or self.rng.random() < 0.85:
            return None
        return self.call_of(scope, self.rng.choice(functions), depth)

    def call_of(self, scope: Scope, function: Function, depth: int) -> Node | None:
        targets = [v for v in scope.variables if v.local and function.pointee in contents(v.type)]
        # A vector's component has no address.
        if isinstance(function.pointee, Scalar):
            targets = [variable for variable in targets if not has_vector(variable.type)]
        if function.cost > self.profile.budget or (function.pointee and not targets):
            return None
        self.profile.budget -= function.cost
        arguments = [self.value(scope, type_, min(depth, 1)) for type_ in function.parameters]
        if function.pointee:
            target = self.place(scope, self.pick(targets), function.pointee, 1)
            arguments.append(Node("&$0", [target]))
        return Node(f"{function.name}({placeholders(len(arguments))})", arguments)


def has_vector(type_: Type) -> bool:
    return any(isinstance(each, Vector) for each in contents(type_))
