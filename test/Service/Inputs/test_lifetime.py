"""Starting, stopping, limits and the registry."""

import json
import os
import signal
import socket
import stat
import unittest

from harness import PATIENCE, SCALE, Home, encode, wait_for


def new_compile(number):
    params = {"wgsl_source": f"{SCALE}// {number}", "arch": "sm_90"}
    return encode("shader.compile.wgsl", params, number)


class Case(unittest.TestCase):
    def setUp(self):
        self.home = Home()
        self.addCleanup(self.home.close)

    def send(self, server, data):
        client = self.enterContext(server.connect())
        client.send(data)
        return client

    def stall(self, server):
        """Returns the only worker, stopped, and a client whose request it has."""
        server.compile()
        (worker,) = server.workers()
        server.signal_worker(worker, signal.SIGSTOP)
        # The second request is taken up as soon as the first is answered.
        client = self.send(server, encode("health.liveness") + new_compile(0))
        client.receive()
        server.result("health.liveness")
        return worker, client

    def check_error(self, client, pattern):
        self.assertRegex(client.receive()["error"]["message"], pattern)

    def check_refusal(self, status, text, *options, **variables):
        run = self.home.coral("serve", *options, **variables)
        self.assertEqual(run.returncode, status)
        self.assertIn(text, run.stderr)


class TestFiles(Case):
    def test_private_and_cleaned_up(self):
        server, folder = self.home.serve(), self.home.folder
        self.assertEqual(stat.S_IMODE(folder.stat().st_mode), 0o700)
        self.assertEqual(stat.S_IMODE(os.stat(server.socket).st_mode), 0o600)
        self.assertEqual(os.readlink(folder / "shader.sock"), "coralreef-core-default.sock")
        found = json.loads((folder / "coralreef-core.json").read_text())
        self.assertEqual(found["pid"], server.process.pid)
        self.assertRegex(found["transports"]["jsonrpc"]["bind"], r"^127\.0\.0\.1:[1-9]")
        server.compile(arch="cpu")
        (worker,) = server.workers()
        self.assertEqual(server.read_status("NoNewPrivs", worker), 1)
        self.assertEqual(sorted(os.listdir(f"/proc/{worker}/fd")), ["0", "1", "2", "3"])
        self.assertEqual(server.stop(signal.SIGINT), 0)
        self.assertEqual(os.listdir(folder), [])

    def test_second_server_and_stale_socket(self):
        first = self.home.serve()
        self.check_refusal(1, "already running")
        self.check_refusal(1, "cannot listen on", "--rpc-bind", first.tcp, BIOMEOS_FAMILY_ID="b")
        first.compile()
        first.stop(signal.SIGKILL)
        self.assertTrue(os.path.exists(first.socket))
        self.home.serve("--rpc-bind", first.tcp).compile()

    def test_leaves_what_is_not_its_own(self):
        self.home.folder.mkdir()
        path = self.home.folder / "coralreef-core-default.sock"
        with socket.socket(socket.AF_UNIX) as other:
            other.bind(str(path))
            other.listen()
            self.check_refusal(1, "already running")
        path.unlink()
        path.write_text("notes")
        self.check_refusal(1, "is not a socket")
        path.unlink()

        first, second = self.home.serve(), self.home.serve(BIOMEOS_FAMILY_ID="b")
        first.stop()
        self.assertEqual(os.readlink(self.home.folder / "shader.sock"), "coralreef-core-b.sock")
        found = json.loads((self.home.folder / "coralreef-core.json").read_text())
        self.assertEqual(found["pid"], second.process.pid)

    def test_coralreef_spellings(self):
        server = self.home.serve(
            f"--tarpc-bind=unix://{self.home.path}/tarpc",
            command=("--log-level", "error", "server"),
            RUST_LOG="hyper=warn,coralreef_core=debug",
            BIOMEOS_ECOSYSTEM_NAMESPACE="lab",
            BIOMEOS_FAMILY_ID="night",
            CORALREEF_CAPABILITY_DOMAIN="kernels",
            CORALREEF_TCP_BIND="none",
        )
        link = self.home.path / "lab/kernels.sock"
        self.assertEqual((os.readlink(link), server.tcp), ("coralreef-core-night.sock", ""))
        self.assertEqual(server.result("health.check")["family_id"], "night")
        self.assertIn("request 'health.check'", server.log.read_text())

    def test_refused_settings(self):
        self.check_refusal(2, "BIOMEOS_INSECURE", BIOMEOS_INSECURE="1", BIOMEOS_FAMILY_ID="a")
        self.check_refusal(2, "not a path", BIOMEOS_FAMILY_ID="a/b")
        self.check_refusal(2, "more than 107 bytes", BIOMEOS_FAMILY_ID="a" * 100)
        self.check_refusal(2, "give seconds", CORALREEF_HEARTBEAT_SECS="soon")
        self.check_refusal(2, "numeric HOST:PORT", "--rpc-bind", "127.0.0.1:65536")
        self.check_refusal(2, "from 1 to", "--workers", "0")
        self.assertEqual(os.listdir(self.home.folder), [])
        self.home.folder.chmod(0o777)
        self.check_refusal(2, "anyone can write")


