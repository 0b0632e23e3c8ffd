"""Checks every function of the prelude against NumPy.

Usage: check_prelude.py Prelude.wgsl DEVICE
"""

import re
import sys
from pathlib import Path

import numpy as np
from harness import Shader, from_slots

shader, checks = Shader(), []


def expect(expression, wanted, error=0.0):
    wanted = np.asarray(wanted)
    checks.append((expression, wanted, error, shader.store(expression, wanted)))


def real(x, dtype=np.float64):
    return shader.load(np.array(x, dtype))


def complex_number(z):
    return f"c64_new({real(z.real)}, {real(z.imag)})"


def expect_complex(expression, wanted):
    shader.lines.append(f"{{ let z = {expression};")
    expect(
        f"vec2(z.re, z.im) /* {expression} */", np.array([wanted.real, wanted.imag], "f8"), 1e-14
    )
    shader.lines.append("}")


def expect_matrix(expression, wanted):
    shader.lines.append(f"{{ let m = {expression};")
    for i, entry in enumerate(wanted.ravel()):
        expect_complex(f"m[{i}]", entry)
    shader.lines.append("}")


def check_f64_names(prelude):
    """Each is its built-in, which has a test of its own."""
    for name, params in re.findall(r"^fn (\w+)_f64\((.*?)\)", prelude, re.M):
        if name.startswith("df64"):
            continue
        numbers = [1.5] if name == "acosh" else [0.25, 0.75, 0.5][: params.count(":")]
        args = ", ".join(map(real, numbers)) if name != "ldexp" else f"{real(0.3)}, 4"
        builtin = {"rsqrt": f"inverseSqrt({args})", "fmod": args.replace(", ", " % ")}
        expect(f"{name}_f64({args}) == {builtin.get(name, f'{name}({args})')}", True)


def check_complex():
    z, w = 0.6 - 1.3j, -0.4 + 0.9j
    a, b = complex_number(z), complex_number(w)
    pairs = {"add": z + w, "sub": z - w, "mul": z * w, "div": z / w, "pow": z**w}
    for name, wanted in pairs.items():
        expect_complex(f"c64_{name}({a}, {b})", wanted)
    for name, wanted in {
        "conj": w.conjugate(),
        "inv": 1 / w,
        "exp": np.exp(w),
        "log": np.log(w),
    }.items():
        expect_complex(f"c64_{name}({b})", wanted)
    for value in (z, w, w.conjugate(), -4 + 0j, 0j):
        expect_complex(f"c64_sqrt({complex_number(value)})", np.sqrt(value))
    expect_complex(f"c64_add(c64_zero(), c64_scale(c64_one(), {real(2.5)}))", 2.5 + 0j)
    expect(f"vec2(c64_abs({a}), c64_abs_sq({a}))", [abs(z), abs(z) ** 2], 1e-15)


def xorshift(state):
    while True:
        state ^= state << 13 & 0xFFFFFFFF
        state ^= state >> 17
        state ^= state << 5 & 0xFFFFFFFF
        yield state


def check_random():
    shader.lines.append(f"var state = {real(1, np.uint32)};")
    expect(
        "vec3(xorshift32(&state), xorshift32(&state), state)",
        np.uint32([270369, 67634689, 67634689]),
    )
    x = (12345 ^ 61) * 9
    x = (x ^ x >> 4) * 0x27D4EB2D % 2**32
    expect(f"wang_hash({real(12345, np.uint32)})", np.uint32(x ^ x >> 15))

    draws = np.fromiter(xorshift(67634689), float, 18) / 4294967295 - 0.5
    m = np.eye(3) + 0.3 * draws.view(complex).reshape(3, 3)
    m[0] /= np.linalg.norm(m[0])
    m[1] -= np.vdot(m[0], m[1]) * m[0]
    m[1] /= np.linalg.norm(m[1])
    m[2] = np.cross(m[0], m[1]).conj()
    assert abs(np.linalg.det(m) - 1) < 1e-14
    expect_matrix("su3_random_near_identity(&state, 0.3)", m)


