#!/usr/bin/env python3
"""Check that every math function gives the same bits on several devices. See README.md."""

import argparse
import random
import sys
from dataclasses import dataclass
from pathlib import Path

sys.dont_write_bytecode = True

import numpy as np  # noqa: E402
from launch import Array, launch  # noqa: E402
from operands import Maker, Operands  # noqa: E402

WORKGROUP = 64


@dataclass(frozen=True)
class Function:
    name: str
    expression: str  # in x and y, whose type is T
    hard_cases: Maker | None = None
    in_library: bool = True


UNARY = """exp exp2 expm1 log log2 log10 log1p asin acos atan sinh cosh tanh asinh acosh atanh
           cbrt erf erfc lgamma""".split()
FUNCTIONS = [
    *(Function(name, f"{name}(x)") for name in UNARY),
    *(Function(name, f"{name}(x)", Operands.hard_angle) for name in ("sin", "cos", "tan")),
    *(Function(name, f"{name}(x, y)") for name in ("pow", "atan2", "hypot")),
    Function("rsqrt", "inverseSqrt(x)"),
    Function("fmod", "x % y"),
    Function("ldexp", "ldexp(x, i32(y))"),
    Function("frexp_fract", "frexp(x).fract"),
    Function("frexp_exp", "T(frexp(x).exp)"),
    Function("modf_fract", "modf(x).fract"),
    Function("div", "x / y", Operands.hard_quotient, in_library=False),
    Function("div_by", "x / T(0.3)", Operands.hard_dividend, in_library=False),
    Function("rcp", "T(1) / x", Operands.hard_divisor, in_library=False),
    Function("sqrt", "sqrt(x)", Operands.hard_radicand, in_library=False),
]

HEADER = """alias T = {type};
@group(0) @binding(0) var<storage, read_write> results: array<T>;
"""

KERNEL = """@group(0) @binding(1) var<storage, read> operands: array<vec2<T>>;
@compute @workgroup_size({workgroup})
fn main(@builtin(global_invocation_id) id: vec3<u32>) {{
{body}}}
"""


def make_operands(f: Function, dtype: type, points: int) -> Array:
    pairs = Operands(dtype, random.Random(f.name)).sample(points, f.hard_cases)
    if f.name == "ldexp":
        pairs[:, 1] = np.trunc(np.nan_to_num(pairs[:, 1]).clip(-3000, 3000)) + 0
    return pairs


def run_kernel(device: str, operands: Array) -> Array:
    """`operands` has a row of pairs for each function."""
    points = operands.shape[1]
    body = "".join(
        f"  {{ let i = id.x + {row * points}u; let x = operands[i].x; let y = operands[i].y;"
        f" results[i] = {f.expression}; }}\n"
        for row, f in enumerate(FUNCTIONS)
    )
    shader = HEADER.format(type=f"f{8 * operands.itemsize}")
    shader += KERNEL.format(workgroup=WORKGROUP, body=body)
    results = np.full(operands.shape[:2], 12345, operands.dtype)
    bindings = [results, operands]
    return launch(shader, device, points // WORKGROUP, bindings, ["--f32", "precise"])[0]


def run_folded(operands: Array, wanted: Array, keyword: str, count: int) -> Array:
    """Redo `count` results of each function, with the operands as `const` or `let` literals."""
    body = ""
    # WGSL has no literal or constant that is infinite or NaN.
    usable = np.isfinite(operands).all(axis=2) & np.isfinite(wanted)
    results = wanted.copy()
    for row, f in enumerate(FUNCTIONS):
        columns = np.flatnonzero(usable[row])
        for column in random.Random(keyword).sample(list(columns), min(count, len(columns))):
            x, y = (f"T({float(value).hex()})" for value in operands[row, column])
            results[row, column] = np.nan
            body += f"  {{ {keyword} x = {x}; {keyword} y = {y};"
            body += f" results[{row * wanted.shape[1] + column}] = {f.expression}; }}\n"
    shader = HEADER.format(type=f"f{8 * operands.itemsize}")
    shader += f"@compute @workgroup_size(1)\nfn main() {{\n{body}}}\n"
    return launch(shader, "cpu", 1, [results], ["--f32", "precise"])[0]


def with_ieee_results(operands: Array, results: Array) -> Array:
    """`results`, with NumPy's for the correctly rounded operations."""
    wanted = results.copy()
    with np.errstate(all="ignore"):
        for row, f in enumerate(FUNCTIONS):
            x, y = operands[row].T
            if not f.in_library:
                divisor = operands.dtype.type(0.3)
                ieee = {"div": x / y, "div_by": x / divisor, "rcp": 1 / x, "sqrt": np.sqrt(x)}
                wanted[row] = ieee[f.name]
    return wanted


def compare(name: str, operands: Array, wanted: Array, got: Array) -> bool:
    words = f"u{wanted.itemsize}"
    differs = (wanted.view(words) != got.view(words)) & ~(np.isnan(wanted) & np.isnan(got))
    for row, f in enumerate(FUNCTIONS):
        if differs[row].any():
            i = differs[row].argmax()
            x, y, a, b = (float(v).hex() for v in (*operands[row, i], got[row, i], wanted[row, i]))
            print(f"  {f.name}: {differs[row].sum()} differ; of {x}, {y} it is {a}, not {b}")
    verdict = "DIFFERENT" if differs.any() else "same bits"
    print(f"f{8 * wanted.itemsize} {name}: {verdict}", flush=True)
    return not differs.any()


def save(folder: Path, operands: Array, results: Array) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for row, f in enumerate(FUNCTIONS):
        if f.in_library:
            with np.errstate(invalid="ignore"):
                triples = np.column_stack([operands[row], results[row]]).astype(np.float64)
            triples.tofile(folder / f"__coral_{f.name}_f{8 * results.itemsize}")


def check(dtype: type, options: argparse.Namespace) -> bool:
    points = -(-options.points // WORKGROUP) * WORKGROUP
    operands = np.stack([make_operands(f, dtype, points) for f in FUNCTIONS])
    results = {device: run_kernel(device, operands) for device in options.devices}
    wanted = with_ieee_results(operands, results[options.devices[0]])
    if options.save:
        save(options.save, operands, wanted)
    if options.fold:
        for keyword in ("const", "let"):
            results[f"folded {keyword}"] = run_folded(operands, wanted, keyword, options.fold)
    return all([compare(name, operands, wanted, got) for name, got in results.items()])


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("devices", nargs="+", help="the first is the reference")
    add("--points", type=int, default=1 << 17, help="for each function (default: 131072)")
    add("--fold", type=int, default=0, metavar="N", help="also fold N calls of each function")
    add("--save", type=Path, metavar="DIR", help="for coral-math-accuracy --results")
    options = parser.parse_args()
    if options.points < 1:
        parser.error("--points must be at least 1")
    return 0 if all([check(dtype, options) for dtype in (np.float64, np.float32)]) else 1


if __name__ == "__main__":
    sys.exit(main())
