@fragment
fn shade() -> @location(0) vec4f { return vec4(1); }

// RUN: cd %S && not coral-translate --import-wgsl %{s:basename} -o %t 2>&1 | diff graphics.expected -
