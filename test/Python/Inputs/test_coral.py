"""The Python package, on the devices that every machine has."""

import gc
import os
import tempfile
import unittest
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from unittest import mock

import numpy as np
from numpy.testing import assert_array_equal

import coral

AXPY = """
@group(0) @binding(0) var<uniform> a: f64;
@group(0) @binding(1) var<storage> x: array<f64>;
@group(1) @binding(0) var<storage, read_write> y: array<f64>;
@compute @workgroup_size(32)
fn main(@builtin(global_invocation_id) id: vec3u) { y[id.x] += a * x[id.x]; }
"""

FILL = """
override base: u32;
override twice = false;
struct Params { count: u32, scale: f32 }
@group(0) @binding(0) var<storage, read_write> out: array<f32>;
@group(0) @binding(1) var<uniform> params: Params;
@group(0) @binding(2) var<uniform> index: u32;
@compute @workgroup_size(8)
fn fill(@builtin(local_invocation_index) i: u32) {
    if i < params.count { out[i] = f32(base + i) * params.scale * select(1.0, 2.0, twice); }
}
@compute @workgroup_size(1) fn mark() { out[index] = -1; }
"""

COUNT = """
@group(0) @binding(0) var<storage, read_write> value: u32;
@compute @workgroup_size(1) fn main() { value++; assert(value != 2); }
"""

POSITIONAL = """
target triple = "nvptx64-nvidia-cuda"
define ptx_kernel void @add(ptr addrspace(1) %to, ptr addrspace(1) %from, float %amount) {
  %i = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %source = getelementptr float, ptr addrspace(1) %from, i32 %i
  %target = getelementptr float, ptr addrspace(1) %to, i32 %i
  %old = load float, ptr addrspace(1) %source
  %new = fadd float %old, %amount
  store float %new, ptr addrspace(1) %target
  ret void
}
"""

REVERSE = """
target triple = "nvptx64-nvidia-cuda"
@tile = external addrspace(3) global [0 x i32]
define ptx_kernel void @reverse(ptr addrspace(1) %to) {
  %i = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %own = getelementptr i32, ptr addrspace(3) @tile, i32 %i
  store i32 %i, ptr addrspace(3) %own
  call void @llvm.nvvm.barrier.cta.sync.aligned.all(i32 0)
  %j = sub i32 3, %i
  %other = getelementptr i32, ptr addrspace(3) @tile, i32 %j
  %value = load i32, ptr addrspace(3) %other
  %target = getelementptr i32, ptr addrspace(1) %to, i32 %i
  store i32 %value, ptr addrspace(1) %target
  ret void
}
"""

GLSL = """#version 450
#extension GL_GOOGLE_include_directive : require
#include "step.glsl"
layout(local_size_x = 2) in;
layout(push_constant) uniform Push { int start; };
layout(binding = 0) buffer Out { int values[]; };
void main() { values[gl_LocalInvocationID.x] = start + SIGN * gap * int(gl_LocalInvocationID.x); }
"""


