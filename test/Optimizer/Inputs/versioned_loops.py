"""Run loops whose indices leave their arrays or wrap, and compare with plain Python."""

import operator
import random
import subprocess

import numpy as np

SHORT, LONG, SCRATCH, MOST_TRIPS = 40, 41, 24, 60
COMPARISONS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
# The type, comparison and step of the counter, and the indices into `short`, `long` and `scratch`.
LOOPS = [
    ("u32", "<", 1, "at + k", "at + k + 1", "k"),
    ("u32", "<=", 1, "at + k * stride", "k", "k + 2"),
    ("u32", "<", 3, "k + at", "k + at - 2", "at"),
    ("u32", ">", -1, "k - 1", "k * 2", "k"),
    ("u32", ">=", -2, "at - k", "k * k", "k - at"),
    ("i32", "<=", 1, "at + k", "at - k * stride", "k + at"),
    ("i32", "<", 4, "at + k", "at + k + 3", "at + k"),
    ("i32", ">=", -1, "at + k", "at + k - 1", "at + k"),
]


def wrap(value, kind="u32"):
    value %= 1 << 32
    return value - (1 << 32) if kind == "i32" and value >> 31 else value


def write_shader(loop, threads):
    kind, comparison, step, short, long, scratch = loop
    return f"""
    @group(0) @binding(0) var<storage, read> short: array<u32>;
    @group(0) @binding(1) var<storage, read> long: array<u32>;
    @group(0) @binding(2) var<storage, read> cases: array<vec4<{kind}>>;
    @group(0) @binding(3) var<storage, read_write> results: array<u32>;
    @compute @workgroup_size({threads})
    fn main(@builtin(global_invocation_id) id: vec3u) {{
        let c = cases[id.x];
        let at = c.z;
        let stride = c.w;
        var scratch: array<u32, {SCRATCH}>;
        var hash = 1u;
        for (var k = c.x; k {comparison} c.y; k {"+-"[step < 0]}= {abs(step)}) {{
            hash = hash * 31 + short[{short}] + (long[{long}] << 8);
            scratch[{scratch}] = hash;
        }}
        for (var k = 0; k < {SCRATCH}; k++) {{ hash = hash * 33 + scratch[k]; }}
        results[id.x] = hash;
    }}"""


def evaluate(loop, case):
    """The shader's result, or None for a loop that runs too long."""
    kind, comparison, step, *indices = loop
    k, bound, at, stride = (wrap(value, kind) for value in case)
    result, scratch = 1, [0] * SCRATCH
    for _ in range(MOST_TRIPS):
        if not COMPARISONS[comparison](k, bound):
            for value in scratch:
                result = result * 33 + value
            return wrap(result)
        names = {"k": k, "at": at, "stride": stride}
        short, long, place = (wrap(eval(index, names)) for index in indices)
        result = result * 31 + (short + 1) * (short < SHORT) + ((long + 1) * (long < LONG) << 8)
        if place < SCRATCH:
            scratch[place] = result
        k = wrap(k + step, kind)
    return None


def choose_case(pick, step):
    edge = pick([0] * 6 + [1 << 31, 1 << 32])
    first = edge + pick(range(-6, 26))
    bound = first + pick(range(-2, 22)) * (1 if step > 0 else -1)
    at = pick([0, 0, 1, 2, 5, 18, 30, SHORT - 1, -1]) - pick([edge, edge, edge, 0])
    return [wrap(n) for n in (first, bound, at, pick([0, 1, 2, -1, 1 << 30, 1 << 31]))]


def main():
    pick = random.Random(1).choice
    np.arange(1, SHORT + 1, dtype=np.uint32).tofile("short")
    np.arange(1, LONG + 1, dtype=np.uint32).tofile("long")
    for loop in LOOPS:
        cases = [choose_case(pick, loop[2]) for _ in range(1200)]
        cases = [case for case in cases if evaluate(loop, case) is not None][:768]
        np.array(cases, np.uint32).tofile("cases")
        # Alone, each case decides for itself. In pairs, one may hold the other back.
        for threads in 1, 2:
            with open("k.wgsl", "w") as file:
                file.write(write_shader(loop, threads))
            command = (
                f"coral run k.wgsl --device emu --groups {len(cases) // threads} --bind 0:0=short"
            )
            command += " --bind 0:1=long --bind 0:2=cases --save 0:3=out"
            command += f" --bind 0:3=zeros:{4 * len(cases)}"
            subprocess.run(command.split(), check=True, stdout=subprocess.DEVNULL)
            for case, result in zip(cases, np.fromfile("out", np.uint32), strict=True):
                assert result == evaluate(loop, case), (loop, case)
        listing = subprocess.check_output("coral compile k.wgsl --target sm_90 --emit asm".split())
        assert b"VOTE.ALL" in listing, f"{loop} has only one version"
    print(f"{len(LOOPS)} loops agree")


main()
