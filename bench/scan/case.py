"""Prefix sums of rows: memory-bound, with subgroup scans and shuffles."""

import numpy as np
from workload import Case, Inputs, Outputs, Size, expect_equal, params, poisoned, sample


def make(size: Size) -> Case:
    rows, length = {"small": (5, 2_500), "medium": (3_300, 10_000), "full": (10_560, 10_000)}[size]
    values = np.random.default_rng(14).integers(0, 1 << 32, (rows, length), np.uint32)
    p = params(quads=np.uint32(length // 4))
    return Case(
        (rows, 1, 1),
        (256, 1, 1),
        [values, poisoned(values.shape, np.uint32), p],
        uniform=2,
        outputs=[1],
        flops=0,
        bytes=2 * values.nbytes,
    )


def check(size: Size, inputs: Inputs, outputs: Outputs) -> float:
    rows = sample(size, len(inputs[0]), 1024)
    return expect_equal(outputs[1][rows], np.cumsum(inputs[0][rows], axis=1, dtype=np.uint32))
