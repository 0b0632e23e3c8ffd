"""A whole random program, with its inputs."""

from dataclasses import dataclass, replace
from random import Random

from ..case import Buffer, Case
from .context import Function, Profile, Scope, Variable
from .control import Control
from .sharing import Sharing, atomics_declaration, atomics_size
from .statements import Statements
from .support import with_support
from .tree import Block, Node, indent
from .types import FLOATS, U32, Array, Struct, Type, Vector, leaves, size_of
from .values import contents_of, literal

MODULE = """\
enable f16;
enable subgroups;
diagnostic(off, subgroup_uniformity);
{structs}
@group(0) @binding(0) var<uniform> params: Params;
@group(0) @binding(1) var<storage, read> inputs: array<Input>;
@group(0) @binding(2) var<storage, read_write> outputs: array<Output>;
@group(0) @binding(3) var<storage, read_write> hashes: array<u32>;
@group(1) @binding(0) var<storage, read_write> totals: Totals;
var<workgroup> counters: Counters;
var<workgroup> tile: {tile};
var<private> gid: u32;
var<private> lid: u32;
var<private> lane: u32;
var<private> hash: u32;
$0
@compute @workgroup_size{size}
fn main(@builtin(local_invocation_index) index: u32, @builtin(workgroup_id) group: vec3u,
        @builtin(subgroup_invocation_id) subgroup_lane: u32, @builtin(num_workgroups) groups: vec3u,
        @builtin(local_invocation_id) local_id: vec3u, @builtin(global_invocation_id) id: vec3u) {{
lid = index;
lane = subgroup_lane;
gid = (group.x + group.y + group.z) * {invocations}u + index;
$1
hashes[gid] = hash;
}}"""


@dataclass
class Program:
    tree: Node
    groups: tuple[int, int, int]
    buffers: list[Buffer]

    def case(self) -> Case:
        """The program as it now is: shrinking changes the tree."""
        source = indent(with_support(str(self.tree))).encode()
        return Case(source, ".wgsl", self.groups, self.buffers)


