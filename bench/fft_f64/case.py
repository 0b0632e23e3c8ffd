"""Batched FFT: 128-bit workgroup-memory traffic between barriers, and a table of twiddles."""

import numpy as np
from workload import (
    Case,
    Inputs,
    Outputs,
    Size,
    expect_close,
    expect_written,
    params,
    poisoned,
    sample,
)

TOLERANCE = 4e-15  # relative to the root mean square of the spectrum, against NumPy's FFT
POINTS = 1024


def make(size: Size) -> Case:
    batch = {"small": 5, "medium": 8_000, "full": 24_576}[size]
    signal = np.random.default_rng(13).uniform(-1, 1, (batch, POINTS, 2))
    angle = -2 * np.arccos(np.longdouble(-1)) * np.arange(POINTS) / POINTS
    twiddle = np.stack([np.cos(angle), np.sin(angle)], axis=1).astype(np.float64)
    p = params(scale=np.float64(POINTS**-0.5))
    return Case(
        (batch, 1, 1),
        (POINTS // 4, 1, 1),
        [signal, twiddle, poisoned(signal.shape, np.float64), p],
        uniform=3,
        outputs=[2],
        flops=batch * 5 * POINTS * 10,
        bytes=2 * signal.nbytes,
    )


def check(size: Size, inputs: Inputs, outputs: Outputs) -> float:
    expect_written(outputs[2])
    rows = sample(size, len(inputs[0]), 256)
    signal, got = (a[rows].view(np.complex128)[..., 0] for a in (inputs[0], outputs[2]))
    want = np.fft.fft(signal, norm="ortho")
    return expect_close(got, want, TOLERANCE, scale=np.sqrt(np.mean(np.abs(want) ** 2)))
