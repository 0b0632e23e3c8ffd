"""Checks every built-in function against NumPy or a known value.

Usage: check_builtins.py Builtins.def DEVICE

A pure built-in is evaluated as a constant, on abstract numbers where it takes them, and at run
time. With contraction off and precise f32, all of those must also have the same bits.
"""

import math
import re
import sys
from pathlib import Path

import numpy as np
from harness import Shader, from_slots, literal

FLOATS = [np.float16, np.float32, np.float64]
INTEGERS = [np.int32, np.uint32, np.int64, np.uint64]


def u32(x):
    return np.array(x, np.uint32)


def i32(x):
    return np.array(x, np.int32)


def f32(x):
    return np.array(x, np.float32)


def smoothstep(low, high, x):
    t = np.clip((x - low) / (high - low), 0, 1)
    return t * t * (3 - 2 * t)


def refract(incident, normal, eta):
    cosine = normal @ incident
    k = 1 - eta * eta * (1 - cosine * cosine)
    return 0 * normal if k < 0 else eta * incident - (eta * cosine + np.sqrt(k)) * normal


def float_cases():
    """Yields a name, a judge, the arguments, and the error allowed in ULP."""
    unit, wide, positive, ties = [0.3, -0.8], [1.7, -2.6], [0.3, 5.5], [2.5, -3.5, 0.75, -0.25]
    a, b, c = [1.5, -2.25, 0.5], [0.25, 4.0, -3.0], [2.0, 1.0, 0.125]
    for name in "acos asin atanh".split():
        yield name, getattr(np, "arc" + name[1:]), [unit], 2
    for name in "atan asinh".split():
        yield name, getattr(np, "arc" + name[1:]), [wide], 2
    for name in "cos cosh exp exp2 expm1 sin sinh tan tanh cbrt degrees radians".split():
        yield name, getattr(np, name), [wide], 2
    for name in "log log2 log10 log1p sqrt".split():
        yield name, getattr(np, name), [positive], 2
    for name in "erf erfc lgamma".split():
        yield name, np.vectorize(getattr(math, name)), [positive], 8
    for name in "abs sign ceil floor round trunc".split():
        yield name, getattr(np, name), [ties], 0
    yield "acosh", np.arccosh, [[1.25, 7.0]], 2
    yield "inverseSqrt", lambda x: x**-0.5, [positive], 2
    yield "atan2", np.arctan2, [unit, wide], 2
    yield "hypot", np.hypot, [unit, wide], 2
    yield "pow", np.power, [positive, wide], 2
    yield "ldexp", np.ldexp, [wide, i32([5, -3])], 0
    yield "frexp.fract", lambda x: np.frexp(x)[0], [ties], 0
    yield "frexp.exp", lambda x: np.frexp(x)[1], [ties], 0
    yield "modf.fract", lambda x: np.modf(x)[0], [ties], 0
    yield "modf.whole", lambda x: np.modf(x)[1], [ties], 0
    yield "fract", lambda x: x - np.floor(x), [ties], 0
    yield "saturate", lambda x: np.clip(x, 0, 1), [ties], 0
    yield "min", np.minimum, [a, b], 0
    yield "max", np.maximum, [a, b], 0
    yield "clamp", np.clip, [a, [-1, -1, -1], [1, 1, 1]], 0
    yield "step", lambda edge, x: 1.0 * (edge <= x), [a, [1.5, -3, 1]], 0
    yield "smoothstep", smoothstep, [[0, 0, 1], [4, 1, 2], [1, 2, 0]], 1
    yield "fma", lambda x, y, z: x * y + z, [a, b, c], 0
    yield "mix", lambda x, y, t: x + (y - x) * t, [a, b, c], 0
    yield "mix", lambda x, y, t: x + (y - x) * t, [a, b, 0.25], 0
    yield "select", lambda f, t, on: np.where(on, t, f), [a, b, np.array([True, False, True])], 0
    yield "select", lambda f, t, on: np.where(on, t, f), [a, b, np.array(True)], 0
    yield "dot", np.dot, [a, b], 0
    yield "cross", np.cross, [a, b], 0
    yield "length", np.linalg.norm, [a], 1
    yield "length", np.abs, [-2.5], 0
    yield "distance", lambda x, y: np.linalg.norm(x - y), [a, b], 1
    yield "normalize", lambda x: x / np.linalg.norm(x), [a], 3
    yield "faceForward", lambda n, i, r: n if i @ r < 0 else -n, [a, b, c], 0
    yield "faceForward", lambda n, i, r: n if i @ r < 0 else -n, [c, a, b], 0
    yield "reflect", lambda i, n: i - 2 * (n @ i) * n, [a, c], 0
    yield "refract", refract, [[0.6, -0.8], [0, 1], 0.75], 4
    yield "refract", refract, [[0.8, -0.6], [0, 1], 1.5], 0
    yield "transpose", np.transpose, [[a, b]], 0
    square = np.array([[2, 0, 1, 3], [1, 3, 2, 0], [0, 1, 4, 2], [5, 2, 1, 1]])
    for order in (2, 3, 4):
        matrix = square[:order, :order].tolist()
        yield "determinant", lambda m: np.round(np.linalg.det(m)), [matrix], 0


