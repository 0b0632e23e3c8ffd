// Each kernel gives the same words as the emulator: in vector code of several
// widths, for this processor and for one without masks, and in scalar code.
// DEFINE: %{entry} =
// DEFINE: %{run} = coral run %s --entry %{entry} --groups 3 --bind 0:0=zeros:1000
// DEFINE: %{check} = %{run} --device emu --save 0:0=%t.want \
// DEFINE:   && %{run} --device cpu --save 0:0=%t.got && cmp %t.want %t.got \
// DEFINE:   && %{run} --device cpu --switch no-simd --save 0:0=%t.got && cmp %t.want %t.got \
// DEFINE:   && %{run} --device cpu --switch simd-width=32 --save 0:0=%t.got \
// DEFINE:   && cmp %t.want %t.got \
// DEFINE:   && %{run} --device cpu --switch simd-width=4 --switch processor=x86-64 \
// DEFINE:        --save 0:0=%t.got && cmp %t.want %t.got

// RUN: coral compile %s --target cpu --switch processor=x86-64-v4 -o %t.so
// RUN: llvm-objcopy --dump-section .coral.simd=%t.json %t.so %t.copy
// RUN: %python %S/Inputs/print_plans.py %t.json | FileCheck %s

// RUN: coral compile %s --target cpu --entry edges -O0 --switch print-simd -o %t.so 2>&1 \
// RUN:   | FileCheck %s --check-prefix=OFF -DWHY='optimisation is off'
// RUN: coral compile %s --target cpu --entry edges --switch no-simd --switch print-simd -o %t.so \
// RUN:   2>&1 | FileCheck %s --check-prefix=OFF -DWHY="the switch 'no-simd' is set"
// OFF: "reason": "[[WHY]]"
// OFF: "width": 1{{$}}
// RUN: %exits 2 coral compile %s --target cpu --switch simd-width=12 -o %t.so \
// RUN:   | FileCheck %s --check-prefix=WIDTH
// WIDTH: error: the switch 'simd-width' takes 2, 4, 8, 16 or 32, not '12'

enable subgroups;
diagnostic(off, subgroup_uniformity);

// It ends in the middle of a gang.
@group(0) @binding(0) var<storage, read_write> words: array<u32>;
@group(0) @binding(0) var<storage, read_write> counters: array<atomic<u32>>;
var<workgroup> tile: array<u32, 70>;
var<workgroup> bins: array<atomic<u32>, 8>;

// The first index wraps, and the last ones are out of range.
// REDEFINE: %{entry} = edges
// RUN: %{check}
// CHECK-LABEL: edges: run, width 16
// CHECK-NEXT: line [[@LINE+3]]: consecutive-access
@compute @workgroup_size(96)
fn edges(@builtin(global_invocation_id) id: vec3u) {
  words[id.x - 3] = id.x * 7 / (id.x % 5);
}

// Lanes leave two loops at different times and by different exits.
// REDEFINE: %{entry} = loops
// RUN: %{check}
// CHECK-LABEL: loops: run, width 16
// CHECK: divergent-branch
@compute @workgroup_size(5, 3, 5)
fn loops(@builtin(local_invocation_index) i: u32, @builtin(workgroup_id) group: vec3u) {
  let own = group.x * 75 + i;
  var n = own + 1;
  var steps = 0u;
  for (; n != 1; steps++) {
    if steps == 100 { words[own] = n; return; }
    if n % 2 == 1 { n = 3 * n + 1; continue; }
    while n % 2 == 0 { n /= 2; }
    if n == 13 { break; }
  }
  words[own] = (steps << 16) | n;
}

// An index that all lanes share reaches neighbouring words.
// REDEFINE: %{entry} = variables
// RUN: %{check}
// CHECK-LABEL: variables: run, width 16
// CHECK: line [[@LINE+7]]: consecutive-access
// CHECK: line [[@LINE+8]]: scattered-access
@compute @workgroup_size(64)
fn variables(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) groups: vec3u) {
  var table: array<u32, 12>;
  var mixed: array<Mixed, 3>;
  for (var k = 0u; k < 3 * groups.x; k++) {
    table[k] = id.x * k + 1;
  }
  let chosen = table[id.x % 13];
  mixed[id.x % 3] = Mixed(f64(id.x), id.x);
  let other = mixed[id.x / 2 % 3];
  words[id.x] = chosen + u32(other.real) + other.whole;
}
struct Mixed { real: f64, whole: u32 }

