"""Random declarations and assignments."""

from collections.abc import Iterator
from contextlib import contextmanager

from .context import Profile, Scope, Variable
from .expressions import Expressions, has_vector
from .tree import Node
from .types import BOOL, INTEGERS, U32, Array, Scalar, Type, Vector, leaves, parts
from .values import literal


class Statements:
    """Each method gives some statements, and adds what they declare to the scope."""

    def __init__(self, profile: Profile) -> None:
        self.profile, self.rng = profile, profile.rng
        self.expressions = Expressions(profile)
        self.value = self.expressions.value

    @contextmanager
    def spending(self, budget: int) -> Iterator[None]:
        """Lets the enclosed code use only this much of the budget."""
        rest = self.profile.budget - budget
        self.profile.budget = budget
        yield
        self.profile.budget += rest

    def bind(self, scope: Scope, type_: Type, value: Node, keyword: str = "var") -> Node:
        name, is_var = self.profile.fresh_name("v"), keyword == "var"
        scope.variables.append(Variable(name, type_, writable=is_var, local=is_var))
        return Node(f"{keyword} {name} = $0;", [value], declares=name)

    def declare(self, scope: Scope) -> list[Node]:
        type_, roll = self.profile.any_type(), self.rng.random()
        if roll < 0.1:
            value = Node(f"{type_}()")
        elif roll < 0.2 and isinstance(type_, Scalar | Vector):
            value = Node(literal(self.rng, type_))
        else:
            value = self.value(scope, type_)
        return [self.bind(scope, type_, value, self.rng.choice(("var", "var", "let")))]

    def declare_array(self, scope: Scope) -> list[Node]:
        """One that is too large to construct, filled by a loop."""
        type_ = Array(self.profile.plain_type(), self.rng.choice((7, 8, 16, 33, 70)))
        counter = Variable(self.profile.fresh_name("i"), U32)
        element = self.value(scope.nested(counter), type_.element, 2)
        declaration = self.bind(scope, type_, Node(f"{type_}()"))
        i, count = counter.text, self.rng.randint(type_.count // 2, type_.count + 1)
        header = f"for (var {i} = 0u; {i} < {count}u; {i}++)"
        return [declaration, Node(f"{header} {{\n{declaration.declares}[{i}] = $0;\n}}", [element])]

    def part_of(self, type_: Type) -> Type:
        while parts(type_) and self.rng.random() < (0.5 if isinstance(type_, Vector) else 0.85):
            type_ = self.rng.choice(parts(type_))[1]
        # Constructing a large array would swamp the program.
        return type_.element if isinstance(type_, Array) and type_.count > 6 else type_

    def assign(self, scope: Scope) -> list[Node]:
        variable = self.expressions.pick([each for each in scope.variables if each.writable])
        type_ = self.part_of(variable.type)
        target = self.expressions.place(scope, variable, type_, 2)
        scalar = type_.element if isinstance(type_, Vector) else type_
        symbols = ["="]
        if scalar is BOOL or scalar in INTEGERS:
            symbols += ["&=", "|="]
        if isinstance(scalar, Scalar) and scalar is not BOOL:
            symbols += ["=", "=", "+=", "+=", "-=", "*=", "/="]
        if type_ in INTEGERS and self.rng.random() < 0.08:
            return [Node(f"$0{self.rng.choice(('++', '--'))};", [target])]
        return [Node(f"$0 {self.rng.choice(symbols)} $1;", [target, self.value(scope, type_)])]

    def copy(self, scope: Scope) -> list[Node]:
        """A whole variable, however large."""
        variable = self.expressions.pick([each for each in scope.variables if not each.table])
        self.profile.budget -= len(parts(variable.type))
        return [self.bind(scope, variable.type, Node(variable.text))]

    def point(self, scope: Scope) -> list[Node]:
        candidates = [each for each in scope.variables if each.local]
        if not candidates:
            return []
        variable = self.expressions.pick(candidates)
        type_ = self.part_of(variable.type)
        if isinstance(type_, Scalar) and has_vector(variable.type):
            type_ = variable.type
        target, name = (
            self.expressions.place(scope, variable, type_, 2),
            self.profile.fresh_name("p"),
        )
        scope.variables.append(Variable(f"(*{name})", type_, writable=True, local=True))
        return [Node(f"let {name} = &$0;", [target], declares=name)]

    def call(self, scope: Scope) -> list[Node]:
        if not scope.functions:
            return []
        function = self.rng.choice(scope.functions)
        call = self.expressions.call_of(scope, function, 1)
        return [self.bind(scope, function.result, call)] if call else []

    def note(self, scope: Scope) -> list[Node]:
        scalar = self.profile.scalar()
        return [Node(f"note_{scalar}($0);", [self.value(scope, scalar)])]

    def note_variables(self, variables: list[Variable]) -> list[Node]:
        """Keeps the variables from being dead code."""
        notes = []
        for variable in variables:
            scalars = list(leaves(variable.type))
            for path, scalar, _ in self.rng.sample(scalars, min(3, len(scalars))):
                notes.append(Node(f"note_{scalar}({variable.text}{path});"))
        self.profile.budget -= len(notes)
        return notes
