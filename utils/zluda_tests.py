#!/usr/bin/env python3
"""Run the PTX tests of ZLUDA, which are not part of Coral. See docs/ptx.md.

FOLDER is ptx/src/test/spirv_run of a checkout. Its mod.rs lists each test's values.
"""

import argparse
import re
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
TYPE = r"[iuf](?:8|16|32|64)"
TARGETS = {"emu": "sm_90", "nvidia": "sm_90"}
CONSTANTS = {"NAN": np.nan, "INFINITY": np.inf, "NEG_INFINITY": -np.inf, "PI": np.pi}


@dataclass
class Test:
    name: str
    threads: int
    given: Array | None
    expected: Array | None


def dtype(name: str) -> np.dtype[Any]:
    return np.dtype(f"{name[0]}{int(name[1:]) // 8}")


def parse_value(text: str) -> tuple[Any, str | None]:
    """The value of a Rust constant, and its type if it states one."""
    if "/" in text:
        (a, kind), (b, _) = map(parse_value, text.split("/"))
        return a / b, kind
    if text.endswith(".to_bits()"):
        value, kind = parse_value(text.removesuffix(".to_bits()"))
        return np.array(value, dtype(str(kind))).view(f"u{int(str(kind)[1:]) // 8}").item(), None
    if found := re.search(rf"({TYPE})::(?:consts::)?(\w+)(?:\((.*)\))?", text):
        kind, member, argument = found.groups()
        if member == "from_bits":
            bits = np.array(parse_value(argument)[0], dtype("u" + kind[1:]))
            return bits.view(dtype(kind)).item(), kind
        if member in CONSTANTS or argument:
            return CONSTANTS[member] if member in CONSTANTS else parse_value(argument)[0], kind
        return getattr(np.iinfo(dtype(kind)), member[:3].lower()), kind
    suffix = re.search(r"[iu]\d+$" if "0x" in text else TYPE + "$", text)
    digits = text[: suffix.start() if suffix else None].replace("_", "")
    return float(digits) if "." in digits else int(digits, 0), suffix[0] if suffix else None


def parse_array(text: str) -> Array:
    values, kinds = zip(*(parse_value(part) for part in text.split(",") if part))
    default = "f64" if isinstance(values[0], float) else "i32"
    return np.array(values, dtype(next(filter(None, kinds), default)))


def read_tests(folder: Path) -> Iterator[Test]:
    text = re.sub(r"//.*|\s", "", (folder / "mod.rs").read_text())
    for macro, name, rest in re.findall(r"test_ptx(\w*)!\((\w+)(.*?)\);", text):
        arrays: list[Array | None] = [parse_array(a) for a in re.findall(r"\[(.*?)\]", rest)]
        yield Test(name, 64 if macro == "_warp" else 1, *[None, None, *arrays][-2:])


def run(test: Test, source: Path, where: str, scratch: Path) -> tuple[str, str]:
    """A verdict, and the first line of what Coral said."""
    result = scratch / "out.bin"
    if not where.startswith(("gfx", "sm_")) and test.expected is not None:
        command = ["run", "--device", where, "--entry", test.name, "--groups", "1"]
        command += ["--block", str(test.threads), "--dynamic-shared", "1024"]
        # The last parameter is the output.
        slot = re.findall(r"\.entry[^)]*", source.read_text())[-1].count(".param") - 1
        if slot:
            (test.expected * 0 if test.given is None else test.given).tofile(scratch / "in.bin")
            command += ["--bind", f"0={scratch}/in.bin"]
        command += ["--bind", f"{slot}=zeros:{test.expected.nbytes}", "--save", f"{slot}={result}"]
    else:
        command = ["compile", "--target", TARGETS.get(where, where), "-o", str(result)]
    done = subprocess.run(["coral", *command, source], capture_output=True, text=True)
    message = done.stderr.partition("\n")[0].replace(f"{source.parent}/", "")
    if done.returncode:
        return "refused" if re.search(r"\.ptx:\d+:\d+: ", message) else "FAILS", message
    if command[0] == "compile" or test.expected is None:
        return "compiles", ""
    got = np.fromfile(result, test.expected.dtype)
    return ("passes", "") if np.array_equal(got, test.expected) else ("DIFFERS", str(got))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("names", nargs="*", help="tests to run (default: all)")
    parser.add_argument("--on", default="emu,cpu,gfx1100", help="devices, or targets")
    options = parser.parse_intermixed_args()
    tests = [t for t in read_tests(options.folder) if t.name in (options.names or [t.name])]
    has_failed = False
    with tempfile.TemporaryDirectory() as scratch:
        for where in options.on.split(","):
            counts: Counter[str] = Counter()
            for test in tests:
                source = options.folder / f"{test.name}.ptx"
                verdict, message = run(test, source, where, Path(scratch))
                counts[verdict] += 1
                has_failed |= verdict.isupper()
                if message:
                    print(f"{test.name} {verdict} on {where}: {message}")
            print(f"{where}: of {len(tests)},", ", ".join(f"{n} {v}" for v, n in counts.items()))
    return int(has_failed)


if __name__ == "__main__":
    sys.exit(main())
