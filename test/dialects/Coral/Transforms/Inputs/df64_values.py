"""Measures DF64 against extended precision: df64_values.py DEVICE SAMPLES BENCH_FOLDER."""

import importlib
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
from launch import launch

device, samples, bench = sys.argv[1], int(sys.argv[2]), Path(sys.argv[3])
FLAGS = ["--f64", "df64"]


def evaluate(expressions, pairs, declarations=""):
    """A column for each expression in `x` and `y`."""
    source = f"""
        @group(0) @binding(0) var<storage, read> given: array<vec2<f64>>;
        @group(0) @binding(1) var<storage, read_write> out: array<array<f64, {len(expressions)}>>;
        {declarations}
        @compute @workgroup_size(64) fn main(@builtin(global_invocation_id) id: vec3<u32>) {{
            let x = given[id.x].x;
            let y = given[id.x].y;
            out[id.x] = array({", ".join(expressions)});
        }}"""
    result = np.zeros((len(pairs), len(expressions)))
    return launch(source, device, pairs, result, -(-len(pairs) // 64), FLAGS).T


def check_precision():
    rng = np.random.default_rng(2)
    pairs = rng.uniform(1, 2, (samples, 2)) * rng.choice([-1, 1], (samples, 2))
    pairs[::2] *= 2.0 ** rng.integers(-40, 40, pairs[::2].shape)
    x, y = pairs.astype(np.longdouble).T
    # Splitting an operand costs bits of its own size, which cancellation then lays bare.
    cases = {
        "x + y": (x + y, np.maximum(abs(x), abs(y))),
        "abs(x) + abs(y)": (abs(x) + abs(y), None),
        "x * y": (x * y, None),
        "x / y": (x / y, None),
        "sqrt(abs(x))": (np.sqrt(abs(x)), None),
    }
    for (text, (want, scale)), got in zip(cases.items(), evaluate(list(cases), pairs)):
        bits = -np.log2(np.max(abs(got - want) / (abs(want) if scale is None else scale)))
        print(f"{text}: {bits:.1f} bits")
        assert 44 <= bits < 51, text

    # Operands that are pairs already keep their relative precision through cancellation.
    near = rng.integers(2**46, 2**47, (samples, 1)) + rng.integers(0, 2**26, (samples, 2))
    assert np.array_equal(evaluate(["x - y"], near.astype(float))[0], near[:, 0] - near[:, 1])


def check_special_values():
    inf, nan, tiny = np.inf, np.nan, 2.0**-40
    rows = [  # x, y, x / y, sqrt(x), min(x, y), x < y
        [0, 2, 0, 0, 0, 1],
        [4, 0, inf, 2, 0, 0],
        [inf, 2, inf, inf, 2, 0],
        [1e300, -1, -inf, inf, -1, 0],
        [1e-300, 1, 0, 0, 0, 1],
        [1, inf, 0, 1, 1, 1],
        [nan, 2, nan, nan, 2, 0],
        [-1, nan, nan, nan, -1, 0],
        [1, 1 + tiny, 1 - tiny, 1, 1, 1],
    ]
    table = np.array(rows, float)
    got = evaluate(["x / y", "sqrt(x)", "min(x, y)", "f64(x + x * 0 < y)"], table[:, :2].copy())
    assert np.array_equal(got, table[:, 2:].T, equal_nan=True), got.T


def check_integers_and_native_parts():
    pairs = np.array([[2**31 - 1, 1 + 2.0**-52], [-(2**31) + 1, 1 / 3]])
    native = "@native_f64 fn exact_sum(a: f64, b: f64) -> f64 { return a + b; }"
    whole, doubled, copied = evaluate(["f64(i32(x))", "exact_sum(y, y)", "y"], pairs, native)
    assert np.array_equal([whole, doubled, copied], [pairs[:, 0], 2 * pairs[:, 1], pairs[:, 1]])


def check_plaquettes():
    sys.path.append(str(bench))
    workload = importlib.import_module("su3_plaquette_f64.case")
    workload.TOLERANCE = 1e-12
    case = workload.make("small")
    with tempfile.TemporaryDirectory() as folder:
        command = ["coral", "run", bench / "su3_plaquette_f64/kernel.wgsl", "--device", device]
        for binding, data in enumerate(case.bindings):
            data.tofile(Path(folder, str(binding)))
            command += ["--bind", f"0:{binding}={folder}/{binding}"]
        command += ["--groups", str(case.groups[0]), "--save", f"0:1={folder}/out", *FLAGS]
        subprocess.run(command, check=True, timeout=120)
        error = workload.check("small", case.bindings, {1: np.fromfile(Path(folder, "out"))})
    print(f"plaquette: {error:.1e}")


check_precision()
check_special_values()
check_integers_and_native_parts()
check_plaquettes()