def check_su3():
    a, b = np.random.default_rng(2).uniform(-0.5, 0.5, (2, 3, 6)).view(complex)
    for name, m in {"a": a, "b": b}.items():
        shader.lines.append(f"let {name} = array({', '.join(map(complex_number, m.ravel()))});")
    expect_matrix(
        "su3_sub(su3_add(a, su3_identity()), su3_scale(su3_adj(b), 2))",
        a + np.eye(3) - 2 * b.conj().T,
    )
    expect_matrix("su3_add(su3_mul(a, b), su3_zero())", a @ b)
    plaquette = a @ b @ a.conj().T @ b.conj().T
    expect_complex("su3_trace(su3_plaquette(a, b, a, b))", np.trace(plaquette))
    expect("su3_re_trace(a)", np.trace(a).real, 1e-15)


def check_double_float():
    x, y = 1.2345678901234567, 0.7654321098765432
    shader.lines.append(f"let x = df64_from_f64({real(x)}); let y = df64_from_f64({real(y)});")
    s, t = np.float32(1.1), np.float32(3e-5)
    floats = f"{real(s, 'f4')}, {real(t, 'f4')}"
    results = {
        "df64_add(x, y)": x + y,
        "df64_sub(x, y)": x - y,
        "df64_mul(x, y)": x * y,
        "df64_div(x, df64_neg(y))": x / -y,
        "sqrt_df64(x)": np.sqrt(x),
        "sqrt_df64(df64_neg(x))": 0.0,
        "exp_df64(x)": np.exp(x),
        "log_df64(x)": np.log(x),
        "sin_df64(x)": np.sin(x),
        "cos_df64(x)": np.cos(x),
        "atan2_df64(y, x)": np.arctan2(y, x),
        "tanh_df64(x)": np.tanh(x),
        "tanh_df64(df64_from_f32(-21))": -1.0,
        "df64_zero()": 0.0,
    }
    for expression, wanted in results.items():
        expect(f"df64_to_f64({expression})", wanted, 2.0**-44)
    expect(f"df64_to_f64(two_sum({floats}))", float(s) + float(t))
    expect(f"df64_to_f64(fast_two_sum({floats}))", float(s) + float(t))
    expect(f"df64_to_f64(two_prod({floats}))", float(s) * float(t))
    shader.lines.append(f"let above = df64_from_f64({real(x + 1e-12)});")
    expect(
        "vec4(df64_lt(x, above), df64_gt(x, above), df64_ge(x, x), df64_ge(y, x))",
        [True, False, True, False],
    )


def check_guards():
    minus, two = real(-3, "f4"), real(2, "f4")
    expect(
        f"vec3(power_f32({minus}, 0), power_f32({minus}, 2), power_f32({two}, 3))",
        np.float32([1, 0, 8]),
        1e-5,
    )
    expect(f"log_f32_safe({minus})", np.float32(-np.inf))
    expect(f"log_f32_safe({two})", np.float32(np.log(2)), 1e-6)
    expect(f"exp_f32_safe(500 * {two})", np.float32(np.exp(88)), 1e34)


def main():
    prelude = Path(sys.argv[1]).read_text()
    check_f64_names(prelude)
    check_complex()
    check_random()
    check_su3()
    check_double_float()
    check_guards()
    untested = set(re.findall(r"^fn (\w+)", prelude, re.M)) - set(
        re.findall(r"\w+", " ".join(shader.lines))
    )
    assert untested == {"su3_normalize_row"}, untested

    # Contraction must not reach into the error-free transforms.
    output = shader.run(sys.argv[2], "--fma", "fused")
    for expression, wanted, error, slots in checks:
        found = from_slots(output[slots], wanted)
        assert np.allclose(found, wanted, rtol=0, atol=error), (
            f"{expression}: {found}, expected {wanted}"
        )


main()
