"""Run a GLSL shader on `cpu` and `emu`, and check that each EXPECT in it ran and always held.

Usage: expect.py SHADER [OPTION OF coral run...]
"""

import array
import subprocess
import sys
import tempfile
from pathlib import Path

DEVICES = ("cpu", "emu")
VERDICTS = {0: "never ran", 2: "failed", 3: "failed in some invocations"}


def check(shader: Path, device: str, options: list[str]) -> list[str]:
    lines = shader.read_text().splitlines()
    with tempfile.NamedTemporaryFile() as saved:
        command = [
            "coral",
            "run",
            str(shader),
            "--device",
            device,
            "-I",
            str(Path(__file__).parent),
        ]
        command += ["--bind", f"7:0=zeros:{4 * len(lines) + 4}", "--bind", "7:1=u32:0"]
        command += ["--save", f"7:0={saved.name}", *options]
        subprocess.run(command + ([] if "--groups" in options else ["--groups", "1"]), check=True)
        verdicts = array.array("I", Path(saved.name).read_bytes())
    return [
        f"{shader}:{number}: {VERDICTS[verdicts[number]]} on {device}: {line.strip()}"
        for number, line in enumerate(lines, 1)
        if "EXPECT(" in line and verdicts[number] != 1
    ]


if __name__ == "__main__":
    faults = [fault for name in DEVICES for fault in check(Path(sys.argv[1]), name, sys.argv[2:])]
    sys.exit("\n".join(faults) or 0)
