"""Runs a shader with two bindings: 0:0 is its input and 0:1 its output."""

import subprocess
import tempfile
from pathlib import Path

import numpy as np


def launch(source, device, given, result, groups=1, flags=(), suffix=".wgsl"):
    """Returns what `result` holds after the launch."""
    with tempfile.TemporaryDirectory() as folder:
        shader, first, second = (Path(folder, name) for name in ("k" + suffix, "in.bin", "out.bin"))
        shader.write_text(source)
        given.tofile(first)
        result.tofile(second)
        command = ["coral", "run", shader, "--device", device, "--groups", str(groups), *flags]
        command += ["--bind", f"0:0={first}", "--bind", f"0:1={second}", "--save", f"0:1={second}"]
        done = subprocess.run(command, capture_output=True, text=True, timeout=120)
        assert done.returncode == 0, f"{done.stderr}\n{source}"
        return np.fromfile(second, result.dtype).reshape(result.shape)
