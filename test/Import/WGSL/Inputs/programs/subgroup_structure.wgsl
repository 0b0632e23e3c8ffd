// what: subgroup operations see the lanes that the source's structure keeps together
// groups: 1
// in: 4
// out: 0x55 0xff 0x08 0x0a 0xf0 0x77 0x7f 0xfc

enable subgroups;
diagnostic(off, subgroup_uniformity);

@group(0) @binding(0) var<storage, read> src: array<u32>;
@group(0) @binding(1) var<storage, read_write> dst: array<u32>;

fn note(slot: u32) -> bool {
    let lanes = subgroupBallot(true).x;
    if subgroupElect() { dst[slot] = lanes; }
    return true;
}

@compute @workgroup_size(8)
fn main(@builtin(local_invocation_index) lane: u32) {
    if lane % 2 == 0 { note(0); }
    note(1);
    if lane == 0 {} else if lane < 3 {} else if lane < src[0] { note(2); }
    switch lane {
        case 1, 3 { note(3); }
        default {}
    }
    _ = lane >= src[0] && note(4);
    for (var i = 0u; i < src[0] - 3; _ = note(6)) {
        i++;
        if lane == 7 { break; }
        if lane == 3 { continue; }
        note(5);
    }
    if lane < 2 { return; }
    note(7);
}
