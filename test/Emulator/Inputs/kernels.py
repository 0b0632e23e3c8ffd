"""Runs nvcc's code for kernels.cu in the emulator, and checks its values.

usage: kernels.py CHIP CUBIN SCRATCH
"""

import functools
import operator
import subprocess
import sys
from pathlib import Path

import numpy as np

THREADS, ROWS = 128, 5
WORDS = [int(x) for x in np.random.default_rng(1).integers(1, 2**32, THREADS)]
REALS = np.random.default_rng(2).uniform(-60, 60, THREADS)


def signed(x, bits=32):
    return x % 2**bits - (x & 1 << bits - 1) * 2


def mask(bits):
    return sum(bool(bit) << k for k, bit in enumerate(bits))


def warp_of(i):
    return WORDS[i - i % 32 :][:32]


def shuffles(i, x):
    return [
        warp_of(i)[x % 32],
        WORDS[i - 3] if i % 16 >= 3 else x,
        WORDS[i + 5] if i % 8 < 3 else x,
        WORDS[i ^ 9],
        WORDS[i - i % 4 + 2],
    ]


def votes(i, x):
    warp, block = warp_of(i), WORDS[i - i % 64 :][:64]
    uniform = i // 32 != 1
    return [
        mask(y & 1 for y in warp),
        all(y % 50 for y in warp) + 2 * any(y % 50 == 1 for y in warp) + 4 * uniform,
        mask(y & 3 == x & 3 for y in warp),
        uniform * (2**32 - 1 + 2),
        sum(y & 1 for y in block) + (256 + 512) * (i < 64),
    ]


def reductions(i, _):
    def fold(function, values):
        return functools.reduce(function, values)

    warp = warp_of(i)
    return [
        sum(warp),
        min(map(signed, warp)),
        max(warp),
        fold(operator.xor, warp),
        (fold(operator.and_, warp) | 0xFF0) + (fold(operator.or_, warp) & 0x11),
    ]


def divergent_warp(i, x):
    other = WORDS[i ^ 1] + (not WORDS[i ^ 1] & 8)
    leaders = (next(y for y in warp_of(i) if k < y % 5) for k in range(x % 5))
    return [sum(leaders), other if x & 8 else 0, 0 if x & 8 else other, 0, 0]


def collatz(x):
    steps = 0
    while x > 1 and x != 40:
        x, steps = 3 * x + 1 if x & 1 else x // 2, steps + 1
    return steps + 1000 * (x == 40)


def control_flow(i, x):
    def terms():
        for j in range(x % 7):
            for k in range(9):
                if WORDS[(i + j + k) % THREADS] % 11 == 0:
                    return
                if WORDS[k] & x & 4:
                    break
                yield collatz(x % 100 + k)

    case = x % 8
    return [
        sum(terms()),
        [x // WORDS[0], WORDS[1] + 5, WORDS[3] * x, WORDS[3] * x, 0, 0, 0, 0][case],
        (case == 2) * collatz(x % 64),
        (case == 5) * (WORDS[5] ^ x),
        (case == 6) * (WORDS[6] - x),
    ]


def memory(i, x):
    raw = np.array(WORDS, np.uint32)
    parts = (raw.view(np.int8)[i], raw.view(np.uint16)[i], raw.view(np.int16)[i])
    return [
        (x % 8) ** 2 + i // 64 + (x % 4) ** 3 + [1, -1, 2, -2][i % 4],
        sum(x * k + (k == x % 20) for k in (i % 20, 3)),
        sum(map(int, parts)),
        int.from_bytes(bytes(y % 256 for y in WORDS[4 * i : 4 * i + 4]), "little"),
        WORDS[127 - i],
    ]


def check_cells(cells, block):
    words = WORDS[64 * block :][:64]
    wide, singles, doubles = (cells.view(t) for t in (np.int64, np.float32, np.float64))
    assert cells[:7].tolist() == [
        sum(words) % 2**32,
        min(map(signed, words)) % 2**32,
        max(words),
        64 % 10,
        -64 % 10,
        functools.reduce(operator.or_, words) & 0x1111,
        functools.reduce(operator.xor, words),
    ]
    # The exchanges may come in any order, but lose nothing.
    assert (int(cells[7]) + int(cells[12]) - sum(words)) % 2**32 == 0
    assert cells[8:12].tolist() == [sum(x % 4 == k for x in words) for k in range(4)]
    assert cells[13] == 3 * 64
    assert wide[7:9].tolist() == [sum(words) << 8, max(map(signed, words)) << 32]
    assert [singles[18], singles[26]] == [sum(x % 16 for x in words), 64]
    assert doubles[10:12].tolist() == [sum(words), 64]
    assert [wide[12], wide[14]] == [7 << 32, 9 << 32]


def main():
    chip, cubin, scratch = sys.argv[1], sys.argv[2], Path(sys.argv[3])
    scratch.mkdir(parents=True, exist_ok=True)

    def run(name, values):
        values.tofile(scratch / "in.bin")
        command = ["coral-run", cubin, "--entry", name, "--device", f"emu:{chip}", "--groups", "2"]
        command += ["--block", "64", "--bind", f"0=zeros:{ROWS * values.nbytes}"]
        command += ["--bind", f"1={scratch}/in.bin", "--save", f"0={scratch}/out.bin"]
        subprocess.run(command, check=True)
        return np.fromfile(scratch / "out.bin", values.dtype).reshape(ROWS, THREADS)

    words = np.array(WORDS, np.uint32)
    for model in (shuffles, votes, reductions, divergent_warp, control_flow, memory):
        if model is reductions and chip in ("sm_70", "sm_75"):
            continue
        want = np.array([model(i, x) for i, x in enumerate(WORDS)], object).T % 2**32
        np.testing.assert_array_equal(run(model.__name__, words), want, model.__name__)
    for name, rows in (("atomics", 4), ("generic_atomics", 2)):
        for row, cells in enumerate(run(name, words)[:rows]):
            check_cells(cells, row % 2)

    x, size = REALS, abs(REALS)
    want = [np.exp(x / 8), np.log(size), np.sin(x * 1e9), size**1.7, size**-0.5 + np.cbrt(x * x)]
    np.testing.assert_allclose(run("library_f64", x), want, rtol=1e-15)
    x = REALS.astype(np.float32).astype(np.float64)
    want = [np.exp(x / 8), np.log(abs(x)), np.cos(x * 65536), np.tanh(x / 16)]
    want.append(np.sin(x / 64) + np.cos(x / 64) + np.log2(abs(x) + 8))
    np.testing.assert_allclose(run("library_f32", x.astype(np.float32)), want, rtol=5e-7)


if __name__ == "__main__":
    main()
