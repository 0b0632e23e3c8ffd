#!/usr/bin/env python3
"""Time a cached request to `coral serve` beside `coral compile`.

The command is charged only its processor time, so other load cannot flatter the service.
"""

import json
import os
import resource
import socket
import subprocess
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median

CORAL = os.environ.get("CORAL", "coral")


def read_children_clock() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def measure(action: Callable[[], object], repeat: int, clock: Callable[[], float]) -> float:
    """Return the median in milliseconds."""
    times = []
    for _ in range(repeat):
        start = clock()
        action()
        times.append(1000 * (clock() - start))
    return median(times)


def ask(path: str, request: bytes) -> None:
    """From connecting to the answer's last byte."""
    with socket.socket(socket.AF_UNIX) as server:
        server.connect(path)
        server.sendall(request)
        if b'"result"' not in server.makefile("rb", 1 << 18).readline()[:40]:
            raise RuntimeError("the request failed")


def report(folder: str) -> None:
    print(f"{'workload':24}{'command ms':>12}{'cached ms':>11}{'ratio':>8}")
    for shader in sorted(Path(__file__).parent.glob("*/kernel.wgsl")):
        command = [CORAL, "compile", str(shader), "--target", "sm_90", "-o", f"{folder}/out"]
        params = {"wgsl_source": shader.read_text(), "arch": "sm_90"}
        request = {"jsonrpc": "2.0", "id": 1, "method": "shader.compile.wgsl", "params": params}
        call = partial(ask, f"{folder}/biomeos/shader.sock", json.dumps(request).encode() + b"\n")
        fresh = measure(partial(subprocess.check_call, command), 3, read_children_clock)
        call()
        cached = measure(call, 101, time.perf_counter)
        print(f"{shader.parent.name:24}{fresh:12.1f}{cached:11.3f}{cached / fresh:8.4f}")


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        environment = {"PATH": os.environ["PATH"], "XDG_RUNTIME_DIR": folder}
        command = [CORAL, "serve", "--rpc-bind", "none"]
        with subprocess.Popen(command, env=environment, stderr=subprocess.PIPE) as server:
            try:
                assert server.stderr and b"serving on" in server.stderr.readline()
                report(folder)
            finally:
                server.terminate()


if __name__ == "__main__":
    main()
