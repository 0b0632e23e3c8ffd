"""A server in a folder of its own, and clients for it."""

import json
import os
import signal
import socket
import subprocess
import tempfile
import time
from pathlib import Path

PATIENCE = 60

SCALE = """
@group(0) @binding(0) var<storage, read_write> values: array<f64>;
override factor: f64 = 3.0;
@compute @workgroup_size(32)
fn main(@builtin(global_invocation_id) id: vec3u) { values[id.x] *= factor; }
"""


def wait_for(condition):
    deadline = time.monotonic() + PATIENCE
    while not (value := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.005)
    return value


def encode(method, params=None, id=1):
    request = {"jsonrpc": "2.0", "method": method, "params": params, "id": id}
    return json.dumps(request).encode() + b"\n"


class Client:
    """`address` is "unix:PATH" or "HOST:PORT"."""

    def __init__(self, address):
        if address.startswith("unix:"):
            self.socket = socket.socket(socket.AF_UNIX)
            self.socket.connect(address.removeprefix("unix:"))
        else:
            host, port = address.split(":")
            assert host == "127.0.0.1"
            self.socket = socket.create_connection((host, int(port)))
        self.socket.settimeout(PATIENCE)
        self.lines = self.socket.makefile("rb")
        self.send = self.socket.sendall

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.lines.close()
        self.socket.close()

    def receive(self):
        response = json.loads(self.lines.readline())
        assert response["jsonrpc"] == "2.0" and ("result" in response) != ("error" in response)
        return response

    def call(self, method, params=None, id=1):
        self.send(encode(method, params, id))
        response = self.receive()
        assert response["id"] == id, response
        return response


class Home:
    """A temporary folder, and an environment in which every default lies within it."""

    def __init__(self):
        # A socket's path has at most 107 bytes, which a build folder may exceed.
        self.temporary = tempfile.TemporaryDirectory(prefix="coral-")
        self.path = Path(self.temporary.name)
        self.folder = self.path / "biomeos"
        self.environment = {
            "PATH": os.environ["PATH"],
            **dict.fromkeys(("HOME", "TMPDIR", "XDG_RUNTIME_DIR"), str(self.path)),
            "CORAL_CACHE_DIR": str(self.path / "cache"),
        }
        self.servers = []

    def close(self):
        for server in self.servers:
            server.process.kill()
            server.process.wait()
        self.temporary.cleanup()

    def coral(self, *words, **variables):
        return subprocess.run(
            ["coral", *map(str, words)],
            env=self.environment | variables,
            cwd=self.path,
            capture_output=True,
            text=True,
            timeout=PATIENCE,
        )

    def serve(self, *options, command=("serve",), **variables):
        server = Server(self, [*command, *options], variables)
        self.servers.append(server)
        server.await_start()
        return server

    def emulate(self, result, *options):
        """Runs the binary of a result on one workgroup, and returns what is printed."""
        (self.path / "kernel").write_bytes(bytes(result["binary"]))
        device = "cpu" if result["target"] == "cpu" else f"emu:{result['target']}"
        run = self.coral("run", "kernel", "--device", device, "--groups", 1, *options)
        assert run.returncode == 0, run.stderr
        return [float(word) for word in run.stdout.split()]


class Server:
    def __init__(self, home, words, variables):
        self.log = home.path / f"log{len(home.servers)}"
        with self.log.open("w") as log:
            self.process = subprocess.Popen(
                ["coral", *words], env=home.environment | variables, cwd=home.path, stderr=log
            )

    def await_start(self):
        def find_line():
            assert self.process.poll() is None, self.log.read_text()
            lines = self.log.read_text().split("\n")[:-1]
            return next((line for line in lines if "serving on" in line), None)

        self.socket, _, self.tcp = wait_for(find_line).split("serving on ")[1].partition(" and ")
        self.unix = f"unix:{self.socket}"

    def connect(self):
        return Client(self.unix)

    def call(self, method, params=None):
        with self.connect() as client:
            return client.call(method, params)

    def result(self, method, params=None):
        response = self.call(method, params)
        assert "result" in response, response
        return response["result"]

    def compile(self, source=SCALE, arch="sm_90", **params):
        return self.result("shader.compile.wgsl", {"wgsl_source": source, "arch": arch, **params})

    def stop(self, number=signal.SIGTERM):
        self.process.send_signal(number)
        return self.process.wait(PATIENCE)

    def read_status(self, key, pid=None):
        text = Path(f"/proc/{pid or self.process.pid}/status").read_text()
        return int(text.split(f"\n{key}:")[1].split()[0])

    def is_parent_of(self, pid):
        try:
            return self.read_status("PPid", pid) == self.process.pid
        except OSError:
            return False

    def workers(self):
        pid = self.process.pid
        children = Path(f"/proc/{pid}/task/{pid}/children")
        pids = children.read_text().split() if children.exists() else os.listdir("/proc")
        return [int(pid) for pid in pids if pid.isdigit() and self.is_parent_of(pid)]

    def signal_worker(self, pid, number):
        """The descriptor pins the process, so a number that was used again cannot mislead."""
        try:
            with os.fdopen(os.pidfd_open(pid)) as handle:
                if self.is_parent_of(pid):
                    signal.pidfd_send_signal(handle.fileno(), number)
        except ProcessLookupError:
            pass
