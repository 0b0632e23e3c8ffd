// RUN: coral-opt %s --coral-bounds-check --coral-to-llvm | coral-translate --to-waist | FileCheck %s

// CHECK-DAG: @workgroup_flags = internal addrspace(3) global [64 x i8] undef, align 16
// CHECK-DAG: @table_same = internal addrspace(4) constant [8 x i8] c"\01\00\00\00\02\00\00\00"
// CHECK-DAG: @table_own = internal addrspace(1) constant [8 x i8]
coral.binding @data storage(0, 0) writable size 48 element ""
coral.global @flags workgroup size 64 align 4
coral.table @same = [1, 0, 0, 0, 2, 0, 0, 0]
coral.table @own = [3, 0, 0, 0, 4, 0, 0, 0]
coral.kernel "alignments" = @alignments workgroup_size [64, 1, 1]
coral.kernel "tables" = @tables workgroup_size [2, 1, 1]
coral.kernel "atomics" = @atomics workgroup_size [64, 1, 1]

// CHECK-LABEL: @alignments(
// CHECK: %[[P:.*]] = getelementptr inbounds nuw [48 x i8], ptr addrspace(1) %0, i64
// CHECK: call <1 x float> @llvm.masked.load.v1f32.p1(ptr addrspace(1) align 16 %[[P]], {{.*}} zeroinitializer)
// CHECK: call void @llvm.masked.store.v1f32.p1({{.*}} align 8
// CHECK: call void @llvm.masked.store.v1f32.p1({{.*}} align 4
// CHECK: store i8 1, ptr addrspace(3) {{.*}}@workgroup_flags, i64 4), align 4
func.func @alignments() {
  %data = coral.address_of @data : <storage>
  %flags = coral.address_of @flags : <workgroup>
  %i = coral.builtin global_id
  %n = coral.array_length %data stride 48 : <storage>
  %p = coral.index %data[%i of %n] stride 48 : <storage>, i32
  %x = coral.load %p : <storage>, f32
  coral.store %x, %p + 24 : <storage>, f32
  coral.store %x, %p + 36 : <storage>, f32
  %true = arith.constant true
  coral.store %true, %flags + 4 : <workgroup>, i1
  return
}

func.func @tables() {
  %data = coral.address_of @data : <storage>
  %same = coral.address_of @same : <constant>
  %own = coral.address_of @own : <constant>
  %two = arith.constant 2 : i32
  %group = coral.builtin workgroup_id
  %lane = coral.builtin local_index
  %p = coral.index %same[%group of %two] stride 4 : <constant>, i32
  %q = coral.index %own[%lane of %two] stride 4 : <constant>, i32
  coral.copy %p to %data, 1 of i32 : <constant>, <storage>
  coral.copy %q to %data, 1 of i32 : <constant>, <storage>
  return
}

// CHECK-LABEL: @atomics(
// CHECK: br i1
// CHECK: atomicrmw umax ptr addrspace(1) {{.*}} syncscope("device") monotonic
// CHECK: phi i32 {{.*}}[ 0,
// CHECK: call float @llvm.minimumnum.f32
// CHECK: cmpxchg ptr addrspace(3) {{.*}} syncscope("block") monotonic monotonic
// CHECK: fence syncscope("device") acq_rel
func.func @atomics() {
  %data = coral.address_of @data : <storage>
  %flags = coral.address_of @flags : <workgroup>
  %i = coral.builtin global_id
  %n = coral.array_length %data stride 4 : <storage>
  %p = coral.index %data[%i of %n] stride 4 : <storage>, i32
  %old = coral.atomic_rmw umax %p, %i : <storage>, i32
  %real = arith.uitofp %old : i32 to f32
  %least = coral.atomic_rmw fmin %flags, %real : <workgroup>, f32
  coral.fence device
  return
}
