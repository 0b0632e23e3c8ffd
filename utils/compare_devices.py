#!/usr/bin/env python3
"""Run shaders with made-up inputs on `cpu` and on another device, and compare the bits.

Prints one verdict for each kernel; see docs/testing.md.
"""

import argparse
import os
import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

from differential.case import Case, Failure
from differential.inputs import Shader

SUFFIXES = (".wgsl", ".comp", ".glsl", ".spv")
# The number of workgroups, and the largest integer in the inputs.
TRIALS = ((1, 6), (2, 40))
# Worst first. A kernel gets the first that any of its trials has.
VERDICTS = ("DIFFERS", "FAILS", "agrees", "racy", "unsuitable", "idle")


def judge(options: argparse.Namespace, case: Case) -> tuple[str, str]:
    reference = ["--device", "cpu", "--timeout", "2"]
    try:
        expected = case.run(options.coral, reference)
    except Failure as failure:
        return "unsuitable", failure.kind
    try:
        actual = case.run(options.coral, ["--device", options.device])
    except Failure as failure:
        return "FAILS", failure.details.strip().splitlines()[
            -1
        ] if failure.details else failure.kind
    try:
        case.compare(expected, actual)
    except Failure as difference:
        try:
            reversed_ = case.run(options.coral, [*reference, "--switch", "reverse-invocations"])
            case.compare(expected, reversed_)
        except Failure:
            return "racy", ""
        return "DIFFERS", difference.details
    changed = any(each.data != expected[each.binding] for each in case.buffers if each.writable)
    return "agrees" if changed else "idle", ""


def compare(options: argparse.Namespace, path: Path) -> list[tuple[str, str]]:
    try:
        shader = Shader.inspect(options.coral, path)
    except Failure as failure:
        return [("refused", f"{path}: {failure.kind}")]
    lines = []
    for kernel in shader.kernels:
        outcomes = [judge(options, shader.case(kernel, options.seed, *trial)) for trial in TRIALS]
        verdict, reason = min(outcomes, key=lambda outcome: VERDICTS.index(outcome[0]))
        lines.append((verdict, f"{path}:{kernel['name']} {reason}".rstrip()))
    return lines


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("paths", type=Path, nargs="+", help="shaders, or folders of them")
    parser.add_argument("--coral", default="coral", help="the program to test")
    parser.add_argument("--device", default="emu", help="the device to test (default: emu)")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    options = parser.parse_args()

    found = [each for path in options.paths for each in (path, *sorted(path.rglob("*")))]
    shaders = [path for path in found if path.suffix.lower() in SUFFIXES and path.is_file()]
    counts: Counter[str] = Counter()
    with ThreadPoolExecutor(options.jobs) as pool:
        for lines in pool.map(partial(compare, options), shaders):
            for verdict, text in lines:
                counts[verdict] += 1
                print(f"{verdict:10} {text}", flush=True)
    print(", ".join(f"{count} {verdict}" for verdict, count in counts.most_common()))
    return 0 if counts["agrees"] and not counts["DIFFERS"] + counts["FAILS"] else 1


if __name__ == "__main__":
    sys.exit(main())
