"""Prints the energies that examples/molecular_dynamics.cpp should find with two cells a side."""

import numpy as np
from numpy.typing import NDArray

CELL, SIDE, DT = 1.6, 3.2, 0.004
Array = NDArray[np.float64]


def interact(x: Array) -> tuple[Array, float]:
    d = x[:, None] - x[None]
    d -= SIDE * np.round(d / SIDE)
    r2 = (d * d).sum(axis=2) + np.diag(np.full(len(x), 1e9))
    near = r2 < (SIDE / 2) ** 2
    shift = 4 * ((SIDE / 2) ** -12 - (SIDE / 2) ** -6)
    force = ((near * (48 * r2**-7 - 24 * r2**-4))[..., None] * d).sum(axis=1)
    return force, float((near * (4 * (r2**-6 - r2**-3) - shift)).sum() / 2)


corners = np.array([[0, 0, 0], [0, 1, 1], [1, 0, 1], [1, 1, 0]]) / 2
x = CELL * np.concatenate([corners + np.array([c & 1, c >> 1 & 1, c >> 2]) for c in range(8)])
v = 3 * (np.random.RandomState(1).randint(2**32, size=x.shape, dtype=np.uint32) / 2**32 - 0.5)
force, energy = interact(x)
for step in range(101):
    if step % 50 == 0:
        kinetic, potential = (v * v).sum() / 2 / len(x), energy / len(x)
        parts = f"kinetic {kinetic:.3f} + potential {potential:.3f}"
        print(f"step {step:3}: {parts} = {kinetic + potential:.3f} an atom")
    v += DT / 2 * force
    x += DT * v
    force, energy = interact(x)
    v += DT / 2 * force
