"""What clients of coralReef's protocol rely on."""

import json
import math
import socket
import statistics
import struct
import subprocess
import sys
import time
import unittest
from pathlib import Path

from harness import SCALE, Client, Home, encode

ROOT = Path(__file__).parents[3]
VALUES = ("--bind", "0:0=f64:1,2.5,-4", "--print", "0:0")

GLSL = """#version 450
layout(local_size_x = 4) in;
layout(binding = 0) buffer B { double values[]; };
void main() { values[gl_GlobalInvocationID.x] += STEP; }
"""

PTX = """.version 7.0
.target sm_70
.address_size 64
.visible .entry put(.param .u64 p) {
  .reg .b64 %a;
  ld.param.u64 %a, [p];
  st.global.u32 [%a], 42;
  ret;
}
"""


class BarraCuda:
    """The steps of barraCuda's client: one connection a call, and params in an array."""

    def __init__(self, environment):
        self.address = next(filter(self.probe, self.list_addresses(environment)))

    @staticmethod
    def list_addresses(environment):
        if address := environment.get("BARRACUDA_SHADER_COMPILER_ADDR"):
            yield address
        folder = Path(environment["XDG_RUNTIME_DIR"], "biomeos")
        if (folder / "shader.sock").exists():
            yield f"unix:{folder}/shader.sock"
        for file in folder.glob("*.json"):
            found = json.loads(file.read_text())
            if "shader.compile" in found["provides"]:
                addresses = found["transports"]["jsonrpc"]
                if Path(addresses["unix"]).exists():
                    yield f"unix:{addresses['unix']}"
                yield addresses["tcp"]
        if port := environment.get("BARRACUDA_SHADER_COMPILER_PORT"):
            yield f"127.0.0.1:{port}"

    def probe(self, address):
        status = self.call("shader.compile.status", None, address)["result"]
        return {"name", "version", "status", "supported_archs"} <= status.keys()

    def call(self, method, params, address=None):
        address = address or self.address
        with Client(address) as client:
            response = client.call(method, [params])
        if "error" in response and not address.startswith("unix:"):
            return post(address, encode(method, [params]))[1]
        return response


def post(address, body, verb="POST", header=""):
    head = f"{verb} / HTTP/1.1\r\nHost: {address}\r\n{header}Content-Length: {len(body)}\r\n\r\n"
    with Client(address) as client:
        client.send(head.encode() + body)
        head, _, body = client.lines.read().partition(b"\r\n\r\n")
    assert f"Content-Length: {len(body)}\r\n".encode() in head
    return int(head.split()[1]), json.loads(body)


