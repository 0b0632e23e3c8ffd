#!/usr/bin/env python3
"""Check and time, on an NVIDIA card, the two sets of cubins that `build.py --cubins` made.

CuPy launches both, so only the code differs.
"""

import argparse
import runpy
import sys
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from statistics import geometric_mean
from typing import Any

BENCH = Path(__file__).parent.parent
sys.dont_write_bytecode = True
sys.path.insert(0, str(BENCH))

import run  # noqa: E402

COMPILERS = ("ptxas", "coral")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path, help="the folder that build.py was given")
    parser.add_argument("--repeat", type=int, default=20, help="timed launches (default: 20)")
    options = parser.parse_args()
    names = sorted(path.stem for path in options.out.glob("coral/*.cubin"))
    if not names:
        parser.error(f"no cubins in {options.out}/coral")

    scripts = {name: runpy.run_path(str(BENCH / name / "case.py")) for name in names}
    pool = ThreadPoolExecutor()
    cases = pool.map(lambda name: scripts[name]["make"]("full"), names)
    checks: dict[str, Future[Any]] = {}
    ratios = []
    print(f"{'workload':22}{'ptxas, ms':>10}{'regs':>5}{'coral, ms':>11}{'regs':>5}{'ratio':>8}")
    for name, case in zip(names, cases):
        runs = {}
        for compiler in COMPILERS:
            runs[compiler] = run.launch_cubin(
                options.out / f"{compiler}/{name}.cubin", case, options
            )
            run.WARM_UP_SECONDS = 0.2  # from now on the card is never idle for long
        for compiler, (outputs, _) in runs.items():
            check = pool.submit(scripts[name]["check"], "full", case.bindings, outputs)
            checks[f"{name} by {compiler}"] = check
        theirs, ours = (result for _, result in runs.values())
        ratios.append(ours["median_ms"] / theirs["median_ms"])
        columns = [f"{r['median_ms']:10.4f}{r['registers']:5}" for r in (theirs, ours)]
        print(f"{name:22}{' '.join(columns)}{ratios[-1]:8.3f}", flush=True)
    print(f"coral time / ptxas time: geometric mean {geometric_mean(ratios):.3f}", flush=True)

    wrong = [f"{what}: {check.exception()}" for what, check in checks.items() if check.exception()]
    print(*wrong, f"{len(checks) - len(wrong)} passed, {len(wrong)} failed", sep="\n")
    return 1 if wrong else 0


if __name__ == "__main__":
    sys.exit(main())
