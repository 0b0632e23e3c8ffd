"""Writes NumPy values as WGSL, and runs shaders on buffers of them."""

import subprocess
import tempfile
from pathlib import Path

import numpy as np

# For each NumPy type: WGSL's name, the literal suffix, and how a u64 slot is read and written.
SCALARS = {
    "bool": ("bool", "", "({} != 0)", "u64({})"),
    "int32": ("i32", "i", "i32({})", "u64(u32({}))"),
    "uint32": ("u32", "u", "u32({})", "u64({})"),
    "int64": ("i64", "li", "i64({})", "u64({})"),
    "uint64": ("u64", "lu", "{}", "{}"),
    "float16": ("f16", "h", "bitcast<vec4h>({}).x", "bitcast<u64>(vec4h({}, 0, 0, 0))"),
    "float32": ("f32", "f", "bitcast<f32>(u32({}))", "u64(bitcast<u32>({}))"),
    "float64": ("f64", "lf", "bitcast<f64>({})", "bitcast<u64>({})"),
}


def type_name(value):
    """A two-dimensional value is a matrix whose first index is the column."""
    scalar = SCALARS[value.dtype.name][0]
    shape = "x".join(map(str, value.shape))
    return [scalar, f"vec{shape}<{scalar}>", f"mat{shape}<{scalar}>"][value.ndim]


def construct(value, parts, typed=True):
    name = type_name(value) if typed else type_name(value).split("<")[0]
    return f"{name}({', '.join(parts)})" if value.ndim else parts[0]


def literal(value, typed=True):
    """`value` as a constant expression, of abstract numbers unless `typed`."""

    def scalar(x):
        suffix = SCALARS[value.dtype.name][1] if typed else ""
        if value.dtype.kind == "i" and x == np.iinfo(value.dtype).min:
            return f"({x + 1}{suffix} - 1)"
        return (x.hex() if isinstance(x, float) else str(x).lower()) + suffix

    return construct(value, [scalar(x) for x in value.ravel().tolist()], typed)


def to_slots(value):
    return value.ravel().view(f"u{value.itemsize}").tolist()


def from_slots(slots, like):
    return np.array(slots, f"u{like.itemsize}").view(like.dtype).reshape(like.shape)


class Shader:
    """A shader that reads u64 slots from `src` and writes them to `dst`."""

    def __init__(self, invocations=1, declarations=""):
        self.invocations, self.declarations = invocations, declarations
        self.lines, self.inputs, self.outputs = [], [0], 0

    def load(self, value):
        """An expression that has `value` only at run time."""
        read, first = SCALARS[value.dtype.name][2], len(self.inputs)
        self.inputs += to_slots(value)
        return construct(value, [read.format(f"src[{first + i}]") for i in range(value.size)])

    def load_each(self, values):
        """An expression that gives each invocation its own scalar."""
        first = len(self.inputs)
        self.inputs += to_slots(values)
        return SCALARS[values.dtype.name][2].format(f"src[{first} + lane]")

    def store(self, expression, like, keyword="let"):
        """Returns the slots that get the value, which must have the type of `like`."""
        write, first = SCALARS[like.dtype.name][3], self.outputs
        self.lines.append(f"{{ {keyword} r: {type_name(like)} = {expression};")
        for index in np.ndindex(like.shape):
            part = "r" + "".join(f"[{i}]" for i in index)
            self.lines.append(f"  dst[{self.outputs} + lane] = {write.format(part)};")
            self.outputs += self.invocations
        self.lines.append("}")
        return slice(first, self.outputs)

    def run(self, device, *options):
        with tempfile.TemporaryDirectory() as folder:
            source, given, result = (Path(folder, name) for name in ("a.wgsl", "in", "out"))
            source.write_text(
                "enable f16, subgroups;\n"
                "@group(0) @binding(0) var<storage> src: array<u64>;\n"
                "@group(0) @binding(1) var<storage, read_write> dst: array<u64>;\n"
                f"{self.declarations}\n"
                f"@compute @workgroup_size({self.invocations})\n"
                "fn main(@builtin(local_invocation_index) lane: u32) {\n"
                + "\n".join([*self.lines, "}"])
            )
            np.array(self.inputs, np.uint64).tofile(given)
            command = ["coral", "run", source, "--strict", "--device", device, "--groups", "1"]
            command += ["--bind", f"0:0={given}", "--bind", f"0:1=zeros:{8 * self.outputs}"]
            subprocess.run([*command, "--save", f"0:1={result}", *options], check=True, timeout=300)
            return np.fromfile(result, np.uint64)