class OnCPU(unittest.TestCase):
    device_id = "cpu"

    @classmethod
    def setUpClass(cls) -> None:
        cls.device = coral.Device(cls.device_id)
        cls.axpy = cls.device.compile(AXPY).kernel()

    def test_arrays_by_position_name_and_slot(self) -> None:
        x, y = np.arange(70.0), np.ones(70)
        self.axpy.run(2, x, y, groups=3)
        self.axpy.run(y=y, x=x, a=np.float64(0.5), groups=(3, 1))
        self.axpy.run(groups=3, bind={(1, 0): y, "x": x.tolist(), 0: 1.0})
        assert_array_equal(y, 1 + 3.5 * x)

    def test_strided_and_complex_arrays(self) -> None:
        table = np.arange(12.0).reshape(3, 4)
        expected = table.copy()
        expected[:, 1] += 10 * expected[:, 2]
        self.axpy.run(10, table[:, 2], table[:, 1], groups=1)
        assert_array_equal(table, expected)
        z = np.array([1 + 2j, 3j])
        self.axpy.run(2, z.copy(), z, groups=1)
        assert_array_equal(z, [3 + 6j, 9j])

    def test_a_launch_sees_its_arrays_change(self) -> None:
        x, y = np.ones(4), np.zeros(4)
        launch = self.axpy.launch(1, x, y, groups=1)
        launch.run()
        x[:] = 5
        launch.run()
        self.assertEqual(len(launch.time(3)), 3)
        assert_array_equal(y, [6] * 4)

    def test_buffers_and_views(self) -> None:
        both = self.device.upload(np.arange(8.0).reshape(4, 2))
        self.axpy.run(10, both[:2], both[2:], groups=1)
        both[-4:1].write(-1)
        assert_array_equal(both, [[-1, -1], [2, 3], [4, 15], [26, 37]])
        assert_array_equal(self.device.zeros(2, "3i4").read(), np.zeros((2, 3)))
        self.assertEqual(both[3:1].read().shape, (0, 2))
        with self.assertRaises(TypeError):
            self.device.empty(2, np.int32).write(0.5)

    def test_batch(self) -> None:
        x, y = self.device.upload([1.0, 2.0]), self.device.zeros(2, np.float64)
        batch = self.device.batch()
        launch = self.axpy.launch(1, x, y, groups=1)
        step = batch.add(launch)
        batch.copy(x, y)
        batch.run()
        batch.run()
        assert_array_equal(x, [2, 4])
        launch.bind("a", 10)
        batch.replace(step, launch)
        del launch, y
        gc.collect()
        batch.run()
        assert_array_equal(x, [22, 44])
        with self.assertRaisesRegex(TypeError, "device.upload"):
            batch.add(self.axpy.launch(1, x, np.zeros(2), groups=1))
        self.assertEqual(len(batch), 2)

    def test_a_failed_assertion_stops_a_batch_but_not_the_device(self) -> None:
        count = self.device.compile(COUNT).kernel()
        value = self.device.zeros(1, np.uint32)
        batch = self.device.batch()
        for _ in range(4):
            batch.add(count.launch(value, groups=1))
        with self.assertRaisesRegex(coral.InputError, "assertion failed: value != 2"):
            batch.run()
        assert_array_equal(value, [2])
        batch.run()
        assert_array_equal(value, [6])

    def test_overrides_entries_and_structures(self) -> None:
        module = self.device.compile(FILL, overrides={"base": 5, "twice": True})
        out = np.zeros(4, np.float32)
        params = np.array((3, 0.25), [("count", "u4"), ("scale", "f4")])
        module.kernel("fill").run(out, params, groups=1)
        module.kernel("mark").run(out, index=1, groups=1)
        assert_array_equal(out, [2.5, -1, 3.5, 0])
        with self.assertRaisesRegex(coral.UsageError, "the module has fill, mark"):
            module.kernel()
        with self.assertRaises(OverflowError):
            module.kernel("mark").run(out, index=-1, groups=1)
        with self.assertRaises(TypeError):
            module.kernel("mark").run(out, index=1.5, groups=1)

    def test_positional_parameters_of_a_saved_binary(self) -> None:
        data = coral.compile(POSITIONAL, self.device.info.target).data
        kernel = self.device.load(data).kernel("add")
        self.assertEqual(kernel.info.parameter_bytes, (8, 8, 4))
        values = np.arange(3, dtype=np.float32)
        kernel.run(values, values, np.float32(0.5), groups=1, block=3)
        assert_array_equal(values, [0.5, 1.5, 2.5])
        with self.assertRaisesRegex(TypeError, "needs a NumPy type"):
            kernel.run(values, values, 2, groups=1, block=3)

    def test_dynamic_shared_memory(self) -> None:
        values = np.zeros(4, np.int32)
        launch = self.device.compile(REVERSE).kernel().launch(values, groups=1, block=4)
        launch.set_shared_bytes(16)
        launch.run()
        assert_array_equal(values, [3, 2, 1, 0])

    def test_a_file_with_includes_and_push_constants(self) -> None:
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "ramp.comp").write_text(GLSL)
            Path(folder, "more").mkdir()
            Path(folder, "more/step.glsl").write_text("const int gap = 7;")
            module = self.device.compile(
                Path(folder, "ramp.comp"), defines={"SIGN": -1}, include=[Path(folder, "more")]
            )
        values = np.zeros(2, np.int32)
        module.kernel().run(values, groups=1, bind={coral.PUSH_CONSTANTS: 3})
        assert_array_equal(values, [3, -4])

    def test_wrong_arguments(self) -> None:
        x, y = np.ones(4), np.zeros(4)
        cases = [
            (TypeError, "'x' holds f64, not float32", (1, x.astype(np.float32), y), {}),
            (TypeError, "cannot use elements", (1, x.astype(">f8"), y), {}),
            (TypeError, "is missing 'y'", (1, x), {}),
            (TypeError, "no argument 3", (1, x, y, y), {}),
            (TypeError, "no argument 'z'; it takes 'a', 'x', 'y'", (1, x), {"z": y}),
            (TypeError, "two values", (1, x, y), {"x": x}),
            (TypeError, "'y' is written", (1, x, [0.0]), {}),
            (coral.InputError, "overlap", (1, y, y), {}),
            (coral.InputError, "overlap", (1, y[1:], y[:-1]), {}),
            (coral.InputError, "too small", (1, x[:0], y), {}),
            (coral.UsageError, "out of range", (1, x, y), {"groups": 2**32 + 1}),
            (coral.UsageError, "cannot launch", (1, x, y), {"groups": 0}),
        ]
        for kind, message, arguments, named in cases:
            with self.subTest(message), self.assertRaisesRegex(kind, message):
                self.axpy.run(*arguments, **{"groups": 1, **named})
        assert_array_equal(y, 0)

    def test_threads(self) -> None:
        def work(a: int) -> float:
            y = np.zeros(1)
            self.axpy.run(a, np.ones(1), y, groups=1)
            return float(y[0])

        with ThreadPoolExecutor(4) as pool:
            self.assertEqual(list(pool.map(work, range(16))), list(range(16)))


