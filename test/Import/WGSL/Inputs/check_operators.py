"""Checks operators and conversions against NumPy, as constants and at run time.

Usage: check_operators.py DEVICE
"""

import operator
import sys

import numpy as np
from harness import Shader, from_slots, literal, type_name

TYPES = ["int32", "uint32", "int64", "uint64", "float16", "float32", "float64"]
COMPARISONS = {"==": "eq", "!=": "ne", "<": "lt", "<=": "le", ">": "gt", ">=": "ge"}


def divide(x, y):
    return x / y if x.dtype.kind == "f" else (x - np.fmod(x, y)) // y


def cases():
    """Yields an expression with a hole for each operand, the operands and the result."""
    for dtype in TYPES:
        is_float = dtype.startswith("float")
        x = np.array([7.3, -7.1, 3, -100] if is_float else [7, -7, 3, -100]).astype(dtype)
        y = np.array([2.1, 2.7, 3, -9] if is_float else [2, 2, 3, -9]).astype(dtype)
        arithmetic = {"+": np.add, "-": np.subtract, "*": np.multiply, "/": divide, "%": np.fmod}
        for symbol, judge in arithmetic.items():
            yield f"{{}} {symbol} {{}}", [x, y], judge(x, y)
        yield "{} - {}", [np.asarray(y[0]), x], y[0] - x
        yield "{} / {}", [x, np.asarray(y[0])], divide(x, y[:1])
        for symbol, name in COMPARISONS.items():
            yield f"{{}} {symbol} {{}}", [x, y], getattr(operator, name)(x, y)
        if not dtype.startswith("u"):
            yield "-{}", [x], -x
        if not is_float:
            for symbol, judge in {
                "&": np.bitwise_and,
                "|": np.bitwise_or,
                "^": np.bitwise_xor,
            }.items():
                yield f"{{}} {symbol} {{}}", [x, y], judge(x, y)
            count = np.array([3, 0, 28, 0], np.uint32)
            yield "~{}", [x], ~x
            yield "{} << {}", [x, count], x << count.astype(dtype)
            yield "{} >> {}", [x, count[::-1]], x >> count[::-1].astype(dtype)

        for target in [*TYPES, "bool"]:
            # A float saturates at an unsigned type, and a large integer overflows f16.
            source = np.array([0, 100, 3, 41]).astype(dtype) if "float16" == target else x
            clipped = np.maximum(source, 0) if is_float and target.startswith("u") else source
            yield f"{type_name(np.zeros(4, target))}({{}})", [source], clipped.astype(target)
        yield f"{type_name(x[:2])}({{}})", [np.array([True, False])], np.array([1, 0], dtype)

    yield "vec2i({})", [np.array([1e20, -1e20], "f4")], np.array([2**31 - 128, -(2**31)], "i4")
    yield "vec2u({})", [np.array([1e20, -1e20])], np.array([2**32 - 1, 0], "u4")
    yield "i64({})", [np.array(1e300)], np.array(2**63 - 1024, "i8")
    yield "u64({})", [np.array(1e30, "f4")], np.array(2**64 - 2**40, "u8")

    p, q = np.array([True, True, False, False]), np.array([True, False, True, False])
    for symbol, wanted in {"&": p & q, "|": p | q, "==": p == q, "!=": p != q}.items():
        yield f"{{}} {symbol} {{}}", [p, q], wanted
    yield "!{}", [p], ~p

    # The first index is the column, so NumPy sees each matrix transposed.
    m, n = np.arange(6.0).reshape(2, 3), np.arange(8.0).reshape(4, 2) - 3
    yield "{} * {}", [m, n], n @ m
    yield "{} * {}", [m, n[0]], n[0] @ m
    yield "{} * {}", [m[1], m], m @ m[1]
    yield "{} * {}", [np.array(2.0), m], 2 * m
    yield "{} - {}", [m, m[::-1].copy()], m - m[::-1]
    yield "mat2x3f({})", [m], m.astype("f4")
    yield "{}[{}].zx", [m, np.array(1, "i4")], m[1, [2, 0]]
    yield "{}[{}]", [m[1], np.array(2, "u8")], np.asarray(m[1, 2])


def main():
    shader, checks = Shader(), []
    for text, args, wanted in cases():
        constant = text.format(*map(literal, args))
        at_run_time = shader.store(text.format(*map(shader.load, args)), wanted)
        checks.append((constant, wanted, [at_run_time, shader.store(constant, wanted, "const")]))
    output = shader.run(sys.argv[1], "--f32", "precise")
    for text, wanted, slots in checks:
        found = [from_slots(output[part], wanted) for part in slots]
        assert all(np.array_equal(value, wanted) for value in found), (
            f"{text}: {found} (run time first), expected {wanted}"
        )


main()
