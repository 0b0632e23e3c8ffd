// RUN: %exits 1 coral compile %s --emit mlir | FileCheck %s --implicit-check-not='{{[0-9]}}: error:'
// RUN: echo '@compute @workgroup_size(1) fn main() { assert(true); }' \
// RUN:   | %exits 1 coral compile - --emit mlir --strict | FileCheck %s --check-prefix=STRICT
// STRICT: error: 'assert' is Coral's addition, which --strict refuses

@compute @workgroup_size(1)
fn main() {
  // CHECK: :[[@LINE+1]]:15: error: there is no value for '%u'
  debugPrintf("%d %u", 1);
  // CHECK: :[[@LINE+1]]:15: error: the format has no conversion for value 2
  debugPrintf("%d", 1, 2);
  // CHECK: :[[@LINE+1]]:15: error: value 1 does not suit '%d': it is a float
  debugPrintf("%d", 1.0);
  // CHECK: :[[@LINE+1]]:15: error: value 1 does not suit '%v3f': it has 2 components
  debugPrintf("%v3f", vec2f());
  // CHECK: :[[@LINE+1]]:15: error: the conversion '%n' is not supported
  debugPrintf("%n", 1);
  // CHECK: :[[@LINE+1]]:21: error: 'debugPrintf' takes scalars, vectors and matrices
  debugPrintf("%d", array(1));
  // CHECK: :[[@LINE+1]]:16: error: unknown escape
  debugPrintf("\q");
  // CHECK: :[[@LINE+1]]:3: error: 'debugPrintf' takes a format first
  debugPrintf(1);
  // CHECK: :[[@LINE+1]]:3: error: there is no 'assert(u32)'
  assert(1u);
}

fn other() {
  // CHECK: :[[@LINE+1]]:11: error: WGSL has no strings
  let s = "text";
}

fn third() {
  // CHECK: :[[@LINE+1]]:15: error: this string is not closed on its line
  debugPrintf("open);
}
