#!/usr/bin/env python3
"""Run the workloads and their CUDA twins in the emulator of each chip, and compare the code.

Both must give right results with no hazard. nvcc and coral are taken from PATH; sm_70 needs
CUDA 12's nvcc. See docs/generations.md.
"""

import argparse
import re
import runpy
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path
from statistics import geometric_mean

sys.dont_write_bytecode = True

from run import Result, run_coral  # noqa: E402
from workload import Case, Mismatch  # noqa: E402

BENCH = Path(__file__).parent


@dataclass(frozen=True)
class Row:
    ours: Result
    theirs: Result
    their_spill_bytes: int

    @property
    def ratio(self) -> float:
        return count(self.ours) / count(self.theirs)

    @property
    def ratio_without_nops(self) -> float:
        """ptxas pads f64 code for sm_120 with them."""
        ours, theirs = (
            count(each) - int(each["counters"].get("opcode.NOP", 0))
            for each in (self.ours, self.theirs)
        )
        return ours / theirs

    @property
    def spills_alone(self) -> bool:
        return bool(self.ours["spill_bytes"]) and not self.their_spill_bytes


def count(result: Result) -> int:
    return int(result["counters"]["warp_instructions"])


class Workload:
    def __init__(self, name: str) -> None:
        self.folder = BENCH / name
        self.script = runpy.run_path(str(self.folder / "case.py"))
        self.case: Case = self.script["make"]("small")

    def run(self, chip: str, binaries: Path | None) -> Result:
        options = argparse.Namespace(device=f"emu:{chip}", binaries=binaries, repeat=1, jobs=1)
        with tempfile.TemporaryDirectory() as scratch:
            outputs, result = run_coral(self.folder, self.case, options, Path(scratch))
        self.script["check"]("small", self.case.bindings, outputs)
        return result

    def compile_twin(self, chip: str, twins: Path) -> int:
        """Writes the twin's cubin unless it is there, and returns the bytes that it spills."""
        cubin = twins / f"{self.folder.name}.cubin"
        log = cubin.with_suffix(".log")
        if not log.exists():
            command = ["nvcc", "-O3", f"-arch={chip}", "-cubin", "-Xptxas", "-v", "-o", str(cubin)]
            command.append(str(self.folder / "kernel.cu"))
            log.write_bytes(subprocess.check_output(command, stderr=subprocess.STDOUT))
        return sum(map(int, re.findall(r"(\d+) bytes spill stores", log.read_text())))

    def compare(self, chip: str, twins: Path) -> Row:
        spilled = self.compile_twin(chip, twins)
        return Row(self.run(chip, None), self.run(chip, twins), spilled)


def report(chip: str, workloads: list[Workload], twins: Path, limit: float) -> bool:
    twins.mkdir(parents=True, exist_ok=True)
    print(f"{chip:24}{'coral':>10}{'ptxas':>10}{'ratio':>7}{'registers':>11}{'spills':>10}")
    rows = []
    for workload in workloads:
        print(f"  {workload.folder.name:22}", end="")
        try:
            rows.append(row := workload.compare(chip, twins))
        except (Mismatch, RuntimeError, subprocess.CalledProcessError) as failure:
            print(f"FAILS: {failure}")
            continue
        print(f"{count(row.ours):10}{count(row.theirs):10}{row.ratio:7.3f}", end="")
        print(f"{row.ours['registers']:7}/{row.theirs['registers']:<3}", end="")
        print(f"{row.ours['spill_bytes']:6}/{row.their_spill_bytes}", flush=True)
    mean = geometric_mean([row.ratio for row in rows] or [1])
    strict = geometric_mean([row.ratio_without_nops for row in rows] or [1])
    spilling = sum(row.spills_alone for row in rows)
    print(f"{chip}: {len(rows)} of {len(workloads)} right, geometric mean {mean:.3f} ", end="")
    print(f"({strict:.3f} without NOPs), {spilling} spill where ptxas does not")
    return len(rows) == len(workloads) and mean <= limit and not spilling


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("chips", nargs="+", metavar="CHIP", help="such as sm_86")
    add("--only", nargs="+", metavar="NAME", help="these workloads")
    add("--twins", type=Path, metavar="DIR", help="keep nvcc's cubins there, and use them again")
    add("--limit", type=float, default=1.1, help="the greatest mean that passes (default: 1.1)")
    options = parser.parse_args()
    found = sorted(path.parent.name for path in BENCH.glob("*/case.py"))
    if unknown := set(options.only or ()) - set(found):
        parser.error(f"no such workload: {', '.join(sorted(unknown))}")
    workloads = [Workload(name) for name in options.only or found]
    with tempfile.TemporaryDirectory() as scratch:
        twins = options.twins or Path(scratch)
        passed = [report(chip, workloads, twins / chip, options.limit) for chip in options.chips]
    return 0 if all(passed) else 1


if __name__ == "__main__":
    sys.exit(main())
