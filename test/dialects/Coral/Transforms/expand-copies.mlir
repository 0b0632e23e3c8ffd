// RUN: coral-opt %s --coral-expand-copies | FileCheck %s

// CHECK-LABEL: @short
// CHECK-NEXT: %[[A:.*]] = coral.load %arg0 :
// CHECK-NEXT: %[[B:.*]] = coral.load %arg0 + 8 :
// CHECK-NEXT: coral.store %[[A]], %arg1 :
// CHECK-NEXT: coral.store %[[B]], %arg1 + 8 :
// CHECK-NEXT: %[[C:.*]] = coral.load %arg0 + 16 :
// CHECK-NEXT: coral.store %[[C]], %arg1 + 16 :
// CHECK-NEXT: return
func.func @short(%from: !coral.ptr<storage>, %to: !coral.ptr<function>) {
  coral.copy %from to %to, 3 of f64 : <storage>, <function>
  return
}

// CHECK-LABEL: @long
// CHECK: ^bb1(%[[I:.*]]: i32):
// CHECK-NEXT: %[[CHUNK:.*]] = coral.index %arg0[%[[I]]] stride 16
// CHECK-COUNT-4: coral.store %{{.*}}, %[[CHUNK]]
// CHECK: arith.constant 250 : i32
// CHECK: ^bb2:
// CHECK: coral.store %{{.*}}, %arg0 + 4000 :
// CHECK-NEXT: return
func.func @long(%to: !coral.ptr<workgroup>) {
  coral.zero %to, 1001 of f32 : <workgroup>
  return
}