class Builder:
    def __init__(self, seed: int) -> None:
        self.rng = rng = Random(seed)
        self.profile = profile = Profile(rng)
        for _ in range(rng.randint(0, 2)):
            members = tuple(profile.any_type(in_buffer=True) for _ in range(rng.randint(1, 3)))
            profile.structs.append(Struct(profile.fresh_name("S"), members))
        self.params = self.uniform_struct()
        self.input = self.storage_struct("Input")
        self.output = self.storage_struct("Output")
        self.tile = Array(profile.plain_type(), profile.invocations)
        self.total = profile.invocations * max(profile.groups)
        self.input_count = rng.randint(self.total * 3 // 4 + 1, self.total + 2)
        self.statements = Statements(profile)
        self.control = Control(Sharing(self.statements, self.tile.element, self.output))

    def storage_struct(self, name: str) -> Struct:
        members: list[Type] = list(self.profile.numbers)
        members += (self.profile.any_type(in_buffer=True) for _ in range(self.rng.randint(0, 2)))
        self.rng.shuffle(members)
        return Struct(name, tuple(members))

    def uniform_struct(self) -> Struct:
        """Its first member is a u32, which steers uniform control flow."""
        members = [U32, *(self.profile.plain_type(in_buffer=True) for _ in range(4))]
        if self.rng.random() < 0.3:
            # The largest is too large for a kernel parameter.
            members.append(Array(Vector(U32, 4), self.rng.choice((2, 5, 5, 300))))
        return Struct("Params", tuple(members))

    def global_scope(self, declarations: list[Node]) -> Scope:
        variables = [Variable(name, U32) for name in ("lane", "arrayLength(&inputs)", "lid", "gid")]
        variables += [
            Variable("params", self.params),
            Variable("inputs", Array(self.input, self.input_count), table=True),
            Variable("inputs[gid]", self.input),
            Variable("outputs[gid]", self.output, writable=True),
        ]
        if self.rng.random() < 0.4:
            variables.append(Variable("tile[lid]", self.tile.element, writable=True))
        if self.rng.random() < 0.3:
            name, type_ = self.profile.fresh_name("g"), self.profile.any_type()
            declarations.append(Node(f"var<private> {name}: {type_};", declares=name))
            variables.append(Variable(name, type_, writable=True))
        if self.rng.random() < 0.3:
            name, scalar = self.profile.fresh_name("table"), self.profile.scalar()
            entries = [literal(self.rng, scalar) for _ in range(self.rng.randint(2, 12))]
            declarations.append(Node(f"const {name} = array({', '.join(entries)});", declares=name))
            variables.append(Variable(name, Array(scalar, len(entries)), table=True))
        return Scope(variables)

    def function(self, outer: Scope) -> Node:
        profile = self.profile
        name, result = profile.fresh_name("f"), profile.any_type()
        parameters = [
            Variable(profile.fresh_name("a"), profile.any_type())
            for _ in range(self.rng.randint(0, 3))
        ]
        signature = [f"{each.text}: {each.type}" for each in parameters]
        scope = replace(outer.divergent(*parameters), loops=1, leave=("return $0;", result))
        pointee = profile.any_type() if self.rng.random() < 0.3 else None
        if self.rng.random() < 0.25:
            pointee = profile.scalar()
        if pointee:
            signature.append(f"target_: ptr<function, {pointee}>")
            scope.variables.append(Variable("(*target_)", pointee, writable=True, local=True))

        allowed = profile.budget = self.rng.randint(5, 50)
        body = [self.control.block(scope, 1), self.statements.value(scope, result, 2)]
        types = [each.type for each in parameters]
        outer.functions.append(Function(name, result, types, pointee, allowed - profile.budget))
        header = f"fn {name}({', '.join(signature)}) -> {result}"
        return Node(f"{header} {{\n$0\nreturn $1;\n}}", body, declares=name)

    def main(self, outer: Scope, size: int) -> Block:
        ids = [Variable(name, Vector(U32, 3)) for name in ("group", "groups", "local_id", "id")]
        scope = replace(outer, variables=ids + outer.variables, uniform=True)
        first = len(scope.variables)
        body = self.control.pressure(scope) if self.rng.random() < 0.15 else []
        self.profile.budget = self.rng.randint(size // 4, size)
        body += self.control.sequence(scope, self.rng.random())
        # Once some have returned, there can be no barrier.
        scope = replace(scope, uniform=False, leave=("{ hashes[gid] = hash + $0; return; }", U32))
        body += self.control.sequence(scope, 1)
        return Block(body + self.statements.note_variables(scope.variables[first:]))

    def buffers(self) -> list[Buffer]:
        rng, count = self.rng, self.total
        floats = [(at, scalar.size) for _, scalar, at in leaves(self.output) if scalar in FLOATS]
        outputs = contents_of(rng, self.output, 3) * count
        stride = size_of(self.output)
        return [
            Buffer("0:0", contents_of(rng, self.params)),
            Buffer("0:1", contents_of(rng, self.input, self.input_count)),
            Buffer("0:2", outputs[: stride * count], True, stride, floats),
            Buffer("0:3", bytes(4 * count), True),
            Buffer("1:0", rng.randbytes(atomics_size(count + count % 2)), True),
        ]

    def build(self, size: int) -> Program:
        profile = self.profile
        declarations: list[Node] = []
        scope = self.global_scope(declarations)
        declarations += [self.function(scope) for _ in range(self.rng.randint(0, 3))]
        structs = [
            s.declaration() for s in (*profile.structs, self.params, self.input, self.output)
        ]
        structs.append(atomics_declaration("Totals", self.total + self.total % 2))
        structs.append(atomics_declaration("Counters", profile.invocations))
        template = MODULE.format(
            structs="\n".join(structs),
            tile=self.tile,
            size=profile.workgroup_size,
            invocations=profile.invocations,
        )
        tree = Node(template, [Block(declarations), self.main(scope, size)])
        return Program(tree, profile.groups, self.buffers())


def generate(seed: int, size: int) -> Program:
    """`size` is roughly the most operations that `main` gets."""
    return Builder(seed).build(size)
