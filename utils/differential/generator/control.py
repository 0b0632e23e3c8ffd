"""Random blocks and control flow. Every loop has a counter that nothing else writes."""

from collections.abc import Callable
from dataclasses import replace

from .context import Scope, Variable
from .sharing import Sharing
from .tree import Block, Node
from .types import BOOL, U32

Maker = Callable[[Scope], list[Node]]

DEEPEST_NESTING = 5
DEEPEST_LOOPS = 3

# $0 is a number, $1 the body, and $2 a condition.
LOOPS = (
    "for (var {i} = 0u; {i} < {n}u; {i}++) {{\n$1\n}}",
    "for (var {i} = 0u; {i} < ($0 + lid) % {n}u; {i}++) {{\n$1\n}}",
    "for (var {i} = ($0 + lid) % {n}u; {i} > 0u; {i}--) {{\n$1\n}}",
    "for (var {i} = lid; {i} < {n}u * 23u; {i} += 32u) {{\n$1\n}}",
    "for (var {i} = 0u; {i} < params.m0 % {n}u; {i}++) {{\n$1\n}}",
    "{{\nvar {i} = 0u;\nwhile {i} < {n}u && $2 {{\n{i}++;\n$1\n}}\n}}",
    "{{\nvar {i} = 0u;\nloop {{\n$1\n"
    "continuing {{\n{i}++;\nbreak if {i} >= {n}u || $2;\n}}\n}}\n}}",
)
UNIFORM_CONDITIONS = ("params.m0 % 3u != 0u", "group.x + group.y == 0u", "params.m0 > 9u")


