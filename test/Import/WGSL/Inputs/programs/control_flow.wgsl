// what: switches, else-if chains and loops leave by the right door
// groups: 1
// in: 6
// out: 0x00321100 43210 7 12 3

@group(0) @binding(0) var<storage, read> src: array<u32>;
@group(0) @binding(1) var<storage, read_write> dst: array<u32>;

fn classify(x: u32) -> u32 {
    if x < 1 { return 0; } else if x < 2 { return 1; } else if x < 3 { return 2; }
    else if x < 4 { return 3; } else { return 4; }
}

fn first_above(limit: u32) -> u32 {
    var n = 0u;
    loop {
        n++;
        switch n {
            default { if n > limit { return n; } }
        }
    }
}

@compute @workgroup_size(1)
fn main() {
    var digits = 0u;
    for (var i = 0u; i < src[0]; i++) {
        var digit = 0u;
        switch i64(i) - 1 {
            case -1: { continue; }
            case 0 { break; }
            case 1, 2 { digit = 1; }
            case default, 4: { digit = 3; if i == 4 { digit = 2; break; } }
        }
        digits |= digit << (4 * i);
    }
    dst[0] = digits;

    var classes = 0u;
    for (var i = src[0] - 1; i > 0; ) {
        i--;
        classes = 10 * classes + classify(i);
    }
    dst[1] = classes;
    dst[2] = first_above(src[0]);

    var sum = 0u;
    var n = 0u;
    loop {
        let twice = 2 * n;
        if n % 2 == 0 { continue; }
        n += 0;
        continuing {
            for (;;) { sum += twice; break; }
            n++;
            break if n == src[0] - 2;
        }
    }
    dst[3] = sum;
    while true {
        dst[4] = 3;
        return;
        dst[4] = 4;
    }
}