class TestStopping(Case):
    def test_drains(self):
        server = self.home.serve("--workers=1")
        worker, running = self.stall(server)
        queued, idle = self.send(server, new_compile(1)), self.send(server, b"")
        wait_for(lambda: server.result("health.check")["load"]["queued"] == 1)
        server.process.terminate()
        server.signal_worker(worker, signal.SIGTERM)
        self.assertEqual(idle.lines.read(), b"")
        self.assertFalse(os.path.exists(server.socket))
        server.signal_worker(worker, signal.SIGCONT)
        for client in (running, queued):
            self.assertEqual(client.receive()["result"]["status"], "success")
        self.assertEqual(server.process.wait(PATIENCE), 0)
        self.assertEqual(os.listdir(self.home.folder), [])

    def test_gives_up_draining(self):
        server = self.home.serve("--drain-timeout=0.1")
        _, client = self.stall(server)
        self.assertEqual(server.stop(), 0)
        self.check_error(client, "the server is stopping")


class TestLimits(Case):
    def test_crash_costs_one_request_and_queue_is_bounded(self):
        server = self.home.serve("--workers=1", "--max-queue=1")
        worker, running = self.stall(server)
        queued = self.send(server, new_compile(1))
        wait_for(lambda: server.result("health.check")["load"]["queued"] == 1)
        self.check_error(self.send(server, new_compile(2)), r"^\[Internal\] busy: 1 compilations")
        self.assertTrue(server.compile()["cached"])
        server.signal_worker(worker, signal.SIGKILL)
        self.check_error(running, r"^\[Handler\] internal compiler error: .* signal 9")
        self.assertIn("result", queued.receive())

    def test_time(self):
        server = self.home.serve("--compile-timeout=2")
        worker, client = self.stall(server)
        self.check_error(client, "resource limit: compiling took more than 2 s")
        wait_for(lambda: worker not in server.workers())
        client.send(new_compile(0))
        self.assertIn("result", client.receive())

    def test_memory(self):
        server = self.home.serve("--compile-memory=32M")
        request = encode("shader.compile.spirv", {"spirv_words": [0] * 2000000})
        self.check_error(self.send(server, request), "resource limit: .* more than 32 MiB")
        self.assertLess(server.read_status("RssAnon"), 8000)
        server.compile()
        source = "#version 450\nvoid main() {}"
        server.result("shader.compile.glsl", {"glsl_source": source, "arch": "sm_90"})

    def test_cache_evicts_the_oldest(self):
        server = self.home.serve("--cache-size=64K")
        for number in range(12):
            server.compile(f"{SCALE}// {number}")
            self.assertEqual(server.compile()["cached"], number > 0)
        self.assertLessEqual(server.result("health.check")["load"]["cache_bytes"], 64 << 10)
        self.assertFalse(server.compile(f"{SCALE}// 0")["cached"])

    def test_connections(self):
        server = self.home.serve("--max-connections=1")
        with server.connect() as first:
            first.call("health.check")
            with server.connect() as second:
                self.check_error(second, "busy: the limit on connections is 1")
            first.socket.shutdown(socket.SHUT_WR)
            first.lines.read()
        server.result("health.check")

    def test_unfinished_requests_share_a_bound(self):
        server = self.home.serve("--max-request=200M")
        for _ in range(2):
            self.send(server, b'{"params":["' + b"x" * (129 << 20))
        request = encode("health.check", ["x" * 100000])
        self.check_error(self.send(server, request), "busy: other clients' requests")
        server.result("health.check")

    def test_slow_clients(self):
        server = self.home.serve("--client-timeout=0.3", "--idle-timeout=0.6")
        silent, halting = self.send(server, b""), self.send(server, b'{"id":')
        # Its answers are more than the socket holds.
        deaf = self.send(server, new_compile(0) * 100)
        self.check_error(halting, "did not end within 0.3 s")
        self.assertEqual(halting.lines.read() + silent.lines.read(), b"")
        wait_for(lambda: server.result("health.check")["load"]["connections"] == 1)
        self.assertIn("result", deaf.receive())


class TestRegistry(Case):
    def listen(self):
        self.path = str(self.home.path / "registry.sock")
        self.registry = self.enterContext(socket.socket(socket.AF_UNIX))
        self.registry.bind(self.path)
        self.registry.listen()
        self.registry.settimeout(PATIENCE)

    def take(self, method, answer=b'{"result":{}}\n'):
        with self.registry.accept()[0] as peer, peer.makefile() as lines:
            request = json.loads(lines.readline())
            peer.sendall(answer)
        self.assertEqual(request["method"], method)
        return request["params"]

    def test_configured(self):
        self.listen()
        server = self.home.serve(
            BIOMEOS_ECOSYSTEM_REGISTRY=self.path, CORALREEF_HEARTBEAT_SECS="0.05"
        )
        # The registry has not answered yet, which holds nothing up.
        identity = server.result("identity.get")
        self.assertEqual(self.take("capability.register"), identity)
        self.assertEqual(self.take("ipc.heartbeat")["pid"], server.process.pid)
        self.take("ipc.heartbeat", b'{"error":{"message":"who?"}}\n')
        self.take("capability.register")

    def test_announced_later(self):
        self.listen()
        self.home.folder.mkdir()
        file = {"provides": ["storage"], "transports": {"jsonrpc": {"bind": f"unix://{self.path}"}}}
        (self.home.folder / "other.json").write_text(json.dumps(file))
        (self.home.folder / "deep.json").write_text("[" * 60000)
        self.home.serve(CORALREEF_HEARTBEAT_SECS="0.05")
        self.registry.settimeout(0.3)
        self.assertRaises(TimeoutError, self.registry.accept)
        self.registry.settimeout(PATIENCE)
        file["provides"].append("capability.register")
        (self.home.folder / "registry.json").write_text(json.dumps(file))
        self.assertEqual(self.take("capability.register")["name"], "coralreef-core")
        self.take("ipc.heartbeat")


if __name__ == "__main__":
    unittest.main()