class Control:
    def __init__(self, sharing: Sharing) -> None:
        self.statements = statements = sharing.statements
        self.profile, self.rng = sharing.profile, sharing.rng
        self.value, self.condition = statements.value, statements.expressions.condition

        def some(weight: float) -> float:
            return weight * self.rng.choice((0, 1, 1, 3))

        self.simple: dict[Maker, float] = {
            statements.declare: 5,
            statements.assign: 8,
            statements.note: 1.5,
            statements.call: 1.5,
            statements.declare_array: some(0.3),
            statements.copy: some(0.3),
            statements.point: some(0.5),
            sharing.update_shared_atomic: some(0.5),
            sharing.update_own_atomic: some(0.4),
            sharing.store_out_of_range: some(0.3),
            self.jump: some(2.5),
        }
        self.compound: dict[Maker, float] = {
            self.branch: some(3),
            self.loop: some(2.5),
            self.switch: some(0.8),
        }
        self.uniform: dict[Maker, float] = {
            sharing.read_between_barriers: some(1.5),
            self.uniform_construct: some(1),
        }

    def sequence(self, scope: Scope, share: float) -> list[Node]:
        """Statements that take about `share` of the budget, and at least one."""
        makers = dict(self.simple)
        if scope.depth < DEEPEST_NESTING:
            makers |= self.compound | (self.uniform if scope.uniform else {})
        result: list[Node] = []
        with self.statements.spending(int(self.profile.budget * share)):
            while not result or self.profile.budget > 0:
                [maker] = self.rng.choices(list(makers), list(makers.values()))
                result += maker(scope)
        return result

    def block(self, scope: Scope, share: float) -> Block:
        outer = len(scope.variables)
        body = self.sequence(scope, share * self.rng.random())
        return Block(body + self.statements.note_variables(scope.variables[outer:]))

    def branch(self, scope: Scope) -> list[Node]:
        template = "if $0 {\n$1\n}"
        children = [self.condition(scope), self.block(scope.divergent(), 0.5)]
        if self.rng.random() < 0.2:
            template += " else if $2 {\n$3\n}"
            children += [self.condition(scope), self.block(scope.divergent(), 0.3)]
        if self.rng.random() < 0.5:
            template += f" else {{\n${len(children)}\n}}"
            children.append(self.block(scope.divergent(), 0.4))
        return [Node(template, children)]

    def switch(self, scope: Scope) -> list[Node]:
        modulus = self.rng.choice((3, 6, 12))
        labels = [f"{label}u" for label in self.rng.sample(range(modulus), modulus * 2 // 3)]
        labels.insert(self.rng.randint(0, len(labels)), "default")
        lines, children = [f"switch ($0 + lid) % {modulus}u {{"], [self.value(scope, U32, 1)]
        while labels:
            selectors = [labels.pop() for _ in range(min(len(labels), self.rng.randint(1, 3)))]
            lines.append(f"case {', '.join(selectors)} {{\n${len(children)}\n}}")
            inner = replace(scope.divergent(), jumps=("break;", *scope.jumps))
            children.append(self.block(inner, 0.2))
        return [Node("\n".join((*lines, "}")), children)]

    def loop_around(self, scope: Scope, make_body: Callable[[Scope], Block]) -> Node:
        counter = Variable(self.profile.fresh_name("i"), U32)
        template = self.rng.choice(LOOPS).format(i=counter.text, n=self.rng.randint(2, 6))
        inner = replace(
            scope.divergent(counter), loops=scope.loops + 1, jumps=("break;", "continue;")
        )
        number = self.value(scope, U32, 1) if "$0" in template else Node("")
        condition = self.condition(scope) if "$2" in template else Node("")
        return Node(template, [number, make_body(inner), condition])

    def loop(self, scope: Scope) -> list[Node]:
        if scope.loops == DEEPEST_LOOPS:
            return []
        return [self.loop_around(scope, lambda inner: self.block(inner, 0.8))]

    def uniform_construct(self, scope: Scope) -> list[Node]:
        """One that may hold barriers."""
        if scope.loops == DEEPEST_LOOPS or self.rng.random() < 0.4:
            condition = self.rng.choice(UNIFORM_CONDITIONS)
            return [Node(f"if {condition} {{\n$0\n}}", [self.block(scope.nested(), 0.7)])]
        i = self.profile.fresh_name("i")
        count = self.rng.choice(("2u", "3u", "1u + params.m0 % 3u"))
        inner = replace(scope.nested(Variable(i, U32)), loops=scope.loops + 1)
        header = f"for (var {i} = 0u; {i} < {count}; {i}++)"
        return [Node(f"{header} {{\n$0\n}}", [self.block(inner, 0.7)])]

    def jump(self, scope: Scope) -> list[Node]:
        if scope.jumps and self.rng.random() < 0.8:
            jump = Node(self.rng.choice(scope.jumps))
        elif scope.leave and self.rng.random() < 0.4:
            jump = Node(scope.leave[0], [self.value(scope, scope.leave[1], 1)])
        else:
            return []
        before = self.statements.assign(scope) if self.rng.random() < 0.4 else []
        return [Node("if $0 {\n$1\n}", [self.condition(scope), Block([*before, jump])])]

    def pressure(self, scope: Scope) -> list[Node]:
        """Many variables, which a loop keeps live at once."""
        predicates = self.rng.random() < 0.4
        count = self.rng.randint(8, 24) if predicates else self.rng.choice((12, 20, 30, 50, 110))
        first = len(scope.variables)
        result = []
        for _ in range(count):
            type_ = BOOL if predicates else self.profile.scalar()
            value = self.condition(scope) if type_ is BOOL else self.value(scope, type_, 1)
            result.append(self.statements.bind(scope, type_, value))
        variables = scope.variables[first:]

        def make_body(inner: Scope) -> Block:
            updates = [
                Node(
                    f"{each.text} = {each.text} {'!=' if each.type is BOOL else '+'} $0;",
                    [self.value(inner, each.type, 0)],
                )
                for each in variables
            ]
            self.profile.budget = 40
            return Block([*updates, *self.block(inner, 1).children])

        return [*result, self.loop_around(scope, make_body)]
