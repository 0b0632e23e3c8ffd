struct Broken { a: u32; }
@group(0 @binding(0) var<storage> lost: array<u32>;
@group(0) @binding(1) var<storage, read_write> result: array<u32>;

fn cut_short(x: Broken) -> u32 {
    let half = x.a / ;
    return half +;
}

@compute @workgroup_size(1)
fn main() {
    let count = lost[0]
    reslut[0] = cut_short(Broken(count));
}

// RUN: cd %S && not coral-translate --import-wgsl %{s:basename} -o %t 2>&1 | diff recovery.expected -
