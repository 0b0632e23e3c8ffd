#!/usr/bin/env python3
"""Hold the workloads' instruction, register and spill counts against a recorded set."""

import argparse
import json
import sys
from pathlib import Path

# Another order of equal choices moves the instruction count a little.
SLACK = {"instructions": 1.02, "registers": 1.0, "spill_bytes": 1.0}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", type=Path, help="from bench/run.py --device emu --json")
    parser.add_argument("recorded", type=Path)
    parser.add_argument("--update", action="store_true", help="record the results")
    options = parser.parse_args()
    counts = {
        name: {
            "instructions": row["coral"]["counters"]["warp_instructions"],
            "registers": row["coral"]["registers"],
            "spill_bytes": row["coral"]["spill_bytes"],
        }
        for name, row in json.loads(options.results.read_text())["results"].items()
    }
    if options.update:
        rows = [f' "{name}": {json.dumps(row)}' for name, row in counts.items()]
        options.recorded.write_text("{\n" + ",\n".join(rows) + "\n}\n")
    recorded = json.loads(options.recorded.read_text())
    problems = [f"{name} is in only one of the files" for name in counts.keys() ^ recorded.keys()]
    problems += [
        f"{name}: {key} rose from {recorded[name][key]} to {count}"
        for name in sorted(counts.keys() & recorded.keys())
        for key, count in counts[name].items()
        if count > recorded[name][key] * SLACK[key]
    ]
    if problems:
        print(*problems, sep="\n")
        print(f"If that is meant: {sys.argv[0]} {options.results} {options.recorded} --update")
    return 1 if problems else 0


if __name__ == "__main__":
    sys.exit(main())
