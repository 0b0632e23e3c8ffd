"""Gives Coral and ptxas the same instructions, and compares what their code computes.

usage: forms.py SCRATCH [JUDGE [DEVICE...]]
       forms.py FOLDER --seeds

JUDGE runs ptxas's code, and each DEVICE Coral's. They are emu, and emu and cpu, by default.
The second form writes small kernels for the fuzzer to start from.
"""

import itertools
import re
import subprocess
import sys
from pathlib import Path

import numpy as np

SAMPLES = 1024
ROUND, LOGIC, HALF = "{.rn,.rz,.rm,.rp}", "{and,or,xor}", "{lo,hi}"
TO_WORD = "selp.u32 D, 1, 0, p"

# The result and the sources, then the text. `T` goes through the types before a colon, and `$N` is
# its width. Braces list choices. `~` marks an estimate.
FORMS = {
    "integers": f"""
u32 s32: T T T T | {{mul24.lo.T D\\, A\\, B,mul24.hi.T D\\, A\\, B}}
u32 s32: T T T T | mad24.{{lo,hi}}.T D, A, B, C
s16x2: T T T | {{min,max}}.relu.T D, A, B
u16 s16: u32 T T u32 | mad.wide.T D, A, B, C
u32 s32 u64 s64: T T count count | bfe.T D, A, B, C
b32 b64: T T T count | bfi.T D, A, B, {{C\\, 9,7\\, C,C\\, C}}
u32 s32 u64 s64: u32 T | bfind{{,.shiftamt}}.T D, A
b16 b32 b64: T T | cnot.T D, A
b32: T T T T | lop3.T D, A, B, C, {{0,1,0x17,0x69,0x80,0x96,0xb8,0xe8,0xfe,255}}
b32: T T count count | and.b32 D, B, 31; sub.s32 E, C, 35; shr.s32 E, E, 2; fns.T D, A, D, E
u32 u64: T T T T | {{add,sub}}.cc.T D, A, B; {{addc,subc}}.cc.T D, C, A; {{addc,subc}}.T D, D, 0
u32 s32 u64 s64: T T T T | mad.{HALF}.cc.T D, A, B, C; madc.{HALF}.cc.T D, A, C, D; addc.T D, D, B
s32 u64: T T T s32 | slct.T.s32 D, A, B, C
s16 u32 s64: u32 T T | set.{{lt,ge}}.{{u32,f32}}.T D, A, B
u16 u64: u32 T T | setp.{{lo,ls,hi,hs}}.T p, A, B; {TO_WORD}
s32: u32 T T T | setp.lt.T q, B, C; setp.le.{LOGIC}.T p, A, B, {{q,!q}}; {TO_WORD}
""",
    "narrowing": """
s64 u64: u32 T | cvt.sat.{u32,s32}.T D, A
u8 s8: u64 u32 | cvt.{u64,s64}.T D, A
s8 s16 s32: u64 u32 | cvt.sat.u64.T D, A
u32: u32 T | cvt.sat.s32.T D, A
u64: u64 T | cvt.sat.{s64.u64,u64.s64} D, A
""",
    "saturating": """
s32: T T T | {add.sat,sub.sat,min.relu}.T D, A, B
s32: T T T T | {mad,mad24}.hi.sat.T D, A, B, C
u16x2 s16x2: T T T | {add,min,max}.T D, A, B
b32: T T T T | prmt.T.{f4e,b4e,rc8,ecl,ecr,rc16} D, A, B, C
u32 s32 u64 s64: u32 T | cvt{,.sat}.{u8,s8,u16,s16}.T D, A
f16 f32 f64: u32 T | cvt.{rni,rzi,rmi,rpi}.{u8,s8}.T D, A
s32: u32 T T | cvt.pack.sat.{u16,s16}.T D, A, B
s32: u32 T T T | cvt.pack.sat.{u8,s8,u4,s4,u2,s2}.T.b32 D, A, B, C
""",
    "video": """
u32 s32: T T T | {vadd,vsub,vabsdiff,vmin,vmax}.T.{u32.s32,s32.s32,u32.u32}{,.sat} D, A, B
u32 s32: T T T T | {vadd,vabsdiff}.T.T.T.{add,min,max} D, A, B, C
u32 s32: T T count | {vshl,vshr}.T.T.u32{,.sat}.{clamp,wrap} D, A, B
u32 s32: T T T T | vset.T.s32.{lt,ge}.add D, A, B, C
u32 s32: T T T T | v{add,sub,avrg,absdiff,min,max}{2,4}.T.T.T{,.sat,.add} D, A, B, C
u32 s32: T T T T | vset{2,4}.T.T.{eq,lt}{,.add} D, A, B, C
""",
    "singles": f"""
f32: T T T | {{add,sub,mul}}{ROUND}{{.ftz,.sat,.ftz.sat}}.T D, A, B
f32: T T T T | {{fma,mad}}{ROUND}{{.ftz,.sat}}.T D, A, B, C
f32: T T T | div{{.rz,.rm,.rp}}.ftz.T D, A, B
f32: T T | {{rcp.rz,rcp.rm,rcp.rp,sqrt.rn,sqrt.rz,sqrt.rm,sqrt.rp}}.ftz.T D, A
f32: T T | {{abs,neg}}.ftz.T D, A
f32: T T T | {{min,max}}{{,.ftz}}{{,.NaN}}.T D, A, B
f32: u32 T T | setp.{{eq,lt,geu}}.ftz.T p, A, {{B,0f00000000,0f00800000}}; {TO_WORD}
f32: T T T T | slct{{,.ftz}}.T.T D, A, B, C
f32 f64: u32 T | testp.{{finite,infinite,number,notanumber,normal,subnormal}}.T p, A; {TO_WORD}
f32: T T | cvt{{,.rni,.rmi,.rpi}}{{.ftz,.sat}}.T.T D, A
f32: s32 T | cvt.{{rmi,rpi}}.ftz.s32.T D, A
f32: f64 T | cvt{{.ftz,.sat}}.f64.T D, A
f64: f32 T | cvt{ROUND}{{.ftz,.sat}}.f32.T D, A
f64: T T | cvt{{,.rni}}.sat.T.T D, A
s32: f32 T | cvt.rn.sat.f32.T D, A
""",
    "quotients": """
f32: T T T | {div.rn.ftz.T D\\, A\\, B,rcp.rn.ftz.T D\\, A}
""",
    "halves": """
f16 f16x2: T T T | {add,sub,mul}{,.ftz}{,.sat}.T D, A, B
f16 f16x2: T T T T | fma.rn{,.ftz}{,.sat}.T D, A, B, C
f16 f16x2: T T | {abs,neg}{,.ftz}.T D, A
f16 f16x2: T T T | {min,max}{,.ftz}{,.NaN}.T D, A, B
f16: u32 T T | setp.{eq,ltu}.ftz.T p, A, B; selp.u32 D, 1, 0, p
f16: T T T | set.{le,neu}{,.ftz}.{f16,u16}.T D, A, B
f16x2: u32 T T | set.{le,neu}{,.ftz}.{f16x2,u32}.T D, A, B
f32: f16 T | cvt.{rn,rz,rm,rp}{.ftz,.sat}.f16.T D, A
f32: f16x2 T T | cvt.{rn,rz}.f16x2.T D, A, B
""",
    "clamps": """
f16 f16x2 bf16 bf16x2: T T T T | fma.rn.relu.T D, A, B, C
f32 f16 f16x2 bf16 bf16x2: T T T | {min,max}{,.NaN}.xorsign.abs.T D, A, B
f16 bf16: T f32 | cvt.{rn,rz}{.relu,.satfinite,.relu.satfinite}.T.f32 D, A
f16x2 bf16x2: T f32 f32 | cvt.{rn,rz}{,.relu}{,.satfinite}.T.f32 D, A, B
""",
    "formats": f"""
bf16 bf16x2: T T T | {{add,sub,mul,min,max,min.NaN}}.T D, A, B
bf16 bf16x2: T T T T | fma.rn.T D, A, B, C
bf16 bf16x2: T T | {{abs,neg}}.T D, A
bf16: u32 T T | setp.{{eq,lt,geu}}.T p, A, B; {TO_WORD}
bf16x2: u32 T T | set.{{lt,neu}}.{{bf16x2,u32}}.T D, A, B
f16 f32 f64 s16 u32 s32 u64 s64: bf16 T | cvt{ROUND}.bf16.T D, A
f32 f64: T bf16 | cvt.T.bf16 D, A
f16: T bf16 | cvt{ROUND}.T.bf16 D, A
bf16: T T | cvt.{{rni,rzi,rmi,rpi}}.T.T D, A
s16 u32 s32 s64: T bf16 | cvt.{{rni,rzi,rmi,rpi}}.T.bf16 D, A
f32: T T | cvt.{{rna,rna.satfinite,rn,rz,rn.relu}}.tf32.T D, A
e4m3x2 e5m2x2: u16 f32 f32 | cvt.rn.satfinite{{,.relu}}.T.f32 D, A, B
e4m3x2 e5m2x2: u16 f16x2 | cvt.rn.satfinite{{,.relu}}.T.f16x2 D, A
e4m3x2 e5m2x2: f16x2 u16 | cvt.rn{{,.relu}}.f16x2.T D, A
""",
    "estimates": """
f32: ~T T | {rcp,sqrt,rsqrt,ex2}.approx{,.ftz}.T D, A
f32: ~T T T | div.{approx,full}{,.ftz}.T D, A, B
f32: ~T T | lg2.approx{,.ftz}.T D, A; abs.T D, D; add.T D, D, 1.0
f32: ~T tame | {sin,cos}.approx{,.ftz}.T D, A; add.T D, D, 8.0
f64: ~T T | and.b64 E, A, -2; {rcp.approx.ftz,rsqrt.approx.ftz,rsqrt.approx}.T D, E
""",
    "half_estimates": """
f16 f16x2: ~T T | {ex2,tanh}.approx.T D, A
bf16 bf16x2: ~T T | {ex2.approx.ftz,tanh.approx}.T D, A
""",
    "atomics": """
u32 s32 u64 s64: T T T | st.T [M], A; atom.{min,max}.T D, [M], B; {,ld.T D\\, [M]}
u32 u64 f64: T T T | st.T [M], A; {atom.add.T D\\,,red.release.gpu.add.T} [M], B; ld.T D, [M]
u32: T count count | st.T [M], A; atom.{inc,dec}.T D, [M], B; ld.T D, [M]
b32 b64: T T T | st.T [M], A; atom.acq_rel.sys.{and,or,xor,exch}.T D, [M], B; ld.T D, [M]
b32 b64: T T T T | st.T [M], A; atom.cas.T D, [M], {A,B}, C; ld.T D, [M]
""",
    "narrow_atomics": """
f16 f16x2 bf16 bf16x2: T T T | st.b$N [M], A; atom.add.noftz.T D, [M], B; ld.b$N D, [M]
b16: T T T T | st.T [M], A; atom.cas.T D, [M], {A,B}, C; ld.T D, [M]
f32: T tame tame | st.T [M], A; atom.global.add.T D, [M], B; ld.T D, [M]
""",
}
# The emulator lacks instructions that ptxas picks for these, so only a GPU can judge them.
# ptxas's quotients rely on the chip's own estimate of 1/x, to the last bit.
NEED_A_GPU = {
    "saturating",
    "quotients",
    "video",
    "clamps",
    "formats",
    "half_estimates",
    "narrow_atomics",
}
# Here ptxas departs from the PTX manual, which Coral follows. It drops the 33rd bit of these sums,
# and turns a NaN that has only low bits into an infinity. Their differences are printed, but pass.
PTXAS_DEPARTS = re.compile(
    r"vadd.u32.u32.[us]32.sat |v(sub|absdiff).u32.u32.s32.sat |vadd(.[us]32){3}.m(in|ax) |cvt.rna."
)
# Bits of the exponent and of the fraction, and the relative error of two estimates.
FLOATS = {"f16": (5, 10, 4e-3), "bf16": (8, 7, 2e-2), "f32": (8, 23, 1e-6), "f64": (11, 52, 4e-6)}


