#!/usr/bin/env python3
"""Check and time, on an NVIDIA card, the cubins that ptxas and Coral made of the CUDA twins.

OUT comes from `ptx/build.py` or `llvm_ir/build.py --cubins`. CuPy launches both sets, so only the
code differs.
"""

import argparse
import runpy
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import geometric_mean

sys.dont_write_bytecode = True

import run  # noqa: E402
from workload import Outputs  # noqa: E402

BENCH = Path(run.__file__).parent
COMPILERS = ("ptxas", "coral")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path, metavar="OUT")
    parser.add_argument("--size", choices=("small", "full"), default="full")
    parser.add_argument("--repeat", type=int, default=20, help="timed launches (default: 20)")
    options = parser.parse_args()
    names = sorted(path.stem for path in options.out.glob("coral/*.cubin"))
    if not names:
        parser.error(f"no cubins in {options.out}/coral")

    # No other thread runs beside the launches: it could hold them up and let the queue run dry.
    scripts = {name: runpy.run_path(str(BENCH / name / "case.py")) for name in names}
    with ThreadPoolExecutor() as pool:
        cases = dict(zip(names, pool.map(lambda name: scripts[name]["make"](options.size), names)))

    outputs: dict[tuple[str, str], Outputs] = {}
    ratios = []
    print(f"{'workload':22}{'ptxas, ms':>10}{'regs':>5}{'coral, ms':>11}{'regs':>5}{'ratio':>8}")
    for name, case in cases.items():
        results = []
        for compiler in COMPILERS:
            cubin = options.out / f"{compiler}/{name}.cubin"
            outputs[name, compiler], result = run.launch_cubin(cubin, case, options)
            results.append(result)
            run.WARM_UP_SECONDS = 0.1  # from now on the card is never idle for long
        ratios.append(results[1]["median_ms"] / results[0]["median_ms"])
        columns = [f"{r['median_ms']:10.4f}{r['registers']:5}" for r in results]
        print(f"{name:22}{' '.join(columns)}{ratios[-1]:8.3f}", flush=True)
    mean, device = geometric_mean(ratios), results[0]["device"]
    print(f"coral time / ptxas time on {device}: geometric mean {mean:.3f}", flush=True)

    with ThreadPoolExecutor() as pool:
        checks = {
            f"{name} by {compiler}": pool.submit(
                scripts[name]["check"], options.size, cases[name].bindings, got
            )
            for (name, compiler), got in outputs.items()
        }
    wrong = [f"{what}: {check.exception()}" for what, check in checks.items() if check.exception()]
    print(*wrong, f"{len(checks) - len(wrong)} passed, {len(wrong)} failed", sep="\n")
    return 1 if wrong else 0


if __name__ == "__main__":
    sys.exit(main())
