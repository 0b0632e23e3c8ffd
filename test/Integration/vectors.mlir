// RUN: %mlir-opt %s --pass-pipeline='builtin.module(gpu-lower-to-coral)' \
// RUN:   | env CORAL_DEVICE=emu %mlir-runner | FileCheck %s

func.func private @printMemrefF32(memref<*xf32>)
memref.global "private" constant @a : memref<2x3xf32> = dense<[[1.0, 2.0, 3.0], [4.0, 5.0, 6.0]]>

// The product of a matrix, padded to four columns with ones, and its transpose.
// CHECK: [15, 33]
// CHECK: [33, 78]
func.func @main() {
  %0 = arith.constant 0 : index
  %1 = arith.constant 1 : index
  %a = memref.get_global @a : memref<2x3xf32>
  %any_a = memref.cast %a : memref<2x3xf32> to memref<*xf32>
  gpu.host_register %any_a : memref<*xf32>
  %c = gpu.alloc host_shared () : memref<2x2xf32>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %1, %gy = %1, %gz = %1)
             threads(%tx, %ty, %tz) in (%sx = %1, %sy = %1, %sz = %1) {
    %one = arith.constant 1.0 : f32
    %zeros = arith.constant dense<0.0> : vector<2x2xf32>
    %x = vector.transfer_read %a[%0, %tx], %one : memref<2x3xf32>, vector<2x4xf32>
    %y = vector.transpose %x, [1, 0] : vector<2x4xf32> to vector<4x2xf32>
    %product = vector.contract {
      indexing_maps = [affine_map<(i, j, k) -> (i, k)>, affine_map<(i, j, k) -> (k, j)>,
                       affine_map<(i, j, k) -> (i, j)>],
      iterator_types = ["parallel", "parallel", "reduction"]
    } %x, %y, %zeros : vector<2x4xf32>, vector<4x2xf32> into vector<2x2xf32>
    vector.transfer_write %product, %c[%0, %0] : vector<2x2xf32>, memref<2x2xf32>
    gpu.terminator
  }
  %any_c = memref.cast %c : memref<2x2xf32> to memref<*xf32>
  call @printMemrefF32(%any_c) : (memref<*xf32>) -> ()
  return
}
