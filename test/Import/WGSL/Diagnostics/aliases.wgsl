var<private> total: u32;
var<private> other: u32;

fn read_both(a: ptr<function, u32>, b: ptr<function, u32>) -> u32 { return *a + *b; }
fn copy(to: ptr<function, u32>, source: ptr<function, u32>) { *to = *source; }
fn relay(a: ptr<function, u32>, b: ptr<function, u32>) { copy(a, b); }
fn clear_total() { total = 0; }
fn read_after_clearing(p: ptr<private, u32>) -> u32 {
    clear_total();
    return *p;
}

@compute @workgroup_size(1)
fn main() {
    var pair: array<u32, 2>;
    var single = 0u;
    let second = &pair[1];
    relay(&pair[0], second);
    _ = read_after_clearing(&total);

    // These are sound.
    relay(&single, second);
    _ = read_both(&single, &single) + read_after_clearing(&other);
}

// RUN: cd %S && coral-translate --import-wgsl %{s:basename} -o %t 2>&1 | diff aliases.expected -
// RUN: not coral-translate --import-wgsl %s --strict 2>&1 | FileCheck %s --implicit-check-not=warning:
// CHECK: error:
