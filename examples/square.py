"""From a WGSL string to a result, on the best device present."""

import numpy as np

import coral

SOURCE = """
@group(0) @binding(0) var<storage, read_write> x: array<f64>;
@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u) { x[id.x] *= x[id.x]; }
"""

x = np.array([1.0, 2.5, 4.0])
coral.Device().compile(SOURCE).kernel().run(x, groups=1)
print(x.tolist())
