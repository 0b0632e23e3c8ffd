"""Explains each workload, by estimate and in the emulator, and compares the two."""

import json
import runpy
import subprocess
import sys
import tempfile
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
        ids = sorted({f["id"] for f in estimated["findings"] if f["severity"] != "note"})
        coalescing = (f"{kernel['coalescing']:.0%}" for kernel in (estimated, measured))
        print(folder.name, *coalescing, measured["roofline"]["bound"], *ids, end=".\n")