def width(t):
    found = re.search(r"(\d+)(x2)?$", t)
    return int(found[1]) * (2 if found[2] else 1) if found else 32


def expand(text):
    found = re.search(r"\{(.*?)\}", text)
    if not found:
        return [text.replace("\\", "")]
    choices = re.split(r"(?<!\\),", found[1])
    return [each for c in choices for each in expand(text.replace(found[0], c, 1))]


def read_cases(table):
    """Yields (text, result type, source types)."""
    for line in table.strip().splitlines():
        types, signature, text = re.split(r": | \| ", line)
        for t in types.split():
            result, *sources = signature.replace("T", t).split()
            for each in expand(re.sub(r"\bT\b", t, text).replace("$N", str(width(t)))):
                yield each, result, sources


def samples(t, rng):
    """Corner values, values of like size, and random bits."""
    if t == "count":
        return rng.integers(0, 70, SAMPLES, np.uint64)
    if t == "tame":
        return rng.uniform(-3, 3, SAMPLES).astype(np.float32).view(np.uint32).astype(np.uint64)
    if t.endswith("x2"):
        return samples(t[:-2], rng) << np.uint64(16) | samples(t[:-2], rng)
    n = width(t)

    def bits(count):
        return rng.integers(0, 2**count, SAMPLES, np.uint64)

    if t in FLOATS:
        e, f, _ = FLOATS[t]
        bias = 2 ** (e - 1) - 1
        exponents = [0, 0, 1, 2, bias - 1, bias, bias + 1, 2 * bias - 1, 2 * bias, 2 * bias + 1]
        corners = [x << f | y for x in exponents for y in (0, 0, 1, 1 << f - 1, (1 << f) - 1)]
        near = rng.integers(max(bias - 26, 0), bias + 16, SAMPLES, np.uint64) << np.uint64(f)
        # A short fraction makes ties.
        kinds = [near | bits(f), near | bits(5) << np.uint64(f - 5), bits(f + 1)]
        kinds += [rng.choice(np.array(corners, np.uint64), SAMPLES)] * 2
        kinds = [kind | bits(1) << np.uint64(n - 1) for kind in kinds]
    else:
        corners = [
            (2**k + d) * s % 2**n for k in (0, 7, 15, n - 1) for d in (0, -1) for s in (1, -1)
        ]
        kinds = [rng.choice(np.array(corners, np.uint64), SAMPLES), bits(n // 2), bits(4)]
    return np.choose(rng.integers(0, len(kinds) + 1, SAMPLES), [*kinds, bits(n)])


def write_kernel(name, cases, types):
    """Row 3 * k + j of the input has source j of type k; each case stores a row."""
    lines = [
        f".entry {name}(.param .u64 result, .param .u64 input) {{",
        ".reg .b64 out, in, M; .reg .b32 t, n; .reg .pred p, q;",
        "mov.u32 t, %ctaid.x; mov.u32 n, %tid.x; mad.lo.u32 t, t, 32, n;",
        "ld.param.u64 out, [result]; mad.wide.u32 out, t, 8, out;",
        "ld.param.u64 in, [input]; mad.wide.u32 in, t, 8, in;",
    ]
    for row, (text, t, sources) in enumerate(cases):
        lines.append(f"{{ .reg .b{width(t)} D, E; add.u64 M, out, {8 * SAMPLES * row};")
        for j, (r, source) in enumerate(zip("ABC", sources)):
            n, at = width(source), 8 * SAMPLES * (3 * types.index(source) + j)
            lines.append(f".reg .b{n} {r}; ld.global.nc.b{n} {r}, [in+{at}];")
        lines.append(f"{text.rstrip('; ')}; st.global.b{width(t)} [M], D; }}")
    return "\n".join([".version 8.1\n.target sm_90\n.address_size 64", *lines, "ret; }\n"])


def agree(got, want, t):
    is_estimate, t = t[0] == "~", t.lstrip("~")
    if t.removesuffix("x2") not in FLOATS:
        return got == want
    if t.endswith("x2"):
        low, high = (
            agree(
                got >> s & np.uint64(0xFFFF),
                want >> s & np.uint64(0xFFFF),
                "~" * is_estimate + t[:-2],
            )
            for s in np.array([0, 16], np.uint64)
        )
        return low & high

    def value(bits):
        n = 32 if t == "bf16" else width(t)
        return (bits << np.uint64(n - width(t))).astype(f"u{n // 8}").view(f"f{n // 8}")

    e, f, error = FLOATS[t]
    with np.errstate(all="ignore"):
        x, y = value(got).astype(float), value(want).astype(float)
        is_close = abs(x - y) <= error * abs(y) + 2.0 ** (4 - 2 ** (e - 1) - f)
    return (got == want) | np.isnan(x) & np.isnan(y) | is_estimate & np.isfinite(y) & is_close


def check_family(name, scratch, judge, devices):
    cases = list(read_cases(FORMS[name]))
    types = sorted({t for _, _, sources in cases for t in sources})
    rng = np.random.default_rng(1)
    inputs = np.array([samples(t, rng) for t in types for _ in "ABC"])
    source, cubin, data = (scratch / f"{name}.{suffix}" for suffix in ("ptx", "cubin", "bin"))
    inputs.tofile(data)
    source.write_text(write_kernel(name, cases, types))

    def run(program, device):
        command = ["coral", "run", program, "--device", device, "--block", "32", "--groups"]
        command += [str(SAMPLES // 32), "--bind", f"0=zeros:{8 * SAMPLES * len(cases)}"]
        command += ["--bind", f"1={data}", "--save", f"0={data}.out"]
        subprocess.run(command, check=True)
        return np.fromfile(f"{data}.out", np.uint64).reshape(-1, SAMPLES)

    # Without a judge, Coral's targets must still agree with each other.
    if judge == "emu" and name in NEED_A_GPU:
        wanted, devices = run(source, devices[0]), devices[1:]
    else:
        subprocess.run(["ptxas", "-arch=sm_90", source, "-o", cubin], check=True)
        wanted = run(cubin, judge)
    faults = 0
    for device in devices:
        for (text, t, sources), got, want in zip(cases, run(source, device), wanted, strict=True):
            wrong = np.flatnonzero(~agree(got, want, t))
            faults += bool(wrong.size) and (judge == "emu" or not PTXAS_DEPARTS.match(text))
            for i in wrong[:1]:
                given = " ".join(
                    f"{inputs[3 * types.index(s) + j, i]:x}" for j, s in enumerate(sources)
                )
                print(f"{text}: {given} gives {got[i]:x} on {device}, not {want[i]:x}", end=" ")
                print(f"({wrong.size} times)")
    print(f"{name}: {len(cases)} instructions, {faults} faults")
    return faults


def write_seeds(folder):
    for index, line in enumerate(
        itertools.chain(*(t.strip().splitlines() for t in FORMS.values()))
    ):
        cases = list(read_cases(line))
        types = sorted({t for _, _, sources in cases for t in sources})
        (folder / f"form{index}").write_text(write_kernel("k", [cases[0], cases[-1]], types))


def main():
    scratch, judge = Path(sys.argv[1]), [*sys.argv, "emu"][2]
    scratch.mkdir(parents=True, exist_ok=True)
    if judge == "--seeds":
        return write_seeds(scratch)
    return any(
        [check_family(name, scratch, judge, sys.argv[3:] or ["emu", "cpu"]) for name in FORMS]
    )


if __name__ == "__main__":
    sys.exit(main())