class Case(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.home = Home()
        cls.addClassCleanup(cls.home.close)
        cls.server = cls.home.serve()

    def check_error(self, response, code, pattern):
        self.assertEqual(response["error"]["code"], code, response)
        self.assertRegex(response["error"]["message"], pattern)


class TestBarraCuda(Case):
    def compile_and_run(self, client):
        abilities = client.call("shader.compile.capabilities", None)["result"]
        self.assertIn("sm_90", abilities["supported_archs"])
        self.assertEqual(list(abilities["f64_transcendental_capabilities"].values()), [True] * 9)
        self.assertEqual(
            abilities["f64_transcendentals"], abilities["f64_transcendental_capabilities"]
        )
        request = {
            "wgsl_source": (ROOT / "examples/softplus.wgsl").read_text(),
            "arch": "sm_90",
            "opt_level": 2,
            "fp64_software": False,
            "fp64_strategy": "f32_only",
            "adapter": {"vendor_id": 4318, "device_name": "H100", "device_type": "DiscreteGpu"},
            "precision_advice": {"tier": "F64", "needs_transcendental_lowering": True},
        }
        result = client.call("shader.compile.wgsl", request)["result"]
        self.assertEqual((result["status"], result["size"]), ("success", len(result["binary"])))
        for got, x in zip(self.home.emulate(result, *VALUES), (1, 2.5, -4), strict=True):
            self.assertAlmostEqual(got, math.log1p(math.exp(x)), delta=1e-15)
        response = client.call("shader.compile.wgsl", request | {"wgsl_source": "fn f( {"})
        self.check_error(response, -32000, r"^\[Handler\] invalid input: shader.wgsl:1:7: error")

    def test_each_way_of_discovery(self):
        folder, environment = self.home.folder, self.home.environment

        def check(address, **variables):
            client = BarraCuda(environment | variables)
            self.assertEqual(client.address, address)
            self.compile_and_run(client)

        check(self.server.tcp, BARRACUDA_SHADER_COMPILER_ADDR=self.server.tcp)
        check(f"unix:{folder}/shader.sock")
        (folder / "shader.sock").unlink()
        check(f"unix:{folder}/coralreef-core-default.sock")
        (folder / "coralreef-core-default.sock").unlink()
        check(self.server.tcp)
        (folder / "coralreef-core.json").unlink()
        check(self.server.tcp, BARRACUDA_SHADER_COMPILER_PORT=self.server.tcp.split(":")[1])


class TestMethods(Case):
    def test_descriptions(self):
        result = self.server.result
        listed = result("capability.list")
        self.assertEqual(listed["primal"], "coralreef-core")
        self.assertEqual(len(listed["methods"]), 13)
        for method in listed["methods"]:
            self.assertNotIn("method not found", str(self.server.call(method)))
        health = result("health.check", [None])
        self.assertEqual(
            [health[key] for key in ("healthy", "family_id", "status")],
            [True, "default", "operational"],
        )
        self.assertEqual(result("health.liveness"), {"alive": True})
        self.assertEqual(result("health.readiness"), {"ready": True, "name": "coralreef-core"})
        identity = result("identity.get")
        self.assertEqual(
            [item["id"] for item in identity["provides"] + identity["requires"]],
            ["shader.compile", "shader.compile.multi", "shader.health", "gpu.dispatch"],
        )
        self.assertIn({"protocol": "jsonrpc", "address": self.server.tcp}, identity["transports"])

    def test_same_as_the_command(self):
        (self.home.path / "shader.wgsl").write_text(SCALE)
        words = "--log-level warn compile shader.wgsl --arch sm90 --opt-level 1 --fp64-software"
        run = self.home.coral(*words.split(), "--output", "out", "--reflect", "-")
        result = self.server.compile(arch="sm90", opt_level=1)
        self.assertEqual(bytes(result["binary"]), (self.home.path / "out").read_bytes())
        self.assertEqual((result["arch"], result["target"]), ("sm90", "sm_90"))
        info, kernel = result["info"], json.loads(run.stdout)["kernels"][0]
        self.assertEqual(info, info | kernel)
        self.assertEqual(info["gpr_count"], kernel["registers"])
        self.assertEqual((info["workgroup_size"], info["barrier_count"]), ([32, 1, 1], 0))
        self.assertEqual([binding["name"] for binding in info["bindings"]], ["values"])

    def test_example(self):
        command = [sys.executable, ROOT / "examples/service_client.py"]
        command += [ROOT / "examples/softplus.wgsl", "sm_90", self.home.path / "example.cubin"]
        said = subprocess.check_output(command, env=self.home.environment, text=True)
        self.assertRegex(said, r"^main: \d+ registers, bindings: values$")
        result = {"binary": command[-1].read_bytes(), "target": "sm_90"}
        values = self.home.emulate(result, "--bind", "0:0=f64:0", "--print", "0:0")
        self.assertEqual(values, [math.log(2)])

    def test_options(self):
        result = self.server.compile(arch="cpu", overrides={"factor": 0.5}, fma_policy=None)
        self.assertEqual(self.home.emulate(result, *VALUES), [0.5, 1.25, -2])
        two = SCALE + "@compute @workgroup_size(4) fn add() { values[0] += 1; }"
        result = self.server.compile(two)
        self.assertEqual([kernel["name"] for kernel in result["kernels"]], ["main", "add"])
        self.assertEqual(result["info"]["name"], "main")
        self.assertEqual(self.server.compile(two, entry_point="add")["info"]["name"], "add")

    def test_floating_point_policies(self):
        def compute(expression, **params):
            source = SCALE.replace("values[id.x] *= factor", f"values[0] = {expression}")
            result = self.server.compile(source.replace("(32)", "(1)"), **params)
            values = "0:0=f64:0x1.00000004p0,0x1.00000008p0,0x1.5555555555555p0"
            return self.home.emulate(result, "--bind", values, "--print", "0:0")[0]

        square = "values[0] * values[0] - values[1]"
        self.assertEqual(compute(square, fma_policy="fused"), 2**-60)
        self.assertEqual(compute(square, fma_policy="separate"), 0)
        exact = 4 / 3 * (1 + 2**-30)
        self.assertEqual(compute("values[2] * values[0]", fp64_strategy="software"), exact)
        paired = compute("values[2] * values[0]", fp64_strategy="double_float")
        self.assertTrue(0 < abs(paired - exact) < 1e-13, paired)
        self.assertIn("unknown fma_policy 'no'", self.server.compile(fma_policy="no")["warnings"])

    def test_raw_code(self):
        source = SCALE.replace("*= factor;", "+= 1; storageBarrier(); values[0] = values[1];")
        for arch in ("sm_90", "rdna3"):
            elf, raw = (self.server.compile(source, arch, format=f) for f in ("elf", "raw"))
            (self.home.path / "elf").write_bytes(bytes(elf["binary"]))
            section = ".text" if arch == "rdna3" else ".text." + raw["info"]["symbol"]
            command = ["llvm-readobj", "--elf-output-style=GNU", "-x", section, "elf"]
            dump = subprocess.check_output(command, cwd=self.home.path, text=True)
            rows = [row[11:46] for row in dump.splitlines() if row.startswith("0x")]
            self.assertTrue(bytes.fromhex(" ".join(rows)).startswith(bytes(raw["binary"])))
            self.assertTrue(4 <= raw["size"] / raw["info"]["instr_count"] <= 16)
            self.assertEqual((raw["format"], raw["warnings"]), ("raw", ""))
        self.assertEqual(self.server.compile(source)["info"]["barrier_count"], 1)
        logarithm = SCALE.replace("factor; }", "log(values[0]); }")
        self.assertIn("uses tables", self.server.compile(logarithm, format="raw")["warnings"])

    def test_other_languages(self):
        params = {"glsl_source": GLSL, "arch": "sm_90", "defines": {"STEP": 2}}
        result = self.server.result("shader.compile.glsl", params)
        self.assertEqual(self.home.emulate(result, *VALUES), [3, 4.5, -2])

        (self.home.path / "a.comp").write_text(GLSL)
        command = ["glslangValidator", "-V", "-DSTEP=1", "a.comp", "-o", "a.spv", "--quiet"]
        subprocess.run(command, cwd=self.home.path, check=True)
        words = [w for (w,) in struct.iter_unpack("<I", (self.home.path / "a.spv").read_bytes())]
        result = self.server.result("shader.compile.spirv", {"spirv_words": words, "arch": "sm_90"})
        self.assertEqual(self.home.emulate(result, *VALUES), [2, 3.5, -3])

        result = self.server.result("shader.compile.ptx", {"ptx_source": PTX, "arch": "sm_90"})
        options = ("--block", 1, "--bind", "0=u32:0", "--print", 0)
        self.assertEqual(self.home.emulate(result, *options), [42])

    def test_several_targets(self):
        names = {
            "sm90": "sm_90",
            "gcn5": "gfx9-generic",
            "vega20": "gfx906",
            "rdna2": "gfx10-3-generic",
            "gfx1102": "gfx1102",
            "rdna4": "gfx12-generic",
            "xe": None,
        }
        targets = [{"arch": a, "card_index": i, "pcie_group": 0} for i, a in enumerate(names)]
        params = {"wgsl_source": SCALE, "targets": targets}
        result = self.server.result("shader.compile.wgsl.multi", params)
        self.assertEqual((result["success_count"], result["total_count"]), (6, 7))
        for index, one in enumerate(result["results"]):
            self.assertEqual((one["card_index"], one.get("target")), (index, names[one["arch"]]))
        self.assertEqual(self.home.emulate(result["results"][0], *VALUES), [3, 7.5, -12])
        self.assertEqual(result["results"][6]["size"], 0)
        self.assertRegex(result["results"][6]["error"], "^unsupported architecture: 'xe'")

    def test_every_nvidia_generation(self):
        listed = self.server.result("shader.compile.status", None)["supported_archs"]
        for sm in (70, 75, 80, 86, 89, 100, 120):
            self.assertIn(f"sm_{sm}", listed)
            result = self.server.compile(arch=f"sm{sm}")
            self.assertEqual((result["target"], result["format"]), (f"sm_{sm}", "elf"))
            self.assertEqual(self.home.emulate(result, *VALUES), [3, 7.5, -12])
        default = self.server.result("shader.compile.wgsl", {"wgsl_source": SCALE})
        self.assertEqual(default["target"], "sm_70")

        self.assertIn("sm_35", listed)
        for arch, chip in (("sm35", b"sm_35"), ("sm_61", b"sm_61"), ("compute_90", b"sm_90")):
            result = self.server.compile(arch=arch)
            self.assertEqual(result["format"], "ptx")
            self.assertIn(b".target " + chip, bytes(result["binary"]))
            self.assertEqual(result["info"]["params"], default["info"]["params"])
        for more, why in (
            ({"arch": "sm_35", "format": "raw"}, "not implemented: there is no bare code"),
            ({"arch": "sm_70,sm_80"}, "unsupported architecture"),
        ):
            response = self.server.call("shader.compile.wgsl", {"wgsl_source": SCALE, **more})
            self.check_error(response, -32000, why)

    def test_reads_no_file_and_runs_no_program(self):
        header = self.home.path / "step.glsl"
        header.write_text("#define STEP 1\n")
        source = GLSL.replace("\n", f'\n#include "{header}"\n', 1)
        (self.home.path / "whole.comp").write_text(source)
        self.assertEqual(self.home.coral("compile", "whole.comp", "--target", "cpu").returncode, 0)
        response = self.server.call("shader.compile.glsl", {"glsl_source": source, "arch": "cpu"})
        self.check_error(response, -32000, r"shader.comp:2:.*must be self-contained")
        opencl = [0x07230203, 0x10000, 0, 1, 0, 0x20011, 6]
        response = self.server.call("shader.compile.spirv", {"spirv_words": opencl, "arch": "cpu"})
        self.check_error(response, -32000, "llvm-spirv, which .* may not run")

    def test_wrong_parameters(self):
        good = {"wgsl_source": SCALE, "arch": "sm_90"}
        for method, params, pattern in (
            ("wgsl", None, "'params' must be an object"),
            ("wgsl", [], "'params' must be an object"),
            ("wgsl", {}, "'wgsl_source' is missing"),
            ("wgsl", good | {"opt_level": -1}, "'opt_level' must be a whole number"),
            ("wgsl", good | {"format": "hex"}, '\'format\' must be "elf" or "raw"'),
            ("wgsl", good | {"overrides": {"factor": []}}, "'overrides' must be an object of"),
            ("wgsl.multi", good | {"targets": []}, "'targets' must be an array of 1 to 64"),
            ("spirv", {"spirv_words": [1 << 32]}, "unsigned 32-bit"),
            ("gemm", {}, "method not found: 'shader.compile.gemm'"),
        ):
            response = self.server.call(f"shader.compile.{method}", params)
            self.check_error(response, -32601, rf"^\[Dispatch\] .*{pattern}")

    def test_cached_compile_is_ten_times_as_fast(self):
        path = ROOT / "bench/black_scholes_f64/kernel.wgsl"
        request = encode("shader.compile.wgsl", {"wgsl_source": path.read_text(), "arch": "sm_90"})

        def ask():
            with self.server.connect() as client:
                client.send(request)
                return client.lines.readline()

        def measure(action):
            start = time.perf_counter()
            action()
            return time.perf_counter() - start

        def compile_afresh():
            self.home.coral("compile", path, "--target", "sm_90").check_returncode()

        first, second = (json.loads(ask())["result"] for _ in range(2))
        self.assertEqual((first.pop("cached"), second.pop("cached")), (False, True))
        self.assertEqual(first, second)
        fresh = statistics.median(measure(compile_afresh) for _ in range(5))
        cached = statistics.median(measure(ask) for _ in range(101))
        self.assertLess(cached, fresh / 10)


class TestFraming(Case):
    def test_order_blank_lines_and_pieces(self):
        ids = [7, 'a "}\\', -1.5, 2**64 - 1, None]
        slow = encode("shader.compile.wgsl", {"arch": "sm_90", "wgsl_source": SCALE}, ids[0])
        rest = b"\r\n \n".join(encode("health.liveness", {"a": '"]\\'}, id) for id in ids[1:])
        with self.server.connect() as client:
            for byte in slow[:-1]:
                client.send(bytes([byte]))
            client.send(b"\n" + rest.rstrip())
            client.socket.shutdown(socket.SHUT_WR)
            self.assertEqual([client.receive()["id"] for _ in ids], ids)
            self.assertEqual(client.lines.read(), b"")

    def test_bad_lines_leave_the_connection_usable(self):
        def holding(params):
            return b'{"jsonrpc":"2.0","method":"shader.compile.wgsl","params":%s,"id":5}' % params

        with self.server.connect() as client:
            for line, id, pattern in (
                (b"hello", None, "invalid JSON"),
                (b"\xff\x00{", None, "invalid JSON"),
                (b'{"id":5,"method":"a', None, "invalid JSON"),
                (b"[" + encode("health.check").strip() + b"]", None, "no batches"),
                (b'{"jsonrpc":"2.0","method":"health.check"}', None, "no notifications"),
                (b'{"jsonrpc":"2.0","method":"health.check","id":1e999}', None, "needs an 'id'"),
                (b'{"jsonrpc":"2.0","id":5}', 5, "needs a 'method'"),
                (b'{"id":5,"x":"%s"}' % (b"x" * 20000), None, "outside its 'params'"),
                (holding(b"{]"), 5, "invalid JSON"),
                (holding(b'["%s",]' % (b"x" * 20000)), 5, "invalid JSON in 'params'"),
                (holding(b"[" * 64 + b"]" * 64), 5, "nests more than 64 deep"),
                (b"[" * 1000000, None, "nests more than 64 deep"),
                (holding(b'["%s"]' % (b"x" * (8 << 20))), 5, "more than 8388608 bytes"),
            ):
                client.send(line + b"\n")
                response = client.receive()
                self.check_error(response, -32000, rf"^\[Transport\] .*{pattern}")
                self.assertEqual(response["id"], id, pattern)
            client.send(b'{"jsonrpc":"1.0","method":"health.check","id":1}\n')
            self.check_error(client.receive(), -32601, "'jsonrpc' must be")
            self.assertIn("result", client.call("health.check"))

    def test_http(self):
        request = encode("shader.compile.wgsl", {"wgsl_source": SCALE + " ", "arch": "sm_90"})
        body = json.dumps(json.loads(request), indent=1).encode()
        status, response = post(self.server.tcp, body)
        self.assertEqual(status, 200)
        self.assertEqual(self.home.emulate(response["result"], *VALUES), [3, 7.5, -12])
        self.assertEqual(post(self.server.tcp, b"", verb="GET")[0], 405)
        status, response = post(self.server.tcp, body, header="Origin: null\r\n")
        self.assertEqual(status, 403)
        self.check_error(response, -32000, "web pages")


if __name__ == "__main__":
    unittest.main()
