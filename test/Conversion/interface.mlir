// RUN: coral-opt %s --coral-to-llvm | coral-translate --to-waist | FileCheck %s

// CHECK: target triple = "nvptx64-nvidia-cuda"

coral.binding @in storage(0, 0) writable size 16 element "f32"
coral.binding @out storage(0, 1) writable size 4 element "f32"
coral.binding @out_bits storage(0, 1) writable size 4 element "u32"
coral.binding @small uniform(1, 0) size 12 element ""
coral.binding @large uniform(1, 1) size 4096 element ""
coral.binding @unused storage(2, 0) size 4 element ""
coral.binding @push push_constant(0, 0) size 4 element ""
coral.kernel "größe" = @everything workgroup_size [8, 4, 2]
coral.kernel "waits" = @waits workgroup_size [64, 1, 1]

// What is never written is read-only, whatever its declaration says.
// CHECK-LABEL: define ptx_kernel void @gr_C3_B6_C3_9Fe(
// CHECK-SAME: ptr addrspace(1) noalias noundef readonly align 16 %0, i64 noundef %1,
// CHECK-SAME: ptr addrspace(1) noalias noundef align 16 %2,
// CHECK-SAME: ptr noundef readonly byval([12 x i8]) align 16 %3,
// CHECK-SAME: ptr addrspace(1) noalias noundef readonly align 16 %4,
// CHECK-SAME: ptr noundef readonly byval([4 x i8]) align 16 %5)
// CHECK: addrspacecast ptr %3 to ptr addrspace(101)
// CHECK: %[[BYTES:.*]] = sub nuw i64 %1, 4
// CHECK: %[[COUNT:.*]] = udiv i64 %[[BYTES]], 12
// CHECK: call i64 @llvm.umin.i64(i64 %[[COUNT]], i64 4294967295)
func.func @everything() {
  %in = coral.address_of @in : <storage>
  %out = coral.address_of @out : <storage>
  %bits = coral.address_of @out_bits : <storage>
  %small = coral.address_of @small : <uniform>
  %large = coral.address_of @large : <uniform>
  %push = coral.address_of @push : <push_constant>
  %tail = coral.offset %in + 4 : <storage>
  %n = coral.array_length %tail stride 12 : <storage>
  %a = coral.load %small : <uniform>, f32
  %b = coral.load %large : <uniform>, f32
  %c = coral.load %push : <push_constant>, f32
  %sum = math.fma %a, %b, %c : f32
  coral.store %sum, %out : <storage>, f32
  coral.store %n, %bits : <storage>, i32
  return
}

// Across a barrier, other invocations see a written buffer.
// CHECK-LABEL: define ptx_kernel void @waits(ptr addrspace(1) noundef align 16 %0)
func.func @waits() {
  %out = coral.address_of @out_bits : <storage>
  %i = coral.builtin local_index
  coral.store %i, %out : <storage>, i32
  coral.barrier
  return
}

// CHECK: "nvvm.reqntid"="8,4,2"
