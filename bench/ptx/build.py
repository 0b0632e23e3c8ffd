#!/usr/bin/env python3
"""Compile the CUDA twins to PTX with nvcc, and that to cubins with ptxas and with coral-ptxas.

`run.py --with coral --binaries` takes OUT/coral or OUT/ptxas, and `compare_cubins.py` takes OUT.
"""

import argparse
import subprocess
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from os import cpu_count
from pathlib import Path

ASSEMBLERS = {"ptxas": "ptxas", "coral": "coral-ptxas"}


def build(out: Path, source: Path) -> None:
    name = source.parent.name
    ptx = out / f"{name}.ptx"
    subprocess.run(["nvcc", "-O3", "-arch=sm_90", "-ptx", source, "-o", ptx], check=True)
    for folder, program in ASSEMBLERS.items():
        cubin = out / folder / f"{name}.cubin"
        subprocess.run([program, "-arch=sm_90", ptx, "-o", cubin], check=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path)
    out = parser.parse_args().out
    for folder in ASSEMBLERS:
        (out / folder).mkdir(parents=True, exist_ok=True)
    sources = Path(__file__).parent.parent.glob("*/kernel.cu")
    list(ThreadPoolExecutor(cpu_count()).map(partial(build, out), sources))


if __name__ == "__main__":
    main()
