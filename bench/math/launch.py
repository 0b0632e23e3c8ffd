"""Runs one WGSL shader through `coral run`."""

import json
import os
import shlex
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
TIMEOUT_SECONDS = 120


def call(*command: object) -> str:
    """Run a command and return its standard output, or exit with its complaint."""
    words = [str(word) for word in command]
    done = subprocess.run(words, capture_output=True, errors="replace", timeout=TIMEOUT_SECONDS)
    if done.returncode:
        sys.exit(f"{words[0]} exited with {done.returncode}: {done.stderr.strip()}")
    return done.stdout


def launch(
    shader: str, device: str, groups: int, bindings: Sequence[Array], flags: Sequence[str] = ()
) -> tuple[Array, dict[str, Any]]:
    """Return what the shader leaves in binding 0, and the report if `flags` has --json."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "kernel.wgsl").write_text(shader)
        command = [*shlex.split(os.environ.get("CORAL", "coral")), "run", f"{folder}/kernel.wgsl"]
        command += ["--device", device, "--groups", str(groups), *flags]
        command += shlex.split(os.environ.get("CORAL_FLAGS", ""))
        for b, array in enumerate(bindings):
            array.tofile(f"{folder}/in{b}.bin")
            command += ["--bind", f"0:{b}={folder}/in{b}.bin"]
        printed = call(*command, "--save", f"0:0={folder}/out.bin")
        output = np.fromfile(f"{folder}/out.bin", bindings[0].dtype).reshape(bindings[0].shape)
    return output, json.loads(printed) if "--json" in flags else {}
