// what: functions take pointers into every address space (WGSL, unrestricted_pointer_parameters)
// groups: 1
// in: 5 6 7
// out: 18 5 11 4 10

@group(0) @binding(0) var<storage, read> src: array<u32>;
@group(0) @binding(1) var<storage, read_write> dst: array<u32>;

var<workgroup> tile: array<vec2u, 4>;
var<workgroup> counter: atomic<u32>;
var<private> own = 4u;

fn total(words: ptr<storage, array<u32>>) -> u32 {
    var sum = 0u;
    for (var i = 0u; i < arrayLength(words); i++) { sum += words[i]; }
    return sum;
}

fn put(words: ptr<storage, array<u32>, read_write>, at: u32, x: u32) { (*words)[at] = x; }
fn swap(pair: ptr<workgroup, vec2u>) { *pair = pair.yx; }
fn count(cell: ptr<workgroup, atomic<u32>>) { atomicAdd(cell, 2); }
fn add(cell: ptr<private, u32>, x: u32) { *cell += x; }

@compute @workgroup_size(1)
fn main() {
    put(&dst, 0, total(&src));
    put(&dst, 1, arrayLength(&dst));
    tile[src[0] - 3] = vec2(1, 11);
    swap(&tile[src[1] - 4]);
    dst[2] = tile[2].x;
    count(&counter);
    count(&counter);
    dst[3] = atomicLoad(&counter);
    add(&own, src[1]);
    dst[4] = *&own;
}
