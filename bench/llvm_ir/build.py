#!/usr/bin/env python3
"""Compile the CUDA twins to bitcode with Clang, and that to cubins in two ways.

OUT/bitcode always; with --cubins also OUT/coral, and OUT/ptxas by LLVM's NVPTX and ptxas.
`run.py --with coral --binaries` takes each of these folders.
"""

import argparse
import shutil
import subprocess
from pathlib import Path

HERE = Path(__file__).parent
CUDA = "-x cuda --cuda-device-only --cuda-gpu-arch=sm_90 --cuda-feature=+ptx80 -nocudainc"


def call(*command: object) -> None:
    subprocess.run([str(word) for word in command], check=True)


def tool(name: str) -> str:
    return shutil.which(f"{name}-22") or name


def compile_cuda(source: Path, bitcode: Path, *flags: str) -> None:
    """Without a toolkit, which leaves libdevice's functions undefined."""
    options = [*CUDA.split(), "-nocudalib", "-w", *flags]
    options += ["-include", str(HERE / "cuda.h")]
    call(tool("clang++"), *options, "-emit-llvm", "-c", source, "-o", bitcode)


def assemble_with_ptxas(bitcode: Path, cubin: Path) -> None:
    ptxas = Path(shutil.which("ptxas") or "ptxas").resolve()
    libdevice = ptxas.parent.parent / "nvvm/libdevice/libdevice.10.bc"
    linked, ptx = cubin.with_suffix(".bc"), cubin.with_suffix(".ptx")
    options = ["--only-needed", "--internalize", "--suppress-warnings"]
    call(tool("llvm-link"), *options, bitcode, libdevice, "-o", linked)
    call(tool("opt"), "-O3", "-mcpu=sm_90", linked, "-o", linked)
    call(tool("llc"), "-O3", "-mcpu=sm_90", "-mattr=+ptx80", linked, "-o", ptx)
    call(ptxas, "-arch=sm_90", ptx, "-o", cubin)
    linked.unlink()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path)
    parser.add_argument("--cubins", action="store_true", help="needs coral and ptxas on PATH")
    options = parser.parse_args()
    for folder in ["bitcode", "coral", "ptxas"] if options.cubins else ["bitcode"]:
        (options.out / folder).mkdir(parents=True, exist_ok=True)
    for source in sorted(HERE.parent.glob("*/kernel.cu")):
        name = source.parent.name
        bitcode = options.out / f"bitcode/{name}.bc"
        compile_cuda(source, bitcode, "-O3")
        if options.cubins:
            cubin = options.out / f"coral/{name}.cubin"
            call("coral", "compile", bitcode, "--target", "sm_90", "-o", cubin)
            assemble_with_ptxas(bitcode, options.out / f"ptxas/{name}.cubin")


if __name__ == "__main__":
    main()