class OnEmulator(OnCPU):
    device_id = "emu"


class WithoutKernels(unittest.TestCase):
    def test_compile_error(self) -> None:
        with self.assertRaises(coral.CompileError) as caught:
            coral.compile(AXPY.replace("a * x", "b * x"), "cpu", name="axpy.wgsl")
        error = caught.exception
        self.assertEqual((error.file, error.line, error.column), ("axpy.wgsl", 6, 64))
        self.assertIn("'b'", str(error))

    def test_warning(self) -> None:
        source = "diagnostic(off, no_such_rule);" + AXPY
        with self.assertWarnsRegex(coral.CompileWarning, "no_such_rule") as caught:
            coral.compile(source, "sm_90")
        self.assertEqual(caught.filename, __file__)

    def test_usage(self) -> None:
        with self.assertRaisesRegex(coral.UsageError, "unknown target"):
            coral.compile(AXPY, "sm_1")
        with self.assertRaisesRegex(TypeError, "no option 'fast'"):
            coral.compile(AXPY, "cpu", fast=True)
        with self.assertRaises(coral.UsageError):
            coral.Device("abacus")
        with self.assertRaises(coral.InputError):
            coral.Binary.from_bytes(b"not a binary")

    def test_options_reach_the_compiler(self) -> None:
        self.assertIn(b"DFMA", coral.compile(AXPY, "sm_90", emit="asm").data)
        self.assertNotIn(b"DFMA", coral.compile(AXPY, "sm_90", emit="asm", fma="separate").data)

    def test_cache(self) -> None:
        with tempfile.TemporaryDirectory() as folder:
            with mock.patch.dict(os.environ, CORAL_CACHE_DIR=folder):
                results = [coral.compile(AXPY, "sm_90", cache=use) for use in (True, True, False)]
        self.assertEqual([binary.was_cached for binary in results], [False, True, False])
        self.assertEqual(len({(binary.data, binary.kernels) for binary in results}), 1)

    def test_devices_and_version(self) -> None:
        self.assertIn(coral.Device("cpu").info, coral.devices())
        self.assertRegex(coral.version(), r"^\d+\.\d+\.\d+$")

    def test_timeout(self) -> None:
        source = """
            @group(0) @binding(0) var<storage, read_write> flag: atomic<u32>;
            @compute @workgroup_size(1) fn main() { while atomicLoad(&flag) == 0 {} }"""
        kernel = coral.Device("cpu", timeout=0.05).compile(source).kernel()
        with self.assertRaises(coral.DeviceError):
            kernel.run(np.zeros(1, np.uint32), groups=1)


unittest.main()
