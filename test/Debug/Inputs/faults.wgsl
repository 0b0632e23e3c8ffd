enable f16;
enable subgroups;
struct Pair { a: u32, b: u32 }
@group(0) @binding(0) var<storage, read_write> out: array<u32>;
@group(0) @binding(1) var<storage, read_write> counters: array<atomic<u32>>;
@group(0) @binding(2) var<uniform> table: array<vec4u, 4>;
var<workgroup> tile: array<u32, 64>;
var<workgroup> grid: array<array<u32, 8>, 8>;
var<workgroup> halves: array<f16, 64>;
var<workgroup> pairs: array<Pair, 64>;
var<workgroup> total: u32;
var<workgroup> sum: atomic<u32>;

@compute @workgroup_size(64)
fn main(@builtin(local_invocation_index) t: u32, @builtin(global_invocation_id) id: vec3u,
        @builtin(workgroup_id) group: vec3u) {
  let i = id.x;
//--- read-after-write
  tile[t] = i; // data-race
  workgroupBarrier(); // repair
  out[i] = tile[63 - t]; // data-race
//--- write-after-read
  tile[t] = i;
  workgroupBarrier();
  let next = tile[(t + 1) % 64]; // data-race
  workgroupBarrier(); // repair
  tile[t] = next; // data-race
  workgroupBarrier();
  out[i] = tile[t];
//--- all-write-one-word
  total = t; // fault data-race
  if t == 0 { total = t; } // repair
  workgroupBarrier();
  out[i] = total;
//--- plain-sum
  total += t; // fault data-race
  atomicAdd(&sum, t); // repair
  workgroupBarrier();
  out[i] = total + atomicLoad(&sum);
//--- tree-reduction
  tile[t] = i;
  workgroupBarrier();
  for (var half = 32u; half > 0; half /= 2) {
    if t < half { tile[t] += tile[t + half]; } // data-race
    workgroupBarrier(); // repair
  }
  if t == 0 { out[group.x] = tile[0]; }
//--- tile-reused-in-a-loop
  var all = 0u;
  for (var k = 0u; k < 3; k++) {
    tile[t] = k + i; // data-race
    workgroupBarrier();
    all += tile[t ^ 33]; // data-race
    workgroupBarrier(); // repair
  }
  out[i] = all;
//--- transpose
  grid[t / 8][t % 8] = i; // data-race
  workgroupBarrier(); // repair
  out[i] = grid[t % 8][t / 8]; // data-race
//--- broadcast-from-the-last
  if t == 63 { total = 7; } // data-race
  workgroupBarrier(); // repair
  out[i] = total; // data-race
//--- local-id-for-global
  out[t] = i; // fault data-race
  out[i] = i; // repair
//--- stencil-in-place
  out[i] = out[(i + 1) % 128]; // fault data-race
  out[i] = out[128 + (i + 1) % 128]; // repair
//--- barrier-between-workgroups
  out[i] = t; // data-race
  storageBarrier();
  out[128 + i] = out[(i + 64) % 128]; // fault data-race
  out[128 + i] = out[group.x * 64 + 63 - t]; // repair
//--- histogram
  out[i % 5] += 1; // fault data-race
  atomicAdd(&counters[i % 5], 1); // repair
//--- subgroup-barrier-for-a-workgroup
  tile[t] = i; // data-race
  subgroupBarrier();
  out[i] = tile[t ^ 32]; // fault data-race
  out[i] = tile[t ^ 16]; // repair
//--- halves-of-a-word
  halves[t & 62] = f16(t); // fault data-race
  halves[t] = f16(t); // repair
  workgroupBarrier();
  out[i] = u32(halves[t ^ 1]);
//--- whole-structure
  pairs[t].a = i; // data-race
  let other = pairs[t ^ 1]; // fault data-race
  let other = Pair(0, pairs[t ^ 1].b); // repair
  out[i] = other.a + other.b;
//--- scan-in-place
  tile[t] = i;
  for (var step = 1u; step < 64; step *= 2) {
    workgroupBarrier();
    let left = tile[(t - step) % 64]; // data-race
    workgroupBarrier(); // repair
    if t >= step { tile[t] += left; } // data-race
  }
  out[i] = tile[t];
//--- compaction-without-a-ticket
  let slot = atomicLoad(&counters[0]); // fault
  let slot = atomicAdd(&counters[0], 1); // repair
  out[slot] = i; // data-race
//--- vector-component
  var v = vec3u(1, 2, 3);
  v[t % 4] = i; // fault out-of-range
  v[t % 3] = i; // repair
  out[i] = v.x + v.y + v.z;
//--- write-past-the-end
  if i <= 100 { out[156 + i] = i; } // fault out-of-range
  if i < 100 { out[156 + i] = i; } // repair
//--- read-before-the-start
  let at = i32(i) - 1; // fault
  let at = max(i32(i) - 1, 0); // repair
  out[128 + i] = out[at]; // out-of-range
//--- halo
  out[i] = tile[t + 1]; // fault out-of-range
  out[i] = tile[min(t + 1, 63)]; // repair
//--- inner-index
  out[i] = grid[0][t]; // fault out-of-range
  out[i] = grid[t / 8][t % 8]; // repair
//--- function-array
  var own: array<u32, 4>;
  own[t % 5] = i; // fault out-of-range
  own[t % 4] = i; // repair
  out[i] = own[i % 3];
//--- atomic
  atomicMax(&counters[i / 4], i); // fault out-of-range
  atomicMax(&counters[i / 8], i); // repair
//--- uniform-array
  out[i] = table[t / 8].x; // fault out-of-range
  out[i] = table[t / 16].x; // repair
//--- constant-array
  const primes = array(2u, 3, 5);
  out[i] = primes[t % 4]; // fault out-of-range
  out[i] = primes[t % 3]; // repair
//--- unchecked-kernel --bounds none
  out[i * 100000] = 1; // fault out-of-range
  out[i] = 1; // repair
//---
}
