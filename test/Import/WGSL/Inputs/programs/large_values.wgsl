// what: large values are copied: arguments, results, lets and constants keep what they had
// groups: 1
// in: 3 70
// out: 3 1073 70 5 0 77 9 0 2

@group(0) @binding(0) var<storage, read> src: array<u32>;
@group(0) @binding(1) var<storage, read_write> dst: array<u32>;

alias Row = array<u32, 100>;
struct Mixed { flag: bool, triples: array<vec3u, 40>, weight: f32 }

var<private> row: Row;
const rows = array(Row(), Row());

fn spoil_then_read(copy: Row, i: u32) -> u32 {
    row[i] += 1000;
    return copy[i];
}

fn counted() -> Row {
    var result: Row;
    for (var i = 0u; i < 100; i++) { result[i] = i; }
    return result;
}

fn first_of(copy: Row) -> u32 { return copy[0] + 2; }

@compute @workgroup_size(1)
fn main() {
    let near = src[0];
    let far = src[1];
    row = counted();
    let before = row;
    dst[0] = spoil_then_read(row, near);
    dst[1] = row[near] + before[far];
    dst[2] = counted()[far];

    var a: Mixed;
    a.triples[39].z = 5;
    a.flag = true;
    var b = a;
    a = Mixed();
    dst[3] = b.triples[near + 36].z * u32(b.flag);
    dst[4] = a.triples[near + 36].z + u32(a.flag);
    let pair = array(before, row);
    dst[5] = pair[0][far] + pair[near - 2][7];
    dst[6] = u32(Mixed(false, b.triples, 9).weight);
    dst[7] = rows[near - 2][far];
    dst[8] = first_of(rows[near - 3]);
}
