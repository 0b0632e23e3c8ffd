#!/usr/bin/env python3
"""Time whole processes: Coral from WGSL to a cubin, and ptxas from the twin's PTX to a cubin."""

import argparse
import os
import shlex
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import geometric_mean, median

CORAL = shlex.split(os.environ.get("CORAL", "coral"))


def run(command: list[str]) -> tuple[float, float]:
    """Return the seconds and the peak megabytes of a command."""
    start = time.perf_counter()
    _, status, usage = os.wait4(os.posix_spawnp(command[0], command, os.environ), 0)
    if status:
        sys.exit(f"failed: {shlex.join(command)}")
    return time.perf_counter() - start, usage.ru_maxrss / 1024


def write_long_shader(steps: int) -> str:
    """Arithmetic, accesses and branches on 16 live values, about 10 instructions a step."""
    lines = ["@group(0) @binding(0) var<storage, read_write> data: array<f64>;"]
    lines += ["@compute @workgroup_size(64)", "fn main(@builtin(global_invocation_id) id: vec3u) {"]
    lines += ["var k = id.x;", *(f"var v{i} = data[id.x * 16 + {i}];" for i in range(16))]
    for step in range(steps):
        a, b, c = (f"v{(step * stride + stride) % 16}" for stride in (1, 3, 7))
        lines.append(f"k = (k ^ (k >> 7)) * {2 * step + 3}u;")
        lines.append(f"{a} = max({a} * {b} - {c}, f64(k));")
        if step % 16 == 0:
            lines.append(f"if {a} < {b} {{ data[k] = {c}; {b} = data[k + 1] / {a}; }}")
    return "\n".join([*lines, *(f"data[id.x * 16 + {i}] = v{i};" for i in range(16)), "}"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeat", type=int, default=9, help="runs of each; the median counts")
    parser.add_argument("--steps", type=int, default=10000, help="of the long kernel; 0 for none")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        ptx, cubin, long = (f"{scratch}/k.{suffix}" for suffix in ("ptx", "cubin", "wgsl"))
        coral = [*CORAL, "compile", "--target", "sm_90", "-o", cubin]
        ratios = []
        print(f"{'workload':24}{'coral ms':>10}{'ptxas ms':>10}{'ratio':>8}")
        for twin in sorted(Path(__file__).parent.glob("*/kernel.cu")):
            run(["nvcc", "-O3", "-arch=sm_90", "-ptx", "-o", ptx, str(twin)])
            commands = (
                [*coral, str(twin.with_suffix(".wgsl"))],
                ["ptxas", "-arch=sm_90", "-o", cubin, ptx],
            )
            times = [[run(command)[0] for command in commands] for _ in range(options.repeat)]
            ours, theirs = (1000 * median(column) for column in zip(*times))
            ratios.append(ours / theirs)
            print(f"{twin.parent.name:24}{ours:10.1f}{theirs:10.1f}{ratios[-1]:8.2f}", flush=True)
        print(f"coral time / ptxas time: geometric mean {geometric_mean(ratios):.3f}")

        if options.steps:
            Path(long).write_text(write_long_shader(options.steps))
            seconds, megabytes = run([*coral, long])
            count = subprocess.check_output([*CORAL, "disasm", cubin]).count(b" ;")
            print(f"a kernel of {count} instructions: {seconds:.2f} s, {megabytes:.0f} MB")


if __name__ == "__main__":
    main()
