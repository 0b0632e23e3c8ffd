#!/usr/bin/env python3
"""Compare the cycle model with the times of a card, as `run.py --size full --json` wrote them.

The emulator runs the first workgroup of each workload, which stands for all of them.
"""

import argparse
import dataclasses
import json
import math
import runpy
import sys
import tempfile
from pathlib import Path

sys.dont_write_bytecode = True

from run import run_coral  # noqa: E402

SCHEDULERS = 4  # in a multiprocessor


def model_cycles(name: str) -> int:
    """The busy cycles of all schedulers together."""
    folder = Path(__file__).parent / name
    case = runpy.run_path(str(folder / "case.py"))["make"]("full")
    first = dataclasses.replace(case, groups=(1, 1, 1), outputs=[])
    options = argparse.Namespace(binaries=None, device="emu", jobs=1, repeat=1)
    with tempfile.TemporaryDirectory() as scratch:
        _, report = run_coral(folder, first, options, Path(scratch))
    return int(report["counters"]["modelled_cycles"] * math.prod(case.groups))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", type=Path)
    parser.add_argument("names", nargs="+", help="workloads whose workgroups all do the same work")
    parser.add_argument("--multiprocessors", type=int, default=132)
    parser.add_argument("--gigahertz", type=float, default=1.98)
    options = parser.parse_args()
    results = json.loads(options.results.read_text())["results"]
    per_ms = SCHEDULERS * options.multiprocessors * options.gigahertz * 1e6
    print(f"{'workload':24}{'model ms':>10}{'card ms':>10}{'ratio':>8}")
    for name in options.names:
        model, card = model_cycles(name) / per_ms, results[name]["coral"]["median_ms"]
        print(f"{name:24}{model:10.3f}{card:10.3f}{model / card:8.2f}", flush=True)


if __name__ == "__main__":
    main()
