"""Compare GLSL's functions of doubles with the C library's. Usage: doubles.py WORK-FOLDER"""

import array
import math
import subprocess
import sys
from pathlib import Path

X, Y = 0.3, 1.7
NAMES = "sin cos tan asin acos atan sinh cosh tanh asinh atanh exp exp2 log log2 radians degrees"
ADDED = "expm1 log1p log10 cbrt erf erfc lgamma"
CASES = {f"{name}(x)": getattr(math, name)(X) for name in f"{NAMES} {ADDED}".split()} | {
    "acosh(y)": math.acosh(Y),
    "atan(x, y)": math.atan2(X, Y),
    "pow(y, x)": math.pow(Y, X),
    "hypot(x, y)": math.hypot(X, Y),
    "fmod(-y, x)": math.fmod(-Y, X),
    "exp(dvec3(x, y, 0)).y": math.exp(Y),
    "erf(dvec2(x, y)).y": math.erf(Y),
    "exp(0.3lf)": math.exp(X),
    "erf(0.3lf)": math.erf(X),
    # Integer arguments still choose the overload of floats.
    "exp2(int(y))": 2.0,
}

work = Path(sys.argv[1])
work.mkdir(exist_ok=True)
shader, saved = work / "doubles.comp", work / "results.bin"
shader.write_text(
    "#version 450\n"
    "layout(binding = 0) readonly buffer In { double x, y; };\n"
    "layout(binding = 1) buffer Out { double results[]; };\n"
    "void main() {\n" + "".join(f"results[{i}] = {call};\n" for i, call in enumerate(CASES)) + "}\n"
)
for device in ("cpu", "emu"):
    command = f"coral run {shader} --device {device} --groups 1 --bind 0:0=f64:{X},{Y}"
    command += f" --bind 0:1=zeros:{8 * len(CASES)} --save 0:1={saved}"
    subprocess.run(command.split(), check=True)
    for (call, wanted), found in zip(
        CASES.items(), array.array("d", saved.read_bytes()), strict=True
    ):
        assert abs(found - wanted) <= 4 * math.ulp(wanted), (device, call, found, wanted)
