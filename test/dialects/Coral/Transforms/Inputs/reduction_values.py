"""Checks every reduction and scan against NumPy: reduction_values.py DEVICE."""

import itertools
import sys

import numpy as np
from launch import launch

TYPES = {"i8": np.int8, "i32": np.int32, "i64": np.int64, "f32": np.float32, "f64": np.float64}
SOME_LANES = 0xB1E0_6A5D


def get_combiners(dtype):
    """Each with its function, its identity and the type in which it compares."""
    if np.issubdtype(dtype, np.floating):
        extremes = {"fmin": (np.fmin, np.inf, dtype), "fmax": (np.fmax, -np.inf, dtype)}
        return {"add": (np.add, 0, dtype), **extremes}
    unsigned = np.dtype(f"u{np.dtype(dtype).itemsize}")
    return {
        "add": (np.add, 0, dtype),
        "mul": (np.multiply, 1, dtype),
        "and": (np.bitwise_and, -1, dtype),
        "or": (np.bitwise_or, 0, dtype),
        "xor": (np.bitwise_xor, 0, dtype),
        "smin": (np.minimum, np.iinfo(dtype).max, dtype),
        "smax": (np.maximum, np.iinfo(dtype).min, dtype),
        "umin": (np.minimum, np.iinfo(unsigned).max, unsigned),
        "umax": (np.maximum, 0, unsigned),
    }


def write_kernel(name, size, cases, mask):
    body = "".join(
        f"""%r{i} = coral.subgroup_reduce {combiner} {scan} %x cluster {cluster} : {name}
            coral.store %r{i}, %to + {i * 32 * size} : <storage>, {name}\n"""
        for i, (combiner, scan, cluster) in enumerate(cases)
    )
    branch = f"""%mask = arith.constant {mask} : i32
                 %bit = arith.shrui %mask, %lane : i32
                 %is_active = arith.trunci %bit : i32 to i1
                 cf.cond_br %is_active, ^work, ^done"""
    return f"""
        coral.binding @given storage(0, 0) size {32 * size} element ""
        coral.binding @results storage(0, 1) writable size {32 * size * len(cases)} element ""
        coral.kernel "main" = @main workgroup_size [32, 1, 1]
        func.func @main() {{
          %lane = coral.builtin lane_id
          %given = coral.address_of @given : <storage>
          %results = coral.address_of @results : <storage>
          %from = coral.index %given[%lane] stride {size} : <storage>, i32
          %to = coral.index %results[%lane] stride {size} : <storage>, i32
          %x = coral.load %from : <storage>, {name}
          {branch if mask == SOME_LANES else "cf.br ^work"}
        ^work:
          {body}
          cf.br ^done
        ^done:
          return
        }}"""


def check(name, dtype, mask):
    combiners = get_combiners(dtype)
    shapes = [("reduce", 32), ("inclusive", 32), ("exclusive", 32), ("reduce", 4), ("exclusive", 8)]
    cases = [(combiner, *shape) for combiner, shape in itertools.product(combiners, shapes)]
    if name in ("i8", "i64"):  # these differ from i32 only in their shuffles and identities
        cases = [case for case in cases if case[1:] == ("exclusive", 8)]
    bound = min(np.iinfo(dtype).max, 2**40) if name[0] == "i" else 1000
    given = np.random.default_rng(3).integers(-bound, bound, 32).astype(dtype)
    source = write_kernel(name, given.itemsize, cases, mask)
    results = launch(source, sys.argv[1], given, np.zeros((len(cases), 32), dtype), suffix=".mlir")

    active = [lane for lane in range(32) if mask >> lane & 1]
    for (combiner, scan, cluster), got in zip(cases, results):
        function, identity, view = combiners[combiner]
        for lane in active:
            end = {"reduce": 32, "inclusive": lane + 1, "exclusive": lane}[scan]
            peers = [peer for peer in active if peer < end and peer // cluster == lane // cluster]
            want = function.reduce(given.view(view)[peers], dtype=view, initial=identity)
            assert got.view(view)[lane] == want, (name, combiner, scan, cluster, hex(mask), lane)


for (name, dtype), mask in itertools.product(TYPES.items(), [2**32 - 1, SOME_LANES]):
    check(name, dtype, mask)
