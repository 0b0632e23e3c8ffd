@group(0) @binding(0) var<storage> input: array<u32>;

fn assignments(x: u32) {
    let fixed = vec2(1.0);
    fixed.x = 2.0;
    input[0] = 1;
    var v = vec4f();
    v.xx = fixed;
    v.x++;
    v.x += v;
    v = 1;
    if x { break; }
}

fn switches(x: u32) {
    switch x {
        case 1, 1 {}
        case 2i, x { continue; }
    }
    switch 1.5 { default {} default {} }
}

fn loops(x: u32) -> u32 {
    loop {
        if x == 0 { continue; }
        let late = x;
        continuing {
            if late == 1 { return 1; }
            if x == 2 { break; }
            break if x == 3;
        }
    }
    if x > 0 { return; }
}

@compute @workgroup_size(1)
fn main() {
    discard;
    return 1;
}

// RUN: cd %S && not coral-translate --import-wgsl %{s:basename} -o %t 2>&1 | diff statements.expected -
