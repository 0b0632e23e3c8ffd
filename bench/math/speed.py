#!/usr/bin/env python3
"""Time a loop of 256 calls of each f64 function, in WGSL and in CUDA. See README.md."""

import argparse
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from statistics import geometric_mean, median

sys.dont_write_bytecode = True

import numpy as np  # noqa: E402
from launch import Array, call, launch  # noqa: E402

CALLS = 256
WORKGROUP = 256
PATHS = 4096  # distinct pairs of first operand and step; a power of two
WARM_UP_SECONDS = 1.0


@dataclass(frozen=True)
class Function:
    name: str
    low: float
    high: float
    reference: Callable[[Array], Array]
    operands: str = "x"


FUNCTIONS = [
    Function("exp", -20, 20, np.exp),
    Function("exp2", -20, 20, np.exp2),
    Function("log", 0.01, 100, np.log),
    Function("log2", 0.01, 100, np.log2),
    Function("sin", -10, 10, np.sin),
    Function("cos", -10, 10, np.cos),
    Function("tan", -1.5, 1.5, np.tan),
    Function("asin", -0.99, 0.99, np.arcsin),
    Function("acos", -0.99, 0.99, np.arccos),
    Function("atan", -5, 5, np.arctan),
    Function("sinh", -5, 5, np.sinh),
    Function("cosh", -5, 5, np.cosh),
    Function("tanh", -5, 5, np.tanh),
    Function("pow", 0.1, 10, lambda x: np.power(x, x - 4), "x, x - 4.0"),
]

WGSL = """
@group(0) @binding(0) var<storage, read_write> sums: array<f64>;
@group(0) @binding(1) var<storage, read> paths: array<f64>;

@compute @workgroup_size({workgroup})
fn main(@builtin(global_invocation_id) id: vec3<u32>) {{
  var x = paths[2u * (id.x % {paths}u)];
  let step = paths[2u * (id.x % {paths}u) + 1u];
  var sum = f64(0.0);
  for (var i = 0u; i < {calls}u; i++) {{
    sum += {f.name}({f.operands});
    x += step;
  }}
  sums[id.x] = sum;
}}
"""

CUDA = """
extern "C" __global__ void loop_{f.name}(double *sums, const double *paths) {{
  unsigned id = blockIdx.x * {workgroup}u + threadIdx.x;
  double x = paths[2u * (id % {paths}u)];
  double step = paths[2u * (id % {paths}u) + 1u];
  double sum = 0.0;
  for (unsigned i = 0u; i < {calls}u; i++) {{
    sum += {f.name}({f.operands});
    x += step;
  }}
  sums[id] = sum;
}}
"""


def source(template: str, f: Function) -> str:
    return template.format(f=f, workgroup=WORKGROUP, paths=PATHS, calls=CALLS)


def make_paths(f: Function, smooth: bool) -> Array:
    """Each invocation walks from one random point of the range to another."""
    ends = np.random.default_rng(1).uniform(f.low, f.high, (PATHS, 2))
    if smooth:
        ends.sort(axis=0)
        ends[:, 1] = ends[::-1, 1].copy()
    return np.stack([ends[:, 0], (ends[:, 1] - ends[:, 0]) / CALLS], axis=1)


def check(f: Function, paths: Array, sums: Array, who: str) -> None:
    steps = np.repeat(paths[:, 1:], CALLS - 1, axis=1)
    terms = f.reference(np.cumsum(np.hstack([paths[:, :1], steps]), axis=1))
    wanted = np.resize(terms.sum(axis=1), sums.size)
    scale = np.resize(np.abs(terms).sum(axis=1), sums.size)
    if not (np.abs(sums - wanted) <= 1e-13 * scale).all():
        sys.exit(f"{who} computes {f.name} wrongly")


def time_coral(f: Function, options: argparse.Namespace) -> float:
    paths = make_paths(f, options.smooth)
    sums = np.full(options.groups * WORKGROUP, np.nan)
    flags = ["--repeat", str(options.repeat), "--json"]
    sums, report = launch(source(WGSL, f), options.device, options.groups, [sums, paths], flags)
    check(f, paths, sums, "Coral")
    return float(report["median_ms"])


def time_cuda(functions: list[Function], options: argparse.Namespace) -> dict[str, float]:
    import cupy as cp

    device = cp.cuda.Device()
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "loops.cu").write_text("".join(source(CUDA, f) for f in functions))
        arch = f"-arch=sm_{device.compute_capability}"
        call("nvcc", "-O3", arch, "-cubin", "-o", f"{folder}/loops.cubin", f"{folder}/loops.cu")
        module = cp.RawModule(path=f"{folder}/loops.cubin")
        kernels = {f.name: module.get_function(f"loop_{f.name}") for f in functions}
    sums = cp.empty(options.groups * WORKGROUP, np.float64)

    def timed(f: Function) -> float:
        paths = make_paths(f, options.smooth)
        arguments = (sums, cp.asarray(paths))
        # As long a warm-up as Coral gives each of its runs.
        end = time.perf_counter() + WARM_UP_SECONDS
        while True:
            events = [cp.cuda.Event() for _ in range(options.repeat + 1)]
            for event in events:
                kernels[f.name]((options.groups,), (WORKGROUP,), arguments)
                event.record()
            device.synchronize()
            if time.perf_counter() >= end:
                break
        check(f, paths, sums.get(), "CUDA")
        return float(median(cp.cuda.get_elapsed_time(a, b) for a, b in zip(events, events[1:])))

    return {f.name: timed(f) for f in functions}


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("names", nargs="*", help="functions to time (default: all)")
    add("--device", default="cpu", help="passed to coral (default: cpu)")
    add("--cuda", action="store_true", help="time nvcc's code too, and compare")
    add("--smooth", action="store_true", help="give neighbouring invocations nearby operands")
    add("--groups", type=int, default=8448, help=f"workgroups of {WORKGROUP} (default: 8448)")
    add("--repeat", type=int, default=20, help="timed launches (default: 20)")
    options = parser.parse_args()
    if unknown := set(options.names) - {f.name for f in FUNCTIONS}:
        parser.error(f"no such function: {', '.join(sorted(unknown))}")
    if min(options.groups, options.repeat) < 1:
        parser.error("--groups and --repeat must be at least 1")
    return options


def main() -> None:
    options = parse_options()
    functions = [f for f in FUNCTIONS if f.name in options.names or not options.names]
    cuda = time_cuda(functions, options) if options.cuda else {}
    calls = options.groups * WORKGROUP * CALLS
    print(
        f"{'function':10}{'Coral G/s':>11}" + (f"{'CUDA G/s':>11}{'time / CUDA':>13}" * bool(cuda))
    )
    ratios = []
    for f in functions:
        ms = time_coral(f, options)
        row = f"{f.name:10}{calls / max(ms, 1e-9) / 1e6:11.1f}"
        if cuda:
            ratios.append(ms / cuda[f.name])
            row += f"{calls / cuda[f.name] / 1e6:11.1f}{ratios[-1]:13.3f}"
        print(row, flush=True)
    if ratios:
        print(f"geometric mean of time / CUDA's time: {geometric_mean(ratios):.3f}")


if __name__ == "__main__":
    main()
