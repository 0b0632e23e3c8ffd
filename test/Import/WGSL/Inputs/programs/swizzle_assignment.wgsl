// what: a swizzle can be assigned to, and only its components change (WGSL, swizzle_assignment)
// groups: 1
// in: 1 7
// out: 2 1 3 4  12 0xdeadbeef 21 0xdeadbeef  5 9 6 8  30 20 10 1

requires swizzle_assignment;

@group(0) @binding(0) var<storage, read> src: array<u32>;
@group(0) @binding(1) var<storage, read_write> dst: array<vec4u>;

var<private> calls = 0u;
fn next() -> u32 { calls++; return calls; }
fn reverse(p: ptr<function, vec3u>) { p.zyx = *p; }

@compute @workgroup_size(1)
fn main() {
    var v = vec4u(1, 2, 3, 4);
    v.yx = v.xy;
    dst[0] = v;

    dst[1].zx = vec2(20, 10);
    dst[next()].xz += v.xy;

    v.wzyx.yw = vec2(6, 5);
    v.wy[src[0]] = 9;
    v.wy[src[1]] = 100;
    v.wy.x *= 2;
    dst[2] = v;

    var u = vec3u(10, 20, 30);
    reverse(&u);
    dst[3] = vec4(u, calls);
}
