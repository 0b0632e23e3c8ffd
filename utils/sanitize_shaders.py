#!/usr/bin/env python3
"""Run shaders with made-up inputs under the sanitizer, and count what it finds.

The inputs may break what a shader assumes, so a finding is only a hint; see docs/sanitize.md.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

from compare_devices import SUFFIXES
from differential.case import ENVIRONMENT, TIME_LIMIT_SECONDS, Case, Failure
from differential.inputs import Shader

# Many shaders are written for one workgroup. Matrices of this order fit the made-up buffers.
GROUPS, LARGEST_INTEGER = 1, 16


def judge(coral: str, case: Case) -> dict[str, str]:
    """The verdicts on a kernel, each with its first message."""
    with tempfile.TemporaryDirectory(prefix="coral-") as folder:
        command = [coral, *case.command(Path(folder), ["--sanitize", "--json", "--timeout", "5"])]
        done = subprocess.run(
            command, capture_output=True, timeout=TIME_LIMIT_SECONDS, env=ENVIRONMENT
        )
    if b"did not finish in" in done.stderr:
        return {"unfinished": ""}
    if not done.stdout:
        try:
            case.run(coral, ["--device", "cpu", "--timeout", "1"])
        except Failure as failure:
            return {"unsuitable": failure.kind}
        return {"FAILS": " ".join(done.stderr.decode(errors="replace").split())}
    findings = reversed(json.loads(done.stdout)["findings"])
    found = {each["kind"]: f"line {each['line']}: {each['message']}" for each in findings}
    return found or {"clean": ""}


def examine(coral: str, path: Path) -> dict[str, dict[str, str]]:
    try:
        shader = Shader.inspect(coral, path)
    except Failure:
        return {}
    return {
        f"{path}:{kernel['name']}": judge(coral, shader.case(kernel, 0, GROUPS, LARGEST_INTEGER))
        for kernel in shader.kernels
    }


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("paths", type=Path, nargs="+", help="shaders, or folders of them")
    parser.add_argument("--coral", default="coral", help="the program to test")
    parser.add_argument("--every", type=int, default=1, metavar="N", help="take each Nth file")
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    options = parser.parse_args()

    found = [each for path in options.paths for each in (path, *sorted(path.rglob("*")))]
    shaders = [path for path in found if path.suffix.lower() in SUFFIXES and path.is_file()]
    counts: Counter[str] = Counter()
    with ThreadPoolExecutor(options.jobs) as pool:
        for kernels in pool.map(partial(examine, options.coral), shaders[:: options.every]):
            for name, verdicts in kernels.items():
                counts.update(["kernels", *verdicts])
                for verdict, message in verdicts.items():
                    print(f"{verdict:14} {name} {message}".rstrip(), flush=True)
    print(", ".join(f"{count} {verdict}" for verdict, count in counts.most_common()))
    return 0 if counts and not counts["FAILS"] else 1


if __name__ == "__main__":
    sys.exit(main())
