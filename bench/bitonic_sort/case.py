"""Segmented key-value sort: 55 barriers, and data-dependent swaps in workgroup memory."""

import numpy as np
from workload import (
    Case,
    Inputs,
    Outputs,
    Size,
    ceil_div,
    expect_equal,
    expect_written,
    params,
    poisoned,
    sample,
)

SEGMENT = 1024


def make(size: Size) -> Case:
    n = {"small": 2_500, "medium": 2_000_100, "full": 16_000_100}[size]
    keys = np.random.default_rng(16).standard_normal(n, np.float32)
    return Case(
        (ceil_div(n, SEGMENT), 1, 1),
        (SEGMENT // 2, 1, 1),
        [keys, poisoned(n, np.float32), poisoned(n, np.uint32), params(n=np.uint32(n))],
        uniform=3,
        outputs=[1, 2],
        flops=0,
        bytes=12 * n,
    )


def check(size: Size, inputs: Inputs, outputs: Outputs) -> float:
    keys, got, order = inputs[0], outputs[1], outputs[2]
    expect_written(got)
    expect_written(order)
    for segment in sample(size, ceil_div(keys.size, SEGMENT), 1024):
        i = np.arange(segment * SEGMENT, min((segment + 1) * SEGMENT, keys.size))
        expect_equal(got[i], np.sort(keys[i]))
        expect_equal(np.sort(order[i]), i)  # equal keys may come in any order
        expect_equal(keys[order[i]], got[i])
    return 0.0
