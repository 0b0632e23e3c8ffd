"""Save one shader, and what it includes, in many ways. Usage: saved_files.py WORK-FOLDER"""

import subprocess
import sys
from pathlib import Path

MAIN = """#version 450
// Größe: 1 µm
#include "factor.glsl"
layout(binding = 0) buffer Out { uint result; };
void main() {
\tresult = /* × */ 6 * \\
FACTOR;
}
"""
FACTOR = "#define FACTOR 7 // ½ of 14\n"

work = Path(sys.argv[1])
work.mkdir(exist_ok=True)


def run(save, main=MAIN, name="shader.comp"):
    (work / name).write_bytes(save(main))
    (work / "factor.glsl").write_bytes(save(FACTOR))
    command = f"coral run {name} --device cpu --groups 1 --bind 0:0=zeros:4 --print 0:0"
    return subprocess.run(command.split(), cwd=work, capture_output=True, text=True)


WAYS = [
    lambda text: text.encode("utf-8-sig"),
    lambda text: text.encode("latin-1"),
    lambda text: text.encode("utf-32"),
    lambda text: text.rstrip().encode(),
    lambda text: text.replace("\n", "\r").encode(),
    lambda text: text.replace("\n", "\r\n").encode() + b"\x1a",
]
for codec in ("utf-16-le", "utf-16-be"):
    WAYS.append(lambda text, codec=codec: text.encode(codec))
    WAYS.append(lambda text, codec=codec: f"\ufeff{text}//𝜋".replace("\n", "\r\n").encode(codec))
for index, way in enumerate(WAYS):
    done = run(way, name="SHADER.GLSL" if index % 2 else "shader.comp")
    assert done.stdout.split()[-1:] == ["42"], (index, done)

FAULTS = [
    (
        run(lambda text: text.encode("latin-1"), MAIN.replace("6 *", "6 ×")),
        "shader.comp:6:23: error: byte 0xd7 is not valid UTF-8; save the file as UTF-8",
    ),
    (
        run(lambda text: text.encode("utf-16"), MAIN.replace("6 *", "six *")),
        "shader.comp:6:20: error: 'six': undeclared identifier",
    ),
    (
        run(lambda text: text.encode("utf-16")[:-1], MAIN),
        "error: the file ends inside a UTF-16 character",
    ),
    (
        run(str.encode, MAIN.replace("result", "größe")),
        "shader.comp:4:41: error: GLSL allows only ASCII outside comments",
    ),
    (
        run(str.encode, MAIN.replace("uint ", "uint\xa0")),
        "shader.comp:4:38: error: unexpected no-break space (U+00A0)",
    ),
    (
        run(str.encode, MAIN.replace("void", "\x1b[32mvoid")),
        "shader.comp:5:1: error: unexpected character U+001B",
    ),
    (run(str.encode, MAIN + "\0"), "shader.comp:9:1: error: the file holds a NUL character"),
]
for done, message in FAULTS:
    assert done.returncode == 1 and message in done.stderr, done
