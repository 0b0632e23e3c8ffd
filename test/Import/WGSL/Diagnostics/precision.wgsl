const typed: f32 = 0.3;
const untyped = 0.3;

fn widen(c: f32) -> f64 { return f64(c); }

@compute @workgroup_size(1)
fn main(@builtin(local_invocation_index) i: u32) {
    let tenth = 0.1;
    _ = f64(2 * tenth);
    _ = f64(select(0.1, 0.2, i == 0));
    _ = f64(typed);
    _ = f64(0.7f);
    _ = f64(array(0.1, 0.2)[i]);
    _ = widen(3.14159265358979);

    // These lose nothing, or mean what they say.
    let half = 0.5;
    _ = f64(half) + f64(untyped) + f64(1.0 / 3.0);
    _ = f64(f32(0.1)) + f64(f32(i) * 0.1);
}

// RUN: cd %S && coral-translate --import-wgsl %{s:basename} -o %t 2>&1 | diff precision.expected -
// RUN: coral-translate --import-wgsl %s --strict -o %t
