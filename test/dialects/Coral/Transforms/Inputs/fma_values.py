"""Checks contraction against exact rational arithmetic: fma_values.py DEVICE."""

import sys
from fractions import Fraction

import numpy as np
from launch import launch

COUNT = 64

SOURCE = f"""
@group(0) @binding(0) var<storage, read> given: array<vec4<f64>>;
@group(0) @binding(1) var<storage, read_write> results: array<array<f64, 9>>;

@fma(separate) fn twice_rounded(a: f64, b: f64, c: f64) -> f64 {{ return a * b + c; }}
@fma(fused) fn once_rounded(a: f64, b: f64, c: f64) -> f64 {{ return a * b + c; }}

fn two_sum(a: f64, b: f64) -> vec2<f64> {{
    let sum = a + b;
    let b_part = sum - a;
    return vec2(sum, (a - (sum - b_part)) + (b - b_part));
}}

fn kahan(first: f64) -> f64 {{
    var sum = first;
    var lost = f64(0);
    for (var i = 0u; i < {COUNT}u; i++) {{
        let term = given[i].w - lost;
        let next = sum + term;
        lost = (next - sum) - term;
        sum = next;
    }}
    return sum;
}}

fn dekker_head(a: f64) -> f64 {{
    let scaled = 134217729.0 * a;
    return scaled - (scaled - a);
}}

@compute @workgroup_size({COUNT})
fn main(@builtin(local_invocation_index) i: u32) {{
    let v = given[i];
    let plain = two_sum(v.x, v.w);
    let of_product = two_sum(v.x * v.y, v.w);
    results[i] = array(v.x * v.y + v.z, twice_rounded(v.x, v.y, v.z), once_rounded(v.x, v.y, v.z),
                       plain.x, plain.y, kahan(v.x), of_product.x, of_product.y, dekker_head(v.x));
}}
"""


def kahan(total, terms):
    lost = 0.0
    for term in terms:
        term -= lost
        total, lost = total + term, ((total + term) - total) - term
    return total


rng = np.random.default_rng(1)
given = rng.uniform(1, 2, (COUNT, 4))
given[:, 2] = -given[:, 0] * given[:, 1]  # so that only a fused sum is not zero
given[:, 3] *= 2.0**-54  # so that a plain sum loses every term

for policy, level in [("auto", "-O0"), ("auto", "-O3"), ("fused", "-O3"), ("separate", "-O3")]:
    flags = ["--fma", policy, level]
    results = launch(SOURCE, sys.argv[1], given, np.zeros((COUNT, 9)), flags=flags)
    for (x, y, z, w), got in zip(given.tolist(), results.tolist()):
        fused = float(Fraction(x) * Fraction(y) + Fraction(z))
        assert fused != 0
        assert got[:3] == [0 if policy == "separate" else fused, 0, fused], flags
        assert Fraction(got[3]) + Fraction(got[4]) == Fraction(x) + Fraction(w), flags
        assert got[5] == kahan(x, given[:, 3].tolist()) != x, flags
        if policy != "fused":
            assert Fraction(got[6]) + Fraction(got[7]) == Fraction(x * y) + Fraction(w), flags
            assert got[8] == 134217729.0 * x - (134217729.0 * x - x) != x, flags
