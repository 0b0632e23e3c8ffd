"""Ties the emulator's arithmetic to NVIDIA's.

ptxas compiles each PTX instruction below to whatever SASS it likes. The emulator runs that, and
the result must be what the PTX manual defines, computed here with integers and fractions.

test/Import/PTX gives the same instructions to Coral.

usage: instructions.py CHIP SCRATCH
"""

import itertools
import math
import operator
import random
import re
import struct
import subprocess
import sys
from fractions import Fraction
from pathlib import Path

import numpy as np

SAMPLES = 192
# Bits of precision, least normal exponent, and struct's code.
FLOATS = {"f16": (11, -14, "e"), "f32": (24, -126, "f"), "f64": (53, -1022, "d")}
ROUNDINGS = {"rn": round, "rz": math.trunc, "rm": math.floor, "rp": math.ceil}
ORDERED = {n: getattr(operator, n) for n in ("lt", "eq", "le", "gt", "ne", "ge")}
# The instructions that sm_70 lacks.
FIRST_CHIPS = [(r"relu|[su]16x2", 90), (r"\.NaN|(min|max)\S*f16|cvt\S*f16x2", 80)]
INTEGERS = ["u16", "s16", "u32", "s32", "u64", "s64"]


def width(t):
    return int(t[1:])