// REDEFINE: %{entry} = barriers
// RUN: %{check}
// CHECK-LABEL: barriers: phases, width 16
@compute @workgroup_size(70)
fn barriers(@builtin(local_invocation_index) i: u32, @builtin(workgroup_id) group: vec3u) {
  var mine = i * i;
  for (var round = 0u; round < group.x + 2; round++) {
    tile[i] = mine;
    workgroupBarrier();
    if i % 3 != 0 { mine += tile[(i + round + 9) % 70]; }
    workgroupBarrier();
  }
  words[group.x * 70 + i] = mine;
}

// REDEFINE: %{entry} = atomics
// RUN: %{check}
// CHECK-LABEL: atomics: phases, width 16
// CHECK: line [[@LINE+5]]: lane-by-lane
// CHECK: line [[@LINE+6]]: combined-atomic
// CHECK: line [[@LINE+6]]: lane-by-lane
@compute @workgroup_size(40)
fn atomics(@builtin(local_invocation_index) i: u32) {
  if i % 3 != 0 { atomicAdd(&bins[i % 7], i); }
  workgroupBarrier();
  if i > 4 { atomicAdd(&counters[0], atomicLoad(&bins[i % 8])); }
  atomicMax(&counters[1 + i % 5], i);
}

// REDEFINE: %{entry} = subgroups
// RUN: %{check}
// CHECK-LABEL: subgroups: run, width 32
// CHECK: subgroup-operation
@compute @workgroup_size(72)
fn subgroups(@builtin(global_invocation_id) id: vec3u) {
  let x = id.x * id.x;
  words[id.x] = subgroupExclusiveAdd(x) ^ subgroupMin(x) ^ subgroupBallot(x % 3 == 1).x ^
      subgroupShuffle(x, x % 7) ^ subgroupBroadcast(x, 2) ^ subgroupShuffleXor(x, 5);
}

// REDEFINE: %{entry} = partial
// RUN: %{check}
// CHECK-LABEL: partial: resume, width 16
// CHECK-NEXT: line {{[1-9][0-9]+}}: only some lanes may reach a barrier or subgroup operation
@compute @workgroup_size(72)
fn partial(@builtin(global_invocation_id) id: vec3u) {
  var x = id.x;
  for (var k = 0u; k < id.x % 4; k++) {
    if x % 3 == 0 { x += subgroupAdd(x); } else { x ^= subgroupMax(x); }
  }
  words[id.x] = x;
}

// Large arguments take the library's rare path, which is a call.
// REDEFINE: %{entry} = library
// RUN: %{check}
// CHECK-LABEL: library: run, width {{8|16}}
// CHECK: line [[@LINE+4]]: lane-by-lane
@compute @workgroup_size(64)
fn library(@builtin(global_invocation_id) id: vec3u) {
  let x = ldexp(f64(id.x), i32(id.x % 60));
  words[id.x] = bitcast<vec2u>(sin(x) + log(x + 1)).x;
}

// The holder of the lock would wait for the rest of its gang. So might a warp.
// RUN: coral run %s --entry lock --device cpu --groups 3 --bind 0:0=zeros:8 --print 0:0 \
// RUN:   | FileCheck %s --check-prefix=LOCK
// LOCK: {{^}}0 96{{$}}
// CHECK-LABEL: lock: run, width 1
// CHECK-NEXT: line [[@LINE+3]]: it may wait for another invocation
@compute @workgroup_size(32)
fn lock() {
  while !atomicCompareExchangeWeak(&counters[0], 0, 1).exchanged {}
  atomicStore(&counters[1], atomicLoad(&counters[1]) + 1);
  atomicStore(&counters[0], 0);
}

// A loop that retries with what it saw waits for nobody.
// REDEFINE: %{entry} = retry
// RUN: %{check}
// CHECK-LABEL: retry: run, width 16
// CHECK: lane-by-lane
@compute @workgroup_size(32)
fn retry(@builtin(global_invocation_id) id: vec3u) {
  var x = id.x;
  for (var k = 0u; k < 500; k++) { x = (x * x + k) ^ (x >> 7); }
  var old = atomicLoad(&counters[id.x % 2]);
  loop {
    let result = atomicCompareExchangeWeak(&counters[id.x % 2], old, old + x);
    if result.exchanged { break; }
    old = result.old_value;
  }
  loop {
    let seen = atomicLoad(&counters[2]);
    if seen >= x || atomicCompareExchangeWeak(&counters[2], seen, x).exchanged { break; }
  }
}

// This one retries too, but only once the lock's bit is clear.
// CHECK-LABEL: flag: run, width 1
// CHECK-NEXT: : it may wait for another invocation
@compute @workgroup_size(32)
fn flag() {
  loop {
    let seen = atomicLoad(&counters[0]);
    if (seen & 1) == 0 && atomicCompareExchangeWeak(&counters[0], seen, seen + 1).exchanged {
      break;
    }
  }
  atomicAdd(&counters[0], 1);
}
