// what: views give bytes a type and a length, and one that does not fit is out of range (WGSL, buffer_view)
// groups: 1
// in: 0 1 2 3 4 5 6 7 8 9
// out: 40 9 0 5 0 7 3 18 4 2 0 0 16 0x3ff00000 0xdeadbeef 77

requires buffer_view;

struct Tail { head: vec4u, rest: array<u32> }

@group(0) @binding(0) var<storage, read> src: buffer;
@group(0) @binding(1) var<storage, read_write> dst: buffer<64>;
var<workgroup> scratch: buffer<16>;

fn word(i: u32) -> u32 { return *bufferView<u32>(&src, 4 * i); }
fn size(p: ptr<workgroup, buffer>) -> u32 { return bufferLength(p); }

fn total(words: ptr<storage, array<u32>>) -> u32 {
    var sum = 0u;
    for (var i = 0u; i < arrayLength(words) + 2; i++) { sum += words[i]; }
    return sum;
}

@compute @workgroup_size(1)
fn main() {
    let out = bufferArrayView<array<u32>>(&dst, 0, 56);
    out[0] = bufferLength(&src);
    out[1] = word(9);
    out[2] = word(10);
    // The offset is rounded down to the alignment.
    out[3] = bufferView<vec4u>(&src, 16 + word(7)).y;
    out[4] = bufferView<vec4u>(&src, 4 * word(8)).y;
    out[5] = arrayLength(bufferView<array<u32>>(&src, 4 * word(3)));
    let middle = bufferArrayView<array<u32>>(&src, 20, 6 + word(7));
    out[6] = arrayLength(middle);
    out[7] = total(middle);

    let tail = bufferView<Tail>(&src, 16);
    out[8] = tail.head.x;
    out[9] = arrayLength(&tail.rest);
    out[10] = total(bufferArrayView<array<u32>>(&src, i32(word(8)), 36));
    out[11] = arrayLength(bufferView<array<u32>>(&src, -4 * i32(word(1))));

    out[12] = size(&scratch);
    *bufferView<f64>(&scratch, 8) = 1.0;
    out[13] = bufferView<vec4u>(&scratch, 0).w;
    out[word(7) * 2] = 1;
    *bufferView<u32>(&dst, 60) = 77;
}