def value_of(bits, t):
    if t in FLOATS:
        return struct.unpack("<" + FLOATS[t][2], bits.to_bytes(width(t) // 8, "little"))[0]
    bits &= (1 << width(t)) - 1
    return bits - (1 << width(t)) if t[0] == "s" and bits >> width(t) - 1 else bits


def bits_of(value, t):
    if t in FLOATS:
        return int.from_bytes(struct.pack("<" + FLOATS[t][2], value), "little")
    return int(value) & (1 << width(t)) - 1


def rounded(x, t, mode):
    """The nonzero fraction x as a float of type t."""
    precision, least, _ = FLOATS[t]
    exponent = abs(x.numerator).bit_length() - x.denominator.bit_length()
    exponent -= abs(x) < Fraction(2) ** exponent
    unit = Fraction(2) ** (max(exponent, least) - precision + 1)
    result = abs(ROUNDINGS[mode](x / unit) * unit)
    greatest = (2 - Fraction(2) ** (1 - precision)) * 2 ** (1 - least)
    if result > greatest:
        result = math.inf if mode in ("rn", "rp" if x > 0 else "rm") else greatest
    return float(result) * (1 if x > 0 else -1)


def fma(a, b, c, t, mode):
    if not (math.isfinite(a) and math.isfinite(b)):
        return a * b + c
    if not math.isfinite(c):
        return c
    exact = Fraction(a) * Fraction(b) + Fraction(c)
    if exact:
        return rounded(exact, t, mode)
    return -(-(a * b) - c) if mode == "rm" else a * b + c


def product(a, b, t, mode):
    return fma(a, b, 0.0 if mode == "rm" else -0.0, t, mode)


def quotient(a, b, t, mode):
    if a and b and math.isfinite(a) and math.isfinite(b):
        return rounded(Fraction(a) / Fraction(b), t, mode)
    with np.errstate(all="ignore"):
        return float(np.float64(a) / b)


def root(a, t, mode):
    if not 0 < a < math.inf:
        return math.nan if a < 0 else a
    scaled = int(Fraction(a) * 4**700)
    floor = math.isqrt(scaled)
    return rounded(Fraction(2 * floor + (floor * floor != scaled), 2**701), t, mode)


def convert(a, t, mode):
    return rounded(Fraction(a), t, mode) if a and math.isfinite(a) else float(a)


def flush(a):
    return math.copysign(0, a) if abs(a) < 2.0**-126 else a


def extreme(pick, a, b):
    numbers = [x for x in (a, b) if not math.isnan(x)] or [math.nan]
    return pick(numbers, key=lambda x: (x, math.copysign(1, x)))


def to_integer(a, source, t, mode):
    bits = width(t)
    if math.isnan(a):
        return 1 << bits - 1 if source == "f64" or bits == 64 else 0
    low, high = (0, 2**bits - 1) if t[0] == "u" else (-(2 ** (bits - 1)), 2 ** (bits - 1) - 1)
    return ROUNDINGS[mode](min(max(a, low), high))


def permute(a, b, selector):
    result = 0
    for k in range(4):
        nibble = selector >> 4 * k
        byte = (b << 32 | a) >> 8 * (nibble & 7) & 255
        result |= (255 * (byte >> 7) if nibble & 8 else byte) << 8 * k
    return result


def truncated(a, b):
    return math.trunc(Fraction(a, b))


def integer_cases():
    """Yields (PTX, result type, source types, reference). A reference of None is not checked."""
    for t in INTEGERS:
        n = width(t)
        for name, f in [
            ("add", operator.add),
            ("sub", operator.sub),
            ("mul.lo", operator.mul),
            ("mul.hi", lambda a, b, n=n: a * b >> n),
            ("min", min),
            ("max", max),
            ("div", lambda a, b: truncated(a, b) if b else None),
            ("rem", lambda a, b: a - b * truncated(a, b) if b else None),
        ]:
            yield f"{name}.{t} D, A, B", t, [t, t], f
        yield f"mad.lo.{t} D, A, B, C", t, [t] * 3, lambda a, b, c: a * b + c
        yield f"mad.hi.{t} D, A, B, C", t, [t] * 3, lambda a, b, c, n=n: (a * b >> n) + c
        yield f"sad.{t} D, A, B, C", t, [t] * 3, lambda a, b, c: abs(a - b) + c
        yield f"div.{t} D, A, 7", t, [t], lambda a: truncated(a, 7)
        yield f"shr.{t} D, A, B", t, [t, "u32"], lambda a, b: a >> min(b, 64)
        yield f"shl.b{n} D, A, B", t, [t, "u32"], lambda a, b: a << min(b, 64)
        yield f"shl.b{n} D, A, 5; add.{t} D, D, B", t, [t, t], lambda a, b: (a << 5) + b
        yield f"shr.{t} D, A, 5; add.{t} D, D, B", t, [t, t], lambda a, b: (a >> 5) + b
        yield f"sub.{t} D, A, B; sub.{t} D, D, C", t, [t] * 3, lambda a, b, c: a - b - c
        yield f"add.{t} D, A, B; add.{t} D, D, C", t, [t] * 3, lambda a, b, c: a + b + c
        yield f"min.{t} D, A, B; min.{t} D, D, C", t, [t] * 3, min
        for name, f in ORDERED.items():
            yield f"setp.{name}.{t} p, A, B; selp.u32 D, 1, 0, p", "u32", [t, t], f
        for source in INTEGERS:
            yield f"cvt.{t}.{source} D, A", t, [source], lambda a: a
    for t in ("s16", "s32", "s64"):
        yield f"abs.{t} D, A", t, [t], abs
        yield f"neg.{t} D, A", t, [t], operator.neg
        yield f"shl.b{width(t)} D, A, 3; sub.{t} D, B, D", t, [t, t], lambda a, b: b - (a << 3)
        yield f"mul.lo.{t} D, A, B; sub.{t} D, D, C", t, [t] * 3, lambda a, b, c: a * b - c
    for t in ("u32", "s32"):
        wide = t[0] + "64"
        yield f"mad.wide.{t} D, A, B, C", wide, [t, t, wide], lambda a, b, c: a * b + c
        text = f"cvt.{wide}.{t} D, A; shl.b64 D, D, 3; add.s64 D, D, B"
        yield text, wide, [t, wide], lambda a, b: a * 8 + b
        text = f"add.{t} D, A, B; max.{t} D, D, C"
        yield text, t, [t] * 3, lambda a, b, c, t=t: max(value_of(a + b, t), c)
        yield f"bfe.{t} D, A, 5, 9", t, [t], lambda a, t=t: value_of(a >> 5, t[0] + "9")
        yield (
            f"szext.wrap.{t} D, A, B",
            t,
            [t, "u32"],
            lambda a, b, t=t: b % 32 and value_of(a, f"{t[0]}{b % 32}"),
        )
        yield (
            f"szext.clamp.{t} D, A, B",
            t,
            [t, "u32"],
            lambda a, b, t=t: b and value_of(a, f"{t[0]}{min(b, 32)}"),
        )
    for s, t in itertools.product("us", repeat=2):

        def dot(a, b, c, n, s=s, t=t):
            return c + sum(
                value_of(a >> n * k, f"{s}{n}") * value_of(b >> 8 * k, t + "8")
                for k in range(32 // n)
            )

        types = f"{s}32.{t}32 D, A, B, C"
        yield f"dp4a.{types}", "u32", ["u32"] * 3, lambda a, b, c, f=dot: f(a, b, c, 8)
        yield f"dp2a.lo.{types}", "u32", ["u32"] * 3, lambda a, b, c, f=dot: f(a, b, c, 16)
        yield f"dp2a.hi.{types}", "u32", ["u32"] * 3, lambda a, b, c, f=dot: f(a, b >> 16, c, 16)
    yield "max.relu.s32 D, A, B", "s32", ["s32"] * 2, lambda a, b: max(a, b, 0)


def bit_cases():
    for n in (32, 64):
        t = f"u{n}"
        yield f"popc.b{n} D, A", "u32", [t], int.bit_count
        yield f"clz.b{n} D, A", "u32", [t], lambda a, n=n: n - a.bit_length()
        yield f"brev.b{n} D, A", t, [t], lambda a, n=n: int(f"{a:0{n}b}"[::-1], 2)
        yield f"bfind.s{n} D, A", "u32", [f"s{n}"], lambda a: max(a, ~a).bit_length() - 1
        text = f"bfind.shiftamt.{t} D, A"
        yield text, "u32", [t], lambda a, n=n: n - a.bit_length() if a else -1
        yield f"not.b{n} D, A; xor.b{n} D, D, B", t, [t, t], lambda a, b: ~a ^ b
    for text, f in [
        ("lop3.b32 D, A, B, C, 0xca", lambda a, b, c: a & b | ~a & c),
        ("prmt.b32 D, A, B, C", permute),
        ("shf.l.wrap.b32 D, A, B, C", lambda a, b, c: (b << 32 | a) << c % 32 >> 32),
        ("shf.r.wrap.b32 D, A, B, C", lambda a, b, c: (b << 32 | a) >> c % 32),
        ("shf.l.clamp.b32 D, A, B, C", lambda a, b, c: (b << 32 | a) << min(c, 32) >> 32),
        ("shf.r.clamp.b32 D, A, B, C", lambda a, b, c: (b << 32 | a) >> min(c, 32)),
        ("bmsk.wrap.b32 D, A, B", lambda a, b, c: (1 << b % 32) - 1 << a % 32),
        ("bmsk.clamp.b32 D, A, B", lambda a, b, c: (1 << min(b, 32)) - 1 << min(a, 32)),
        ("bfe.u32 D, A, B, C", lambda a, b, c: a >> b % 256 & (1 << c % 256) - 1),
        ("bfi.b32 D, A, B, 4, 9", lambda a, b, c: b & ~0x1FF0 | a << 4 & 0x1FF0),
        (
            "and.b32 D, A, B; setp.ne.u32 p, D, 0; selp.u32 D, C, 3, p",
            lambda a, b, c: c if a & b else 3,
        ),
        (
            "setp.lt.u32 p, A, B; setp.lt.xor.u32 p|q, B, C, p;"
            "selp.u32 D, 1, 2, p; @q add.u32 D, D, 4",
            lambda a, b, c: 1 if (a < b) != (b < c) else 6,
        ),
        (
            "add.cc.u32 D, A, B; addc.cc.u32 D, D, C; addc.u32 D, 0, 0",
            lambda a, b, c: (a + b) % 2**32 + (a + b >> 32) + c >> 32,
        ),
        ("sub.cc.u32 D, A, B; subc.u32 D, C, A", lambda a, b, c: c - a - (a < b)),
        (
            "mad.lo.cc.u32 D, A, B, C; madc.hi.u32 D, A, B, C",
            lambda a, b, c: (a * b + c >> 32) + c,
        ),
    ]:
        yield text, "u32", ["u32"] * 3, f


def float_cases():
    for t in FLOATS:
        for m in ["rn"] if t == "f16" else ROUNDINGS:
            for text, f in [
                (f"add.{m}.{t} D, A, B", lambda a, b, c, t=t, m=m: fma(a, 1.0, b, t, m)),
                (f"sub.{m}.{t} D, A, B", lambda a, b, c, t=t, m=m: fma(a, 1.0, -b, t, m)),
                (f"mul.{m}.{t} D, A, B", lambda a, b, c, t=t, m=m: product(a, b, t, m)),
                (f"fma.{m}.{t} D, A, B, C", lambda a, b, c, t=t, m=m: fma(a, b, c, t, m)),
            ]:
                yield text, t, [t] * 3, f
            if t != "f16":
                yield f"div.{m}.{t} D, A, B", t, [t, t], lambda a, b, t=t, m=m: quotient(a, b, t, m)
                yield f"rcp.{m}.{t} D, A", t, [t], lambda a, t=t, m=m: quotient(1.0, a, t, m)
                yield f"sqrt.{m}.{t} D, A", t, [t], lambda a, t=t, m=m: root(a, t, m)
        yield f"abs.{t} D, A; neg.{t} D, D", t, [t], lambda a: -abs(a)
        yield f"min.{t} D, A, B", t, [t, t], lambda a, b: extreme(min, a, b)
        yield f"max.{t} D, A, B", t, [t, t], lambda a, b: extreme(max, a, b)
        for name, f in {**ORDERED, "num": lambda a, b: True}.items():
            select = f"{t} p, A, B; selp.u32 D, 1, 0, p"
            yield (
                f"setp.{name}.{select}",
                "u32",
                [t, t],
                lambda a, b, f=f: not (math.isnan(a) or math.isnan(b)) and f(a, b),
            )
            yield (
                f"setp.{'nan' if name == 'num' else name + 'u'}.{select}",
                "u32",
                [t, t],
                lambda a, b, f=f, n=name: math.isnan(a) or math.isnan(b) or n != "num" and f(a, b),
            )
    for t in ("f16", "f32"):
        yield (
            f"add.sat.{t} D, A, B",
            t,
            [t, t],
            lambda a, b, t=t: min(fma(a, 1.0, b, t, "rn"), 1.0) if a + b > 0 else 0.0,
        )
        yield (
            f"max.NaN.{t} D, A, B",
            t,
            [t, t],
            lambda a, b: math.nan if math.isnan(a) or math.isnan(b) else extreme(max, a, b),
        )
    for text, f in [
        ("add.ftz.f32 D, A, B", lambda a, b: flush(fma(flush(a), 1.0, flush(b), "f32", "rn"))),
        ("set.lt.f32.f32 D, A, B", lambda a, b: float(a < b)),
        ("copysign.f32 D, A, B", lambda a, b: math.copysign(b, a)),
        (
            "setp.lt.ftz.f32 p, A, B; selp.f32 D, A, B, p",
            lambda a, b: a if flush(a) < flush(b) else b,
        ),
    ]:
        yield text, "f32", ["f32"] * 2, f


def conversion_cases():
    for t, m in itertools.product(FLOATS, ROUNDINGS):
        yield (
            f"cvt.{m}i.{t}.{t} D, A",
            t,
            [t],
            lambda a, m=m: math.copysign(ROUNDINGS[m](a), a) if math.isfinite(a) else a,
        )
        for i in INTEGERS:
            yield f"cvt.{m}.{t}.{i} D, A", t, [i], lambda a, t=t, m=m: convert(a, t, m)
            yield f"cvt.{m}i.{i}.{t} D, A", i, [t], lambda a, t=t, i=i, m=m: to_integer(a, t, i, m)
        for source in FLOATS:
            if width(source) > width(t):
                yield (
                    f"cvt.{m}.{t}.{source} D, A",
                    t,
                    [source],
                    lambda a, t=t, m=m: convert(a, t, m),
                )
            elif width(source) < width(t) and m == "rn":
                yield f"cvt.{t}.{source} D, A", t, [source], lambda a: a
    for part, shift in itertools.product(("u8", "s8", "s16"), (0, 8, 16, 24)):
        yield (
            f"shr.u32 t, A, {shift}; cvt.rn.f32.{part} D, t",
            "f32",
            ["u32"],
            lambda a, part=part, shift=shift: float(value_of(a >> shift, part)),
        )


def packed_cases():
    def halves(f):
        def both(*words):
            parts = (f(*(value_of(w >> s & 0xFFFF, "f16") for w in words)) for s in (0, 16))
            low, high = (0x7FFF if math.isnan(x) else bits_of(x, "f16") for x in parts)
            return high << 16 | low

        return both

    for text, f in [
        ("add.rn.f16x2 D, A, B", lambda a, b, c: fma(a, 1.0, b, "f16", "rn")),
        ("mul.rn.f16x2 D, A, B", lambda a, b, c: product(a, b, "f16", "rn")),
        ("fma.rn.f16x2 D, A, B, C", lambda a, b, c: fma(a, b, c, "f16", "rn")),
        ("min.f16x2 D, A, B", lambda a, b, c: extreme(min, a, b)),
        ("set.lt.f16x2.f16x2 D, A, B", lambda a, b, c: float(a < b)),
        (
            "setp.lt.f16x2 p|q, A, B; selp.b32 D, 0x3c00, 0, p; @q or.b32 D, D, 0x3c000000",
            lambda a, b, c: float(a < b),
        ),
    ]:
        yield text, "u32", ["u32"] * 3, halves(f)


def samples(t, rng):
    """Corner values, values close to each other, and random bits."""
    n = width(t)
    if t in FLOATS:
        precision, least, _ = FLOATS[t]
        corners = [0.0, 0.5, 1.0, 1.5, 2.5, 3.0, math.inf, math.nan, 2.0**least]
        corners += [2.0 ** (least - precision + 1), 1.5 * 2.0 ** (1 - least), 32768.0]
        corners += [2.0**31, 2.0**32, 2.0**63] * (t != "f16")
        corners = [bits_of(x * sign, t) for x in corners for sign in (1, -1)]
        close = [bits_of(rng.uniform(-300, 300), t) for _ in corners]
    else:
        corners = [
            bits_of(x, t) for x in (0, 1, -1, 2 ** (n - 1), 2 ** (n - 1) - 1, 31, 32, 33, 64)
        ]
        close = [rng.getrandbits(rng.choice((5, n // 2))) for _ in corners]
    return [
        rng.choice([*corners, *close, *(rng.getrandbits(n) for _ in corners)])
        for _ in range(SAMPLES)
    ]


def kernel(name, cases, sources, uniform):
    """One kernel that applies every case to sample i, and stores a row for each.

    A uniform kernel takes its samples from constant memory by block, which invites ptxas to use
    the uniform datapath.
    """
    lines = [
        f".entry {name}(.param .u64 result, .param .u64 input) {{",
        ".reg .b64 out, in, i; .reg .b32 t, n; .reg .pred p, q;",
        "mov.u32 t, %ctaid.x;",
        "" if uniform else "mov.u32 n, %tid.x; mad.lo.u32 t, t, 32, n;",
        "mul.wide.u32 i, t, 8;",
        "ld.param.u64 out, [result]; add.u64 out, out, i;",
        f"mov.u64 in, {name}_data;" if uniform else "ld.param.u64 in, [input];",
        "add.u64 in, in, i;",
    ]
    space = "const" if uniform else "global"
    for k, t in enumerate(sources):
        r, n = "ABC"[k], width(t)
        lines.append(f".reg .b{n} {r}; ld.{space}.b{n} {r}, [in+{8 * SAMPLES * k}];")
    for row, (text, t, _, _) in enumerate(cases):
        n = width(t)
        lines.append(f"{{ .reg .b{n} D; {text}; st.global.b{n} [out+{8 * SAMPLES * row}], D; }}")
    return "\n".join([*lines, "ret; }\n"])


def differ_in_nans(a, b):
    """Whether each half of two f16 pairs is the same, or NaN in both."""
    pairs = zip(divmod(a, 1 << 16), divmod(b, 1 << 16), strict=True)
    return all(x == y or min(x & 0x7FFF, y & 0x7FFF) > 0x7C00 for x, y in pairs)


def check(cases, sources, inputs, results):
    """`results` maps each device to its rows."""
    values = [[value_of(x, t) for x in row] for row, t in zip(inputs, sources, strict=True)]
    faults = 0
    for index, (text, t, _, reference) in enumerate(cases):
        wanted = [(arguments, reference(*arguments)) for arguments in zip(*values, strict=True)]
        for device, rows in results.items():
            for (arguments, want), got in zip(wanted, map(int, rows[index]), strict=True):
                if want is None or bits_of(want, t) == got:
                    continue
                if t in FLOATS and math.isnan(want) and math.isnan(value_of(got, t)):
                    continue
                # Only NVIDIA's chips give one canonical NaN.
                if device == "cpu" and ".f16x2 D" in text and differ_in_nans(got, want):
                    continue
                print(f"{text}: {arguments} gives {value_of(got, t)} on {device}, not {want}")
                faults += 1
                break
    return faults


def first_chip(text):
    return max((sm for pattern, sm in FIRST_CHIPS if re.search(pattern, text)), default=70)


def all_cases():
    return itertools.chain(
        integer_cases(), bit_cases(), float_cases(), conversion_cases(), packed_cases()
    )


def test(every_case, scratch, assemble, chip="sm_90"):
    """`assemble` takes a PTX file, and maps each device to a binary of it."""
    scratch.mkdir(parents=True, exist_ok=True)
    groups = {}
    for case in every_case:
        if int(chip.removeprefix("sm_")) >= first_chip(case[0]):
            groups.setdefault(tuple(case[2]), []).append(case)

    rng = random.Random(1)
    ptx, runs = f".version 8.8\n.target {chip}\n.address_size 64\n", []
    for sources, cases in groups.items():
        name, inputs = "_".join(["k", *sources]), [samples(t, rng) for t in sources]
        ptx += kernel(name, cases, sources, uniform=False)
        runs.append((name, cases, sources, inputs, SAMPLES // 32))
        if all(t in INTEGERS[2:] for t in sources):
            data = ", ".join(str(x) for row in inputs for x in row)
            ptx += f".const .align 8 .u64 {name}_uniform_data[] = {{{data}}};\n"
            ptx += kernel(name + "_uniform", cases, sources, uniform=True)
            runs.append((name + "_uniform", cases, sources, inputs, SAMPLES))
    source = scratch / "instructions.ptx"
    source.write_text(ptx)
    binaries = assemble(source)

    faults = 0
    for name, cases, sources, inputs, blocks in runs:
        np.array(inputs, np.uint64).tofile(scratch / "in.bin")
        results = {}
        for device, binary in binaries.items():
            command = ["coral-run", binary, "--entry", name, "--device", device, "--block", "32"]
            command += ["--groups", str(blocks), "--bind", f"0=zeros:{8 * SAMPLES * len(cases)}"]
            command += ["--bind", f"1={scratch}/in.bin", "--save", f"0={scratch}/out.bin"]
            if subprocess.run(command, check=False).returncode:
                faults += 1
                continue
            results[device] = np.fromfile(scratch / "out.bin", np.uint64).reshape(-1, SAMPLES)
        faults += check(cases, sources, inputs, results)
    print(f"{sum(map(len, groups.values()))} instructions, {faults} faults")
    return faults != 0


def main(chip, scratch):
    def assemble(source):
        cubin = source.with_suffix(".cubin")
        subprocess.run(["ptxas", f"-arch={chip}", source, "-o", cubin], check=True)
        return {f"emu:{chip}": cubin}

    return test(all_cases(), Path(scratch), assemble, chip)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
