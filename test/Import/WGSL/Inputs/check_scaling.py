"""Checks that a shader ten times as long takes at most twelve times the time and memory.

Usage: check_scaling.py UNITS COMMAND...

The command gets the shader's path as its last argument. Times are processor times, the least of
up to three tries, since other tests share the machine.
"""

import os
import subprocess
import sys
import tempfile

HEAD = """@group(0) @binding(0) var<storage, read_write> data: array<f64>;
var<workgroup> tile: array<f64, 64>;
"""
ENTRY = "@compute @workgroup_size(64) fn main(@builtin(local_invocation_index) i: u32)"


def repeat(count, text):
    return "".join(text.replace("#", str(n + 1)).replace("$", str(n)) for n in range(count))


def main_with(body, declarations=""):
    body = f"var x = data[i];\n{body} data[i] = x; workgroupBarrier();"
    return f"{HEAD}{declarations}{ENTRY} {{ {body} }}"


SHAPES = {
    "statements": lambda n: main_with(repeat(n, "let a# = x * data[i + #]; x += a# / #;\n")),
    "one line": lambda n: main_with("x = x" + repeat(3 * n, " + data[#] * #") + ";"),
    "branches": lambda n: main_with(repeat(n, "var v# = x; if x > # { v# = data[#]; } x += v#;\n")),
    "else if": lambda n: main_with(repeat(2 * n, "if i == # { x *= data[#]; } else ") + "{}"),
    "loops": lambda n: main_with(
        repeat(n // 2, "for (var k = 0u; k < i; k++) { if x > # { break; } x += tile[k]; }\n")
    ),
    "functions": lambda n: main_with(
        repeat(n, "step#(&x);\n"),
        repeat(n, "fn step#(p: ptr<function, f64>) { *p = *p * data[#] + #; }\n"),
    ),
    "declarations": lambda n: main_with(
        repeat(n, "x *= S#(c#).a;\n"),
        "const c0 = 1.5;" + repeat(n, "const c# = sqrt(c$ + #); struct S# { a: f64 }\n"),
    ),
}


def measure(command, source):
    with tempfile.NamedTemporaryFile("w", suffix=".wgsl") as file:
        file.write(source)
        file.flush()
        child = subprocess.Popen([*command, file.name], stdout=subprocess.DEVNULL)
        _, status, usage = os.wait4(child.pid, 0)
    assert status == 0, status
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss


def main():
    units, command = int(sys.argv[1]), sys.argv[2:]
    failed = False
    for name, shape in SHAPES.items():
        small = measure(command, shape(units))
        for _ in range(3):
            large = measure(command, shape(10 * units))
            time, memory = (b / a for a, b in zip(small, large, strict=True))
            if time <= 12:
                break
        print(f"{name:13} {large[0]:6.2f} s: {time:.1f} times the time, {memory:.1f} the memory")
        failed |= max(time, memory) > 12
    sys.exit(failed)


main()
