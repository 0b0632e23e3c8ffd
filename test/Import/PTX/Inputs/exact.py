"""Checks Coral's code for PTX instructions against exact references, on emu and cpu.

They are those that tie the emulator to ptxas, and more for the narrow formats.

usage: exact.py SCRATCH
"""

import bisect
import math
import subprocess
import sys
from fractions import Fraction
from pathlib import Path

sys.path.append(str(Path(__file__).parents[3] / "Emulator/Inputs"))
from instructions import ROUNDINGS, all_cases, bits_of, test  # noqa: E402


class Format:
    """Rounds by looking a number up among all the finite magnitudes."""

    def __init__(self, exponent, fraction, specials):
        self.sign, bias = 1 << exponent + fraction, 2 ** (exponent - 1) - 1
        # The last is what the first special code would be worth.
        self.values = [
            math.ldexp(m + (bool(e) << fraction), max(e, 1) - bias - fraction)
            for e, m in (divmod(code, 1 << fraction) for code in range(self.sign - specials + 1))
        ]
        self.largest = len(self.values) - 2

    def decode(self, code):
        """None for a special code."""
        if code % self.sign > self.largest:
            return None
        return self.values[code % self.sign] * (-1 if code & self.sign else 1)

    def encode(self, x, mode="rn", saturates=False):
        if x != x:
            return self.sign - 1
        negative = x < 0 or (x == 0 and math.copysign(1, x) < 0)
        code = min(bisect.bisect_right(self.values, abs(x)) - 1, self.largest)
        excess = abs(x) if abs(x) == math.inf else abs(Fraction(x)) - Fraction(self.values[code])
        step = Fraction(self.values[code + 1]) - Fraction(self.values[code])
        if mode in ("rn", "rna"):
            code += 2 * excess > step or (2 * excess == step and (mode == "rna" or code % 2 == 1))
        else:
            code += excess == math.inf or (excess > 0 and mode == ("rm" if negative else "rp"))
        return (min(code, self.largest) if saturates else code) | self.sign * negative


BF16, F16, TF32 = Format(8, 7, 128), Format(5, 10, 1024), Format(8, 10, 1024)
TINY = {"e4m3x2": Format(4, 3, 1), "e5m2x2": Format(5, 2, 4)}


def on_bf16(function):
    def reference(*codes):
        values = [BF16.decode(code) for code in codes]
        exact = None if None in values else function(*map(Fraction, values))
        return BF16.encode(exact) if exact else None

    return reference


def narrow_cases():
    for text, f in [
        ("add.rn.bf16 D, A, B", lambda a, b, c: a + b),
        ("mul.rn.bf16 D, A, B", lambda a, b, c: a * b),
        ("fma.rn.bf16 D, A, B, C", lambda a, b, c: a * b + c),
        ("max.bf16 D, A, B", lambda a, b, c: max(a, b)),
    ]:
        yield text, "u16", ["u16"] * 3, on_bf16(f)
    for t in ("f32", "f64", "s32", "u64"):
        for m in ROUNDINGS:
            yield f"cvt.{m}.bf16.{t} D, A", "u16", [t], lambda a, m=m: BF16.encode(a, m)
    yield "cvt.f32.bf16 D, A", "f32", ["u16"], BF16.decode
    for m in ("rn", "rz", "rna"):
        yield (
            f"cvt.{m}.tf32.f32 D, A",
            "u32",
            ["f32"],
            lambda a, m=m: None if math.isnan(a) else TF32.encode(a, m) << 13,
        )
    for name, to in {"f16x2": F16, "bf16x2": BF16, **TINY}.items():
        for relu in ("", ".relu"):

            def pair(a, b, to=to, relu=relu):
                high, low = (to.encode(0 if relu and x <= 0 else x, "rn", True) for x in (a, b))
                return high * 2 * to.sign | low

            text = f"cvt.rn.satfinite{relu}.{name}.f32 D, A, B"
            yield text, "u16" if name in TINY else "u32", ["f32"] * 2, pair
    for name, source in TINY.items():

        def widen(a, source=source):
            high, low = (source.decode(code) for code in divmod(a, 256))
            return None if None in (high, low) else bits_of(high, "f16") << 16 | bits_of(low, "f16")

        yield f"cvt.rn.f16x2.{name} D, A", "u32", ["u16"], widen


def compile_with_coral(source):
    binaries = {"emu": source.with_suffix(".cubin"), "cpu": source.with_suffix(".so")}
    for target, binary in zip(("sm_90", "cpu"), binaries.values()):
        subprocess.run(["coral", "compile", source, "--target", target, "-o", binary], check=True)
    return binaries


if __name__ == "__main__":
    sys.exit(test([*all_cases(), *narrow_cases()], Path(sys.argv[1]), compile_with_coral))
