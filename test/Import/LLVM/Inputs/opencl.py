"""Checks the values of kernels.cl on emu and cpu.

usage: opencl.py MODULE SCRATCH
"""

import subprocess
import sys
from pathlib import Path

import numpy as np

MODULE, SCRATCH = sys.argv[1], Path(sys.argv[2])
RANDOM = np.random.default_rng(1)


def run(device, options, buffers):
    command = ["coral", "run", MODULE, "--device", device, *options.split()]
    for n, buffer in enumerate(buffers):
        np.save(SCRATCH / f"in{n}.npy", buffer)
        command += ["--bind", f"{n}={SCRATCH}/in{n}.npy", "--save", f"{n}={SCRATCH}/out{n}.npy"]
    subprocess.run(command, check=True)
    return [np.load(SCRATCH / f"out{n}.npy") for n in range(len(buffers))]


def check_reduce(device):
    points, scale = RANDOM.uniform(-1, 1, (192, 4)).astype("f4"), np.float32([2, 3])
    options = "--entry reduce --groups 3 --value 4=u32:16 --dynamic-shared 272"
    *_, sums, counts = run(device, options, [points, scale, np.zeros(3, "f4"), np.zeros(4, "u4")])
    p = np.clip(points, -0.9, 0.9).astype("f8")
    terms = np.linalg.norm(p, axis=1) * np.tile(scale, 96) + (np.exp(p[:, :2]) * p[:, 2:]).sum(1)
    np.testing.assert_allclose(sums, terms.reshape(3, 64).sum(1), rtol=1e-6)
    bins = np.maximum(p[:, 0] * 4, 0).astype(int)
    np.testing.assert_equal(counts, np.bincount(bins, np.tile([3, 5, 7, 11], 48)))


def check_integers(device):
    words = RANDOM.integers(-(2**31), 2**31, (96, 4), "i4")
    options = "--entry integers --groups 2,3 --block 8,2"
    _, out = run(device, options, [words, np.zeros((96, 8), "i4")])
    x, u = words.T.astype("i8"), words.T.astype("u4").astype("u8")
    want = [x[0] * x[1] >> 32, u[0] * u[1] >> 32, x[2:].max(0), u[2:].max(0)]
    want += [u[0] << 5 | u[0] >> 27, np.clip(x[1] + x[2], -(2**31), 2**31 - 1)]
    want += [np.clip(x[3] >> 14, 0, 2**16 - 1), abs(x[0]) + (x < 0).any(0)]
    np.testing.assert_equal(out.T, [row.astype("i4") for row in want])


SCRATCH.mkdir(exist_ok=True)
for name in ("emu", "cpu"):
    check_reduce(name)
    check_integers(name)
