"""Explains each workload, by estimate and in the emulator, and compares the two."""

import json
import runpy
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

root = Path(sys.argv[1])
sys.path.insert(0, str(root / "bench"))
prepare = runpy.run_path(str(root / "utils" / "compare_nsight.py"))["prepare"]


def explain(*words):
    return subprocess.check_output(["coral", "explain", *words, "--json"])


with tempfile.TemporaryDirectory() as scratch:
    for folder in sorted(path.parent for path in root.glob("bench/*/case.py")):
        launch = prepare(folder, Path(scratch))
        text = explain(launch[0])
        assert text == explain(launch[0]), f"{folder.name}: two runs differ"
        (estimated,), (measured,) = (json.loads(t)["kernels"] for t in (text, explain(*launch)))
        assert measured["measured_warps"] and not estimated["measured_warps"]
        wrong = [f for f in measured["findings"] if f["category"] == "correctness"]
        assert not wrong, wrong
        assert all(finding["line"] for finding in estimated["findings"] + measured["findings"])
        # How far apart the shares of the cycles are, between the kinds of instruction.
        ours, theirs = (
            Counter(
                {kind: part["cycles"] / kernel["cycles"] for kind, part in kernel["mix"].items()}
            )
            for kernel in (estimated, measured)
        )
        print(
            f"{folder.name}: {measured['coalescing']:.0%} coalesced,",
            f"bound by {estimated['roofline']['bound']} and {measured['roofline']['bound']},",
            "mixes agree" if (ours - theirs).total() < 0.2 else "mixes differ",
        )
