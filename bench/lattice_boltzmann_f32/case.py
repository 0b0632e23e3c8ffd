"""D3Q19 lattice Boltzmann: 39 streams through memory, and loops over tables of constants."""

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

TOLERANCE = 2e-6  # relative, against the same step in f64
HALF = [
    (1, 0, 0),
    (0, 1, 0),
    (0, 0, 1),
    (1, 1, 0),
    (1, -1, 0),
    (1, 0, 1),
    (1, 0, -1),
    (0, 1, 1),
    (0, 1, -1),
]
VELOCITY = np.array([(0, 0, 0)] + [sign * np.array(c) for c in HALF for sign in (1, -1)])
WEIGHT = np.array([1 / 3, 1 / 18, 1 / 36])[np.abs(VELOCITY).sum(axis=1)]
OPPOSITE = [VELOCITY.tolist().index(c) for c in (-VELOCITY).tolist()]


def make(size: Size) -> Case:
    nx, ny, nz = {"small": (150, 4, 3), "medium": (128, 128, 104), "full": (256, 160, 128)}[size]
    rng = np.random.default_rng(15)
    f = rng.random((19, nz, ny, nx), np.float32)
    f += 4.5
    f *= (WEIGHT / 5).astype(np.float32).reshape(19, 1, 1, 1)
    solid = (rng.random((nz, ny, nx)) < 0.1).astype(np.uint32)
    p = params(nx=np.uint32(nx), ny=np.uint32(ny), nz=np.uint32(nz), omega=np.float32(1.6))
    return Case(
        (ceil_div(nx, 128), ny, nz),
        (128, 1, 1),
        [f, solid, poisoned(f.shape, np.float32), p],
        uniform=3,
        outputs=[2],
        flops=250 * solid.size,
        bytes=2 * f.nbytes + solid.nbytes,
    )


def check(size: Size, inputs: Inputs, outputs: Outputs) -> float:
    before, solid = inputs[:2]
    nx, ny, nz, omega = inputs[3].item()
    expect_written(outputs[2])
    z, y, x = np.unravel_index(sample(size, solid.size, 1 << 16), solid.shape)
    pulled = [
        before[q, (z - cz) % nz, (y - cy) % ny, (x - cx) % nx]
        for q, (cx, cy, cz) in enumerate(VELOCITY)
    ]
    f = np.array(pulled, np.float64)
    density = f.sum(axis=0)
    u = VELOCITY.T @ f / density
    cu = VELOCITY @ u
    equilibrium = np.outer(WEIGHT, density) * (1 + 3 * cu + 4.5 * cu**2 - 1.5 * (u**2).sum(axis=0))
    want = np.where(solid[z, y, x], f[OPPOSITE], (1 - omega) * f + omega * equilibrium)
    return expect_close(outputs[2][:, z, y, x], want, TOLERANCE)
