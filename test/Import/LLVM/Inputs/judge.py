"""Runs each case of a CUDA file on emu and cpu, and natively as the judge. See cases.h.

usage: judge.py SOURCE SCRATCH CLANG-FLAG...
       judge.py SOURCE SCRATCH --nvcc NVCC-FLAG...
"""

import ctypes
import os
import re
import subprocess
import sys
from pathlib import Path

import numpy as np

sys.path.append(str(Path(__file__).resolve().parents[4] / "bench/llvm_ir"))
from build import call, compile_cuda, tool  # noqa: E402

THREADS, ROWS = 128, 64


def find_faults(got, want, ulps):
    if not ulps:
        return got != want
    got, want = got.view(np.float64), want.view(np.float64)
    with np.errstate(invalid="ignore"):
        close = np.abs(got - want) <= ulps * np.spacing(np.abs(want))
    return ~(close | (got == want) | (np.isnan(got) & np.isnan(want)))


def main():
    source, scratch, *flags = sys.argv[1:]
    scratch = Path(scratch)
    scratch.mkdir(exist_ok=True)
    if flags[0] == "--nvcc":
        program = scratch / "device.ptx"
        call("nvcc", "-std=c++20", "-arch=sm_90", "-ptx", *flags[1:], source, "-o", program)
    else:
        program = scratch / "device.bc"
        compile_cuda(source, program, "-std=c++20", *flags)
    options = "-x c++ -std=c++20 -ffp-contract=off -shared -fPIC".split()
    call(tool("clang++"), *options, source, "-o", scratch / "host.so")
    host = ctypes.CDLL(scratch / "host.so")
    words = np.random.default_rng(1).integers(0, 2**64, THREADS, np.uint64)
    words.tofile(scratch / "in.bin")

    failures = 0
    for name, ulps in re.findall(
        r"^(?:CASE|NEAR)\((\w+)(?:, (.+))?\)", Path(source).read_text(), re.M
    ):
        want = np.zeros((ROWS, THREADS), np.uint64)
        getattr(host, name)(ctypes.c_void_p(want.ctypes.data), ctypes.c_void_p(words.ctypes.data))
        assert want.any(), name
        for device in os.environ.get("DEVICES", "emu cpu").split():
            command = ["coral", "run", program, "--entry", name, "--device", device]
            command += (
                f"--groups 2 --block 64 --dynamic-shared 512 --bind 0=zeros:{want.nbytes}".split()
            )
            command += ["--bind", f"1={scratch}/in.bin", "--save", f"0={scratch}/out.bin"]
            if subprocess.run(command, timeout=120).returncode:
                print(f"{name} fails on {device}")
                failures += 1
                continue
            got = np.fromfile(scratch / "out.bin", np.uint64).reshape(want.shape)
            faults = find_faults(got, want, float(ulps or 0))
            show = (lambda x: repr(x.view(np.float64))) if ulps else hex
            for row in np.flatnonzero(faults.any(1)):
                at = row, faults[row].argmax()
                print(f"{name} on {device}: {show(got[at])} at {at}, expected {show(want[at])}")
                failures += 1
    return bool(failures)


sys.exit(main())
