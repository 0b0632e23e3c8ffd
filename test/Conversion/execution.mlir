// RUN: coral-opt %s --coral-to-llvm | coral-translate --to-waist | FileCheck %s

coral.binding @data storage(0, 0) writable size 16 element ""
coral.binding @count uniform(0, 1) size 4 element ""
coral.kernel "barriers" = @barriers workgroup_size [16, 4, 1]
coral.kernel "subgroups" = @subgroups workgroup_size [32, 1, 1]

// CHECK-LABEL: @barriers(
// CHECK: call range(i32 0, 4) i32 @llvm.nvvm.read.ptx.sreg.tid.y()
// CHECK: call void @llvm.nvvm.barrier.cta.sync.aligned.all(i32 0)
// CHECK: call void @llvm.nvvm.barrier.cta.sync.all(i32 0)
// CHECK: call void @llvm.nvvm.barrier.cta.sync.aligned.all(i32 0)
// CHECK: call void @llvm.nvvm.barrier.cta.sync.all(i32 0)
func.func @barriers() {
  %count = coral.address_of @count : <uniform>
  %n = coral.load %count : <uniform>, i32
  %row = coral.builtin local_id axis 1
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  cf.br ^same_count(%zero : i32)
^same_count(%i: i32):
  coral.barrier
  %i1 = arith.addi %i, %one : i32
  %more = arith.cmpi ult, %i1, %n : i32
  cf.cond_br %more, ^same_count(%i1 : i32), ^own_count(%zero : i32)
^own_count(%j: i32):
  coral.barrier
  %j1 = arith.addi %j, %one : i32
  %again = arith.cmpi ult, %j1, %row : i32
  cf.cond_br %again, ^own_count(%j1 : i32), ^together
^together:
  coral.barrier
  // The counter was the same within the loop, but not when it ended.
  %long = arith.cmpi ugt, %j1, %one : i32
  cf.cond_br %long, ^some, ^done
^some:
  coral.barrier
  cf.br ^done
^done:
  return
}

// CHECK-LABEL: @subgroups(
// CHECK: call i32 @llvm.nvvm.redux.sync.min(i32 %{{.*}}, i32 -1)
// CHECK-COUNT-2: call i32 @llvm.nvvm.shfl.sync.up.i32(i32 -1, i32 %{{.*}}, i32 %{{.*}}, i32 0)
// CHECK: call i1 @llvm.nvvm.vote.any.sync(i32 -1,
func.func @subgroups() {
  %data = coral.address_of @data : <storage>
  %lane = coral.builtin lane_id
  %least = coral.subgroup_reduce smin reduce %lane : i32
  %x = coral.load %data : <storage>, f64
  %y = coral.subgroup_shuffle up %x, %least : f64
  %larger = arith.cmpf ogt, %x, %y : f64
  %any = coral.subgroup_vote any %larger
  coral.store %any, %data : <storage>, i1
  return
}