def integer_cases(dtype):
    """Yields a name, the arguments and the result."""
    width, signed = 8 * np.dtype(dtype).itemsize, np.dtype(dtype).kind == "i"

    def of(*numbers):
        return np.array([n % 2**width for n in numbers], f"u{width // 8}").view(dtype)

    x, y = of(0, -8, 0x50, 2 ** (width - 1)), of(3, 5, -1, 7)
    yield "abs", [x], np.abs(x)
    yield "min", [x, y], np.minimum(x, y)
    yield "max", [x, y], np.maximum(x, y)
    yield "clamp", [x, of(1, 1, 1, 1), of(9, 9, 9, 9)], np.clip(x, 1, 9).astype(dtype)
    yield "dot", [x, y], np.dot(x, y)
    yield "select", [x, y, np.array(False)], x
    yield "countLeadingZeros", [x], of(width, 0, width - 7, 0)
    yield "countTrailingZeros", [x], of(width, 3, 4, width - 1)
    yield "countOneBits", [x], of(0, width - 3, 2, 1)
    yield "firstTrailingBit", [x], of(-1, 3, 4, width - 1)
    top = width - 1
    yield "firstLeadingBit", [x], of(-1, 2, 6, top - 1) if signed else of(-1, top, 6, top)
    yield "reverseBits", [x], of(0, 2 ** (width - 3) - 1, 0xA << (width - 8), 1)
    yield "extractBits", [x, u32(4), u32(3)], of(0, -1, -3, 0) if signed else of(0, 7, 5, 0)
    yield "extractBits", [x, u32(4), u32(0)], of(0, 0, 0, 0)
    yield "insertBits", [x, y, u32(4), u32(3)], of(0x30, -0x28, 0x70, 2**top + 0x70)
    if signed:
        yield "sign", [x], np.sign(x)


def fixed_cases():
    yield "all", [np.array([True, False])], np.array(False)
    yield "all", [np.array([True, True, True])], np.array(True)
    yield "any", [np.array([False, True])], np.array(True)
    yield "any", [np.array(False)], np.array(False)
    yield "quantizeToF16", [f32([0.1, -1000.3])], f32([0.1, -1000.3]).astype("f2").astype("f4")
    yield "dot4I8Packed", [u32(0x80FF0203), u32(0x02030405)], i32(-256 - 3 + 8 + 15)
    yield "dot4U8Packed", [u32(0x80FF0203), u32(0x02030405)], u32(256 + 765 + 8 + 15)
    yield "pack4x8snorm", [f32([0.5, -2, 1, -0.25])], u32(0xE07F8140)
    yield "pack4x8unorm", [f32([0.5, -2, 3, 0.25])], u32(0x40FF0080)
    yield "pack2x16snorm", [f32([0.5, -2])], u32(0x80014000)
    yield "pack2x16unorm", [f32([0.25, 2])], u32(0xFFFF4000)
    yield "pack2x16float", [f32([1, -2.5])], u32(0xC1003C00)
    yield "pack4xI8", [i32([1, -2, 300, -300])], u32(0xD42CFE01)
    yield "pack4xU8", [u32([1, 255, 300, 4])], u32(0x042CFF01)
    yield "pack4xI8Clamp", [i32([1, -2, 300, -300])], u32(0x807FFE01)
    yield "pack4xU8Clamp", [u32([1, 255, 300, 4])], u32(0x04FFFF01)
    yield "unpack4x8snorm", [u32(0xE07F8040)], f32([64, -127, 127, -32]) / f32(127)
    yield "unpack4x8unorm", [u32(0x40FF0080)], f32([128, 0, 255, 64]) / f32(255)
    yield "unpack2x16snorm", [u32(0x80004000)], f32([16384, -32767]) / f32(32767)
    yield "unpack2x16unorm", [u32(0xFFFF4000)], f32([16384, 65535]) / f32(65535)
    yield "unpack2x16float", [u32(0xC1003C00)], f32([1, -2.5])
    yield "unpack4xI8", [u32(0x807FFE01)], i32([1, -2, 127, -128])
    yield "unpack4xU8", [u32(0x807FFE01)], u32([1, 254, 127, 128])
    yield "bitcast<vec2u>", [np.array(-1.5)], u32([0, 0xBFF80000])
    yield "bitcast<f64>", [u32([1, 0x3FF00000])], np.array(1 + 2.0**-52)
    yield "bitcast<vec2h>", [i32(0x41003C00)], np.array([1, 2.5], np.float16)


