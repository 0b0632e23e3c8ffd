#!/usr/bin/env python3
"""Put `coral explain`'s memory counts beside Nsight Compute's, on the workloads.

Needs `coral`, `ncu` and an NVIDIA card. Exits with 1 if a figure is off by more than 10%.
"""

import argparse
import csv
import json
import runpy
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

sys.dont_write_bytecode = True

TOLERANCE = 0.10
Counts = dict[str, float]

# Each count is the sum of these hardware counters. Metrics for which Nsight rewrites the code,
# such as `memory_l1_wavefronts_shared`, do not work on Coral's cubins.
METRICS = {
    "load requests": ["l1tex__t_requests_pipe_lsu_mem_global_op_ld.sum"],
    "load sectors": ["l1tex__t_sectors_pipe_lsu_mem_global_op_ld.sum"],
    "store requests": ["l1tex__t_requests_pipe_lsu_mem_global_op_st.sum"],
    "store sectors": ["l1tex__t_sectors_pipe_lsu_mem_global_op_st.sum"],
    "conflicts": [
        f"l1tex__data_bank_conflicts_pipe_lsu_mem_shared_op_{op}.sum" for op in ("ld", "st", "atom")
    ],
}


def call(*command: object, timeout: float) -> str:
    words = [str(word) for word in command]
    done = subprocess.run(words, capture_output=True, text=True, timeout=timeout)
    if done.returncode:
        raise RuntimeError(f"{words[0]} failed: {(done.stdout + done.stderr).strip()[-400:]}")
    return done.stdout


def prepare(folder: Path, scratch: Path) -> list[str]:
    """Write a workload's small inputs, and give the arguments of its launch."""
    case = runpy.run_path(str(folder / "case.py"))["make"]("small")
    words = [str(folder / "kernel.wgsl"), "--groups", ",".join(map(str, case.groups))]
    for binding, array in enumerate(case.bindings):
        array.tofile(path := scratch / f"{folder.name}{binding}.bin")
        words += ["--bind", f"0:{binding}={path}"]
    return words


def count_with_coral(launch: list[str], target: str, timeout: float) -> Counts:
    report = json.loads(
        call("coral", "explain", *launch, "--target", target, "--json", timeout=timeout)
    )
    (kernel,) = report["kernels"]
    counts = dict.fromkeys(METRICS, 0.0)
    for access in kernel["accesses"]:
        requests = access["requests"] * kernel["measured_warps"]
        if access["space"] == "global" and access["kind"] != "atomic":
            counts[f"{access['kind']} requests"] += requests
            counts[f"{access['kind']} sectors"] += requests * access["sectors_per_request"]
        elif access["space"] == "shared":
            counts["conflicts"] += requests * access["conflicts_per_request"]
    return counts


def count_with_nsight(launch: list[str], timeout: float) -> Counts:
    names = ",".join(name for group in METRICS.values() for name in group)
    profiler = ["ncu", "--clock-control", "none", "--csv", "--page", "raw", "--metrics", names]
    text = call(*profiler, "coral", "run", *launch, "--device", "cuda", timeout=timeout)
    *_, row = csv.DictReader(line for line in text.splitlines() if line.startswith('"'))
    return {
        count: sum(float(row[name].replace(",", "").split()[0]) for name in group)
        for count, group in METRICS.items()
    }


def derive(counts: Counts) -> list[float]:
    """Sectors per load, sectors per store, and bank conflicts."""
    ratios = [
        counts[f"{kind} sectors"] / max(counts[f"{kind} requests"], 1) for kind in ("load", "store")
    ]
    return [*ratios, round(counts["conflicts"])]


def compare(folder: Path, scratch: Path, options: argparse.Namespace) -> tuple[str, bool]:
    try:
        launch = prepare(folder, scratch)
        ours = count_with_coral(launch, options.target, options.timeout)
        theirs = count_with_nsight(launch, options.timeout)
    except (OSError, KeyError, ValueError, RuntimeError, subprocess.TimeoutExpired) as failure:
        return f"{folder.name:22} {type(failure).__name__}: {failure}", False
    pairs = list(zip(derive(ours), derive(theirs)))
    agrees = all(abs(a - b) <= TOLERANCE * b for a, b in pairs)
    cells = "".join(f"{a:9.6g}{b:9.6g}  " for a, b in pairs)
    line = f"{folder.name:22}{cells}{'ok' if agrees else 'OFF'}"
    if options.verbose:
        line += "".join(f"\n    {name}: {ours[name]:.0f}, {theirs[name]:.0f}" for name in METRICS)
    return line, agrees


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help="workloads (default: all)")
    parser.add_argument("--dir", type=Path, default=Path(__file__).parent.parent / "bench")
    parser.add_argument("--target", default="sm_90", help="that of the card")
    parser.add_argument("--jobs", type=int, default=1)
    parser.add_argument("--timeout", type=float, default=60, help="seconds for each program")
    parser.add_argument("--verbose", action="store_true", help="print the counts too")
    options = parser.parse_args()
    sys.path.insert(0, str(options.dir))
    names = options.names or sorted(path.parent.name for path in options.dir.glob("*/case.py"))

    print(f"{'':22}{'sectors per load':>18}{'per store':>20}{'bank conflicts':>20}")
    print(f"{'':22}{'    coral      ncu  ' * 3}", flush=True)
    passed = 0
    with tempfile.TemporaryDirectory() as scratch, ThreadPoolExecutor(options.jobs) as pool:
        for line, agrees in pool.map(
            lambda name: compare(options.dir / name, Path(scratch), options), names
        ):
            print(line, flush=True)
            passed += agrees
    print(f"{passed} of {len(names)} workloads agree within {TOLERANCE:.0%}")
    return 0 if passed == len(names) else 1


if __name__ == "__main__":
    sys.exit(main())
