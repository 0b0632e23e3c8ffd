// One test before a loop stands in for its bounds checks. The loop is then unrolled although its
// counter could wrap, and its loads share an address and merge. A copy keeps the check.
//
// RUN: coral compile %s --target sm_90 --emit asm | FileCheck %s
// CHECK:      VOTE.ALL
// CHECK:      LDG.E.128.CONSTANT R{{[0-9]+}}, [R{{[0-9]+}}] ;
// CHECK:      EXIT
// CHECK:      LDG.E.CONSTANT R{{[0-9]+}}, [{{.*}}], P
// RUN: coral compile %s --target sm_90 --emit asm --switch disable=version \
// RUN:   | FileCheck %s --check-prefix=OFF
// OFF-NOT:    VOTE
//
// RUN: coral run %s --device emu --groups 1 --bind 0:0=u32:1,2,3,4,5,6 --bind 0:1=u32:5,9 \
// RUN:   --print 0:1 | FileCheck %s --check-prefix=VALUES
// VALUES: 123456 1234560000
//
// RUN: rm -rf %t && mkdir %t && cd %t
// RUN: %python %S/Inputs/versioned_loops.py | FileCheck %s --check-prefix=MODEL
// MODEL: 8 loops agree

@group(0) @binding(0) var<storage, read> digits: array<u32>;
@group(0) @binding(1) var<storage, read_write> data: array<u32>;

@compute @workgroup_size(2)
fn main(@builtin(local_invocation_index) id: u32) {
    let last = data[id];
    var number = 0u;
    for (var k = 0u; k <= last; k++) {
        number = number * 10 + digits[k];
    }
    data[id] = number;
}
