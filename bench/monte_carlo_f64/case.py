"""Monte Carlo paths: a counter-based generator, and f64 log, sqrt, sin and cos in a loop."""

import numpy as np
from workload import (
    Array,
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

TOLERANCE = 1e-14  # relative, against the same paths in extended precision
KEY = (0x243F6A88, 0x85A308D3)
MODEL = {"rate": 0.03, "reversion": 3.0, "mean": 0.09, "volatility": 0.2, "correlation": -0.7}


def make(size: Size) -> Case:
    paths, steps = {"small": (301, 13), "medium": (100_000, 64), "full": (2_000_000, 64)}[size]
    p = params(
        paths=np.uint32(paths),
        steps=np.uint32(steps),
        key=np.array(KEY, np.uint32),
        dt=np.float64(1 / 64),
        **{name: np.float64(value) for name, value in MODEL.items()},
    )
    return Case(
        (ceil_div(paths, 128), 1, 1),
        (128, 1, 1),
        [poisoned(paths, np.float64), p],
        uniform=1,
        outputs=[0],
        flops=30 * paths * steps,
        bytes=8 * paths,
    )


def uniforms(step: int, paths: Array) -> list[Array]:
    """Two variates for each path from Philox4x32-10, whose words are held in 64 bits here."""
    word, low = np.uint64(32), np.uint64(0xFFFFFFFF)
    zero = np.zeros(paths.size, np.uint64)
    c = [zero + np.uint64(step), paths.astype(np.uint64), zero, zero]
    for i in range(10):
        k0, k1 = (np.uint64(k + i * w) & low for k, w in zip(KEY, (0x9E3779B9, 0xBB67AE85)))
        a, b = c[0] * np.uint64(0xD2511F53), c[2] * np.uint64(0xCD9E8D57)
        c = [(b >> word) ^ c[1] ^ k0, b & low, (a >> word) ^ c[3] ^ k1, a & low]
    bits = [(c[i] << word | c[i + 1]) >> np.uint64(12) for i in (0, 2)]
    return [(b.astype(np.longdouble) + 0.5) / 2**52 for b in bits]


def check(size: Size, inputs: Inputs, outputs: Outputs) -> float:
    n, steps, _, dt, rate, reversion, mean, volatility, correlation = inputs[1].item()
    expect_written(outputs[0])
    paths = sample(size, n, 4096)
    price, variance = np.ones(paths.size, np.longdouble), np.full(paths.size, mean, np.longdouble)
    for step in range(steps):
        u1, u2 = uniforms(step, paths)
        z = np.sqrt(-2 * np.log(u1)) * np.exp(2j * np.pi * u2)
        correlated = correlation * z.real + np.sqrt(1 - correlation**2) * z.imag
        v = np.maximum(variance, 0)
        price *= np.exp((rate - v / 2) * dt + np.sqrt(v * dt) * z.real)
        variance += reversion * (mean - v) * dt + volatility * np.sqrt(v * dt) * correlated
    return expect_close(outputs[0][paths], price, TOLERANCE)
