#!/usr/bin/env python3
"""Check that nvdisasm decodes cubins to the text that `coral disasm` prints.

Both programs are taken from PATH. Exit status 1 means that they differ.
"""

import argparse
import re
import subprocess
import sys
from pathlib import Path

KERNEL = re.compile(r"(?:\.kernel |\.text\.)([^\s:]+):?")
INSTRUCTION = re.compile(r"\s*/\*([0-9a-f]{4,})\*/\s+([^;]*)")
# nvdisasm copies remarks from a cubin's attributes into its text.
REMARK = re.compile(r'\(\*".*?"\*\)')

Listing = dict[tuple[str, int], str]


def disassemble(*command: str) -> Listing:
    """The text of each instruction, by kernel and address."""
    run = subprocess.run(command, capture_output=True, text=True, check=False)
    if run.returncode:
        sys.exit(f"{' '.join(command)} failed:\n{run.stderr}")
    listing, kernel = {}, ""
    for line in run.stdout.splitlines():
        if start := KERNEL.fullmatch(line):
            kernel = start[1]
        elif instruction := INSTRUCTION.match(line):
            text = REMARK.sub("", instruction[2])
            listing[kernel, int(instruction[1], 16)] = " ".join(text.split())
    return listing


def compare(cubin: Path, limit: int) -> bool:
    theirs = disassemble("nvdisasm", "--print-code", "--no-dataflow", str(cubin))
    ours = disassemble("coral", "disasm", str(cubin))
    differing = sorted(k for k in theirs.keys() | ours.keys() if theirs.get(k) != ours.get(k))
    for key in differing[:limit]:
        print(f"{cubin}: {key[0]}+{key[1]:#x}")
        print(f"  nvdisasm: {theirs.get(key)}\n  coral:    {ours.get(key)}")
    print(f"{cubin}: {len(theirs)} instructions, {len(differing)} differ")
    return bool(theirs) and not differing


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cubins", nargs="+", type=Path, metavar="CUBIN")
    parser.add_argument("--limit", type=int, default=20, help="differences to show for each file")
    args = parser.parse_args()
    failures = sum(not compare(cubin, args.limit) for cubin in args.cubins)
    return int(failures > 0)


if __name__ == "__main__":
    sys.exit(main())