def pure_cases(dtype):
    if dtype in INTEGERS:
        yield from ((*case, 0) for case in integer_cases(dtype))
        return
    if dtype is None:
        yield from ((*case, 0) for case in fixed_cases())
        return
    for name, judge, given, ulps in float_cases():
        args = [x if isinstance(x, np.ndarray) else np.array(x, dtype) for x in given]
        exact = np.asarray(judge(*(x.astype("f8") if x.dtype == dtype else x for x in args)))
        yield name, args, exact.astype(dtype) if exact.dtype.kind == "f" else exact, ulps


def call(name, args):
    function, dot, member = name.partition(".")
    return f"{function}({', '.join(args)}){dot}{member}"


def check_pure(dtype, device):
    shader, checks = Shader(), []
    for name, args, wanted, ulps in pure_cases(dtype):
        constant = call(name, [literal(x) for x in args])
        slots = [shader.store(call(name, [shader.load(x) for x in args]), wanted)]
        slots.append(shader.store(constant, wanted, "const"))
        if dtype is np.float64:
            abstract = call(name, [literal(x, typed=False) for x in args])
            slots.append(shader.store(abstract, wanted, "const"))
        checks.append((name, constant, wanted, ulps, slots))

    output = shader.run(device, "--f32", "precise", "--fma", "separate")
    for name, text, wanted, ulps, slots in checks:
        found = [from_slots(output[part], wanted) for part in slots]
        problem = f"{text}: {found} (run time first), expected {wanted}"
        assert len({value.tobytes() for value in found}) == 1, problem
        if ulps:
            assert np.all(np.abs(found[0] - wanted) <= ulps * np.abs(np.spacing(wanted))), problem
        else:
            assert np.array_equal(found[0], wanted), problem
        yield re.match(r"\w+", name)[0]


def subgroup_cases(x):
    """Yields a call on `x`, and its result in each lane. A row of `x` is a subgroup."""
    lane = np.arange(32)

    def everywhere(column):
        return np.repeat(column[:, None], 32, axis=1)

    for name, op in [("Add", np.add), ("Mul", np.multiply)]:
        scan = op.accumulate(x, axis=1, dtype=x.dtype)
        yield f"subgroup{name}(x)", everywhere(scan[:, -1])
        yield f"subgroupInclusive{name}(x)", scan
        yield f"subgroupExclusive{name}(x)", np.insert(scan[:, :-1], 0, op.identity, axis=1)
    reductions = {"Min": np.minimum, "Max": np.maximum}
    if x.dtype.kind != "f":
        reductions |= {"And": np.bitwise_and, "Or": np.bitwise_or, "Xor": np.bitwise_xor}
    for name, op in reductions.items():
        yield f"subgroup{name}(x)", everywhere(op.reduce(x, axis=1))
    yield "subgroupBroadcastFirst(x)", everywhere(x[:, 0])
    yield "subgroupBroadcast(x, 5)", everywhere(x[:, 5])
    yield "subgroupShuffle(x, i32(lane * 7 % 32))", x[:, lane * 7 % 32]
    yield "subgroupShuffleXor(vec2(x, 1), 9).x", x[:, lane ^ 9]
    yield "select(subgroupShuffleUp(x, 3), x, lane % 32 < 3)", x[:, lane - 3 * (lane >= 3)]
    yield "select(subgroupShuffleDown(x, 3), x, lane % 32 > 28)", x[:, lane + 3 * (lane <= 28)]
    yield "quadBroadcast(x, 2)", x[:, lane & ~3 | 2]
    yield "quadSwapX(x)", x[:, lane ^ 1]
    yield "quadSwapY(x)", x[:, lane ^ 2]
    yield "quadSwapDiagonal(x)", x[:, lane ^ 3]


