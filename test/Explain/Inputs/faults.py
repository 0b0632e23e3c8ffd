"""Runs `coral explain` on each kernel of the catalogues given, and on its repaired twin.

A case starts with `=== FILE FINDING SEVERITY [OPTION...]`. Its lines with `-` are only in the
faulty kernel, and those with `+` only in the twin. The finding must be on the line that has `<<<`.
The twin must have no such finding, no warning and no error. What precedes the first case of a
catalogue goes before each of its kernels.
"""

import json
import re
import subprocess
import sys
import tempfile
from pathlib import Path


def explain(path, lines, options):
    path.write_text("".join(line.replace("<<<", "").rstrip() + "\n" for line in lines))
    done = subprocess.run(["coral", "explain", path, "--json", *options], capture_output=True)
    assert done.returncode == 0, f"{path.name}: {done.stderr.decode()}"
    report = json.loads(done.stdout)
    return report["findings"] + [f for kernel in report["kernels"] for f in kernel["findings"]]


def check(folder, preamble, header, body):
    name, wanted, severity, *options = header.split()
    faulty, twin = (
        preamble + [line[1:] for line in body if not line.startswith(other)] for other in "+-"
    )
    (place,) = (number for number, line in enumerate(faulty, 1) if "<<<" in line)
    found = explain(folder / name, faulty, options)
    assert all(finding["message"] and finding["fix"] for finding in found)
    caught = any((f["id"], f["severity"], f["line"]) == (wanted, severity, place) for f in found)
    if not caught:
        print(f"MISSED {name}: wanted {wanted} on line {place}, got {found}")
    left = explain(folder / name, twin, options)
    left = [f for f in left if f["id"] == wanted or f["severity"] != "note"]
    if left:
        print(f"UNCLEAN twin of {name}: {left}")
    return caught, not left


results = []
with tempfile.TemporaryDirectory() as scratch:
    for catalogue in sys.argv[1:]:
        start, *cases = re.split(r"^=== ", Path(catalogue).read_text(), flags=re.M)
        for case in cases:
            header, *body = case.splitlines()
            results.append(check(Path(scratch), start.splitlines(), header, body))
caught, clean = map(sum, zip(*results))
print(f"{len(results)} faults: {caught} caught, {clean} twins clean")
sys.exit(not caught == clean == len(results))
