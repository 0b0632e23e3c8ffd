// what: a read out of range gives zero and such a write is dropped, whatever is indexed
// groups: 1
// in: 4 0xffffffff
// out: 0 0 0 0 0 0 10 3 0

@group(0) @binding(0) var<storage, read> src: array<u32>;
@group(0) @binding(1) var<storage, read_write> dst: array<u32>;

const table = array(vec2(1u, 2u), vec2(3u, 4u));

fn read(p: ptr<function, u32>) -> u32 { return *p; }

@compute @workgroup_size(1)
fn main() {
    let past = src[0];
    let negative = i32(src[1]);
    var cells = array(1u, 2u, 3u, 4u);
    var v = vec3(past, 3, 3);
    let held = cells;
    dst[0] = src[past];
    dst[1] = cells[past] + cells[negative];
    dst[2] = held[past] + held[u64(past) << 32];
    dst[3] = table[past].x;
    dst[4] = v[past - 1] + (v + 1)[negative];
    dst[5] = read(&cells[past]);
    cells[past] = 100;
    cells[negative] += 100;
    v[past] = 100;
    dst[6] = cells[0] + cells[1] + cells[2] + cells[3];
    dst[7] = table[past - 3].x;
    dst[8] = src[1000];
}