def check_collective(device):
    lane = np.arange(64)
    shader = Shader(64, "var<workgroup> cells: array<u32, 64>; var<workgroup> raw: buffer<256>;")
    checks = []

    def expect(expression, wanted):
        wanted = np.ravel(wanted)
        checks.append((expression, wanted, shader.store(expression, np.asarray(wanted[0]))))

    # Powers of two keep float sums and products exact in any order.
    small = np.random.default_rng(1).choice([1, -1, 2, -2, 1, 1], (2, 32))
    for dtype in (np.int32, np.uint32, np.uint64, np.float32, np.float64):
        x = small.astype(dtype)
        shader.lines.append(f"{{ let x = {shader.load_each(x.ravel())};")
        for expression, wanted in subgroup_cases(x):
            expect(expression, wanted)
        shader.lines.append("}")
    expect("subgroupElect()", lane % 32 == 0)
    expect("subgroupAll(lane < 40)", lane < 32)
    expect("subgroupAny(lane > 40)", lane >= 32)
    expect("subgroupBallot(lane % 3 == 0).x", u32(np.where(lane < 32, 0x49249249, 0x92492492)))
    expect("subgroupBallot().x + subgroupBallot(true).y", u32([0xFFFFFFFF] * 64))
    expect("arrayLength(&src)", u32([len(shader.inputs)] * 64))
    for step, name in enumerate(["workgroup", "storage", "texture", "subgroup"]):
        barrier = f"{name}Barrier();"
        other = 31 if name == "subgroup" else 63
        shader.lines.append(f"cells[lane] = lane + {step}; {barrier}")
        expect(f"cells[lane ^ {other}]", u32((lane ^ other) + step))
        shader.lines.append("workgroupBarrier();")
    expect("workgroupUniformLoad(&cells[7])", u32([10] * 64))
    shader.lines.append("*bufferView<u32>(&raw, 4 * lane) = lane; workgroupBarrier();")
    expect("bufferArrayView<array<u32>>(&raw, 8, 16)[lane]", u32(np.where(lane < 4, lane + 2, 0)))
    expect("bufferLength(&raw)", u32([256] * 64))

    output = shader.run(device)
    for expression, wanted, slots in checks:
        found = from_slots(output[slots], wanted)
        assert np.array_equal(found, wanted), f"{expression}: {found}, expected {wanted}"
    return re.findall(r"(\w+)[(<]", "\n".join(shader.lines))


def check_atomics(device):
    names = {"int32": "i32", "uint32": "u32", "int64": "i64", "uint64": "u64"}
    names |= {"float32": "f32", "float64": "f64"}
    declarations = [f"var<workgroup> cell_{name}: atomic<{name}>;" for name in names.values()]
    shader, checks = Shader(1, "\n".join(declarations)), []
    for dtype, name in names.items():
        old, new = np.array(12).astype(dtype), np.array(-6).astype(dtype)
        updates = {"Add": np.add, "Sub": np.subtract, "Exchange": lambda _, y: y}
        if old.dtype.kind != "f":
            updates |= {"Min": np.minimum, "Max": np.maximum, "Xor": np.bitwise_xor}
            updates |= {"And": np.bitwise_and, "Or": np.bitwise_or}
        cell, first, second = f"&cell_{name}", shader.load(old), shader.load(new)
        steps = [(f"atomic{op}({cell}, {second})", old, f(old, new)) for op, f in updates.items()]
        if old.dtype.kind != "f":
            hit, miss = (f"atomicCompareExchangeWeak({cell}, {x}, {second})" for x in (first, 1))
            steps += [(f"{hit}.old_value", old, new), (f"{hit}.exchanged", np.array(True), new)]
            steps += [(f"{miss}.old_value", old, old), (f"{miss}.exchanged", np.array(False), old)]
        for expression, result, after in steps:
            shader.lines.append(f"atomicStore({cell}, {first});")
            for text, wanted in [(expression, result), (f"atomicLoad({cell})", np.asarray(after))]:
                checks.append((expression, wanted, shader.store(text, wanted)))

    output = shader.run(device)
    for expression, wanted, slots in checks:
        found = from_slots(output[slots], wanted)
        assert found == wanted, f"{expression}: {found}, expected {wanted}"
    return re.findall(r"(\w+)\(", "\n".join(shader.lines))


def main():
    table, device = sys.argv[1:]
    covered = {name for dtype in [*FLOATS, *INTEGERS, None] for name in check_pure(dtype, device)}
    covered.update(check_collective(device), check_atomics(device))
    declared = set(re.findall(r'^(?:BUILTIN|MATH)\(\w+, "(\w+)"', Path(table).read_text(), re.M))
    # Nothing in a shader can read their results, so programs/vector_atomics.wgsl has them.
    covered |= {"atomicStoreMin", "atomicStoreMax"}
    # They have no result. test/Debug checks what they report.
    covered |= {"assert", "debugPrintf"}
    assert len(declared) > 100 and declared <= covered, f"untested: {declared - covered}"


main()
