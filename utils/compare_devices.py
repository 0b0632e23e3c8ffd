#!/usr/bin/env python3
"""Run shaders with made-up inputs on `cpu` and on another device, and compare the bits.

Prints one verdict for each kernel; see docs/testing.md.
"""

import argparse
import os
import re
import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import cache, partial
from pathlib import Path

from differential.case import Case, Failure, Results
from differential.inputs import Kernel, Shader
from differential.webgpu import Lavapipe

SUFFIXES = (".wgsl", ".comp", ".glsl", ".spv")
REFERENCE = ["--device", "cpu", "--timeout", "2"]
# The number of workgroups, and the largest integer in the inputs.
TRIALS = ((1, 6), (2, 40))
# A kernel gets the first that any of its trials has.
VERDICTS = (
    *("DIFFERS", "FAILS", "library", "contraction", "rounding", "agrees"),
    *("racy", "overruns", "unjudged", "unsuitable", "idle"),
)
# How far another implementation's floats may be off, by their size in bytes.
ROUNDING = {2: 2e-2, 4: 1e-4, 8: 1e-11}
# Exact built-ins that can stand in for those whose accuracy is the implementation's choice.
STAND_INS = {rb"exp2?|log2?|a?(?:sin|cos|tan)h?": b"abs", rb"pow|atan2": b"max"}

lavapipe = cache(Lavapipe)


def is_same(options: argparse.Namespace, case: Case, expected: Results, *arguments: str) -> bool:
    try:
        case.compare(expected, case.run(options.coral, arguments))
    except Failure:
        return False
    return True


def needs_bounds_checks(options: argparse.Namespace, case: Case, expected: Results) -> bool:
    is_same_on_emu = partial(is_same, options, case, expected, "--device", "emu")
    return is_same_on_emu() and not is_same_on_emu("--bounds", "none")


def without_library(case: Case) -> Case:
    """The same WGSL shader, with no transcendental function."""
    source = case.source
    for names, stand_in in STAND_INS.items():
        source = re.sub(rb"(?<!fn )\b(?:%b)(?=\s*\()" % names, stand_in, source)
    return replace(case, source=source)


def is_close_unfused(options: argparse.Namespace, case: Case, foreign: Results) -> bool:
    unfused = case.run(options.coral, [*REFERENCE, "--fma", "separate"])
    return case.is_close(unfused, foreign, ROUNDING)


def explain_numerics(
    options: argparse.Namespace, kernel: Kernel, case: Case, foreign: Results
) -> str | None:
    """Takes away one freedom of floating point after another, until the results are close."""
    try:
        if is_close_unfused(options, case, foreign):
            return "contraction"
        if case.suffix == ".wgsl" and (exact := without_library(case)) != case:
            if is_close_unfused(options, exact, lavapipe().run(exact, kernel)):
                return "library"
    except Failure:
        pass
    return None


def explain(
    options: argparse.Namespace, kernel: Kernel, case: Case, expected: Results, actual: Results
) -> str:
    """The verdict on results that differ."""
    is_foreign = options.device == "lavapipe"
    if is_foreign and case.is_close(expected, actual, ROUNDING):
        return "rounding"
    if is_foreign and (verdict := explain_numerics(options, kernel, case, actual)):
        return verdict
    if not is_same(options, case, expected, *REFERENCE, "--switch", "reverse-invocations"):
        return "racy"
    if is_foreign and needs_bounds_checks(options, case, expected):
        return "overruns"
    return "DIFFERS"


def judge(
    options: argparse.Namespace, shader: Shader, kernel: Kernel, case: Case
) -> tuple[str, str]:
    try:
        expected = replace(case, source=shader.binary, suffix=".so").run(options.coral, REFERENCE)
    except Failure as failure:
        return "unsuitable", failure.kind
    # The values that the reference was compiled with, since some have no default.
    overrides = [f"--override={each['name']}={each['value']}" for each in kernel["overrides"]]
    overrides *= case.suffix == ".wgsl"
    try:
        if options.device == "lavapipe":
            actual = lavapipe().run(case, kernel)
        else:
            actual = case.run(options.coral, ["--device", options.device, *overrides])
    except Failure as failure:
        return "unjudged" if options.device == "lavapipe" else "FAILS", " ".join(
            str(failure).split()
        )
    try:
        case.compare(expected, actual)
    except Failure as difference:
        return explain(options, kernel, case, expected, actual), difference.details
    changed = any(each.data != expected[each.binding] for each in case.buffers if each.writable)
    return "agrees" if changed else "idle", ""


def compare(options: argparse.Namespace, path: Path) -> list[tuple[str, str]]:
    try:
        shader = Shader.inspect(options.coral, path)
    except Failure as failure:
        return [("refused", f"{path}: {failure.kind}")]
    lines = []
    for kernel in shader.kernels:
        cases = (shader.case(kernel, options.seed, *trial) for trial in TRIALS)
        outcomes = [judge(options, shader, kernel, case) for case in cases]
        verdict, reason = min(outcomes, key=lambda outcome: VERDICTS.index(outcome[0]))
        lines.append((verdict, f"{path}:{kernel['name']} {reason}".rstrip()))
    return lines


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("paths", type=Path, nargs="+", help="shaders, or folders of them")
    parser.add_argument("--coral", default="coral", help="the program to test")
    parser.add_argument("--device", default="emu", help="emu (default), another, or lavapipe")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    options = parser.parse_args()

    found = [each for path in options.paths for each in (path, *sorted(path.rglob("*")))]
    shaders = [path for path in found if path.suffix.lower() in SUFFIXES and path.is_file()]
    counts: Counter[str] = Counter()
    with ThreadPoolExecutor(1 if options.device == "lavapipe" else options.jobs) as pool:
        for lines in pool.map(partial(compare, options), shaders):
            for verdict, text in lines:
                counts[verdict] += 1
                print(f"{verdict:10} {text}", flush=True)
    print(", ".join(f"{count} {verdict}" for verdict, count in counts.most_common()))
    agreed = counts["agrees"] + counts["rounding"]
    return 0 if agreed and not counts["DIFFERS"] + counts["FAILS"] else 1


if __name__ == "__main__":
    sys.exit(main())
