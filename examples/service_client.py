#!/usr/bin/env python3
"""Compiles a shader through a running `coral serve`: service_client.py SHADER.wgsl ARCH OUT"""

import json
import os
import socket
import sys
import tempfile
from pathlib import Path

if len(sys.argv) != 4:
    sys.exit(__doc__)
shader, arch, output = sys.argv[1:]
request = {
    "jsonrpc": "2.0",
    "id": 1,
    "method": "shader.compile.wgsl",
    "params": {"wgsl_source": Path(shader).read_text(), "arch": arch},
}

with socket.socket(socket.AF_UNIX) as server:
    folder = os.environ.get("XDG_RUNTIME_DIR") or tempfile.gettempdir()
    if server.connect_ex(f"{folder}/biomeos/shader.sock"):
        sys.exit(f"nothing serves {folder}/biomeos/shader.sock; start 'coral serve'")
    server.sendall(json.dumps(request).encode() + b"\n")
    response = json.loads(server.makefile().readline())

if "error" in response:
    sys.exit(response["error"]["message"])
Path(output).write_bytes(bytes(response["result"]["binary"]))
info = response["result"]["info"]
names = ", ".join(binding["name"] for binding in info["bindings"])
print(f"{info['name']}: {info['gpr_count']} registers, bindings: {names}")
