"""Batched 8 x 8 solves: triangular loop nests over a matrix that must stay in registers."""

import numpy as np
from workload import (
    Case,
    Inputs,
    Outputs,
    Size,
    ceil_div,
    expect_close,
    expect_written,
    params,
    poisoned,
    sample,
)

TOLERANCE = 5e-16  # relative to the condition number times the norm of LAPACK's solution
N = 8


def make(size: Size) -> Case:
    n = {"small": 501, "medium": 230_000, "full": 1_000_000}[size]
    systems = np.random.default_rng(17).uniform(-1, 1, (N, N + 1, n))
    return Case(
        (ceil_div(n, 64), 1, 1),
        (64, 1, 1),
        [systems, poisoned((N, n), np.float64), params(n=np.uint32(n))],
        uniform=2,
        outputs=[1],
        flops=n * (2 * N**3 // 3 + 2 * N**2),
        bytes=8 * n * N * (N + 2),
    )


def check(size: Size, inputs: Inputs, outputs: Outputs) -> float:
    expect_written(outputs[1])
    i = sample(size, inputs[0].shape[2], 1 << 14)
    augmented = inputs[0][:, :, i].transpose(2, 0, 1)
    a, b = augmented[:, :, :N], augmented[:, :, N:]
    want = np.linalg.solve(a, b)[:, :, 0]
    scale = np.linalg.cond(a) * np.linalg.norm(want, axis=1)
    return expect_close(outputs[1][:, i].T, want, TOLERANCE, scale=scale[:, None])
