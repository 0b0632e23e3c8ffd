// RUN: %mlir-opt %s --pass-pipeline='builtin.module(gpu-lower-to-coral)' \
// RUN:   | env CORAL_DEVICE=emu %mlir-runner | FileCheck %s
// RUN: coral-opt %s --gpu-lower-to-coral=chip=cpu | %mlir-runner | FileCheck %s

!bytes = memref<?xi8, #gpu.address_space<workgroup>>
!tile = memref<40xf32, #gpu.address_space<workgroup>>

func.func private @printMemrefF32(memref<*xf32>)

func.func private @twice(%x: f32) -> f32 {
  %r = arith.addf %x, %x : f32
  return %r : f32
}

// A block of 40 threads, so that its second warp is partial. Thread 2 reports.
// CHECK: [780, 3, 37, 40, 4, 0, 8, 16]
func.func @main() {
  %0 = arith.constant 0 : index
  %1 = arith.constant 1 : index
  %2 = arith.constant 2 : index
  %3 = arith.constant 3 : index
  %4 = arith.constant 4 : index
  %6 = arith.constant 6 : index
  %39 = arith.constant 39 : index
  %40 = arith.constant 40 : index
  %size = arith.constant 160 : i32
  %out = gpu.alloc host_shared () : memref<8xf32>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %1, %gy = %1, %gz = %1)
             threads(%tx, %ty, %tz) in (%sx = %40, %sy = %1, %sz = %1)
             dynamic_shared_memory_size %size {
    %id = arith.index_cast %tx : index to i32
    %x = arith.sitofp %id : i32 to f32
    %sum = gpu.all_reduce add %x uniform {} : (f32) -> f32

    %bytes = gpu.dynamic_shared_memory : !bytes
    %tile = memref.view %bytes[%0][] : !bytes to !tile
    memref.store %x, %tile[%tx] : !tile
    gpu.barrier
    %other = arith.subi %39, %tx : index
    %mirrored = memref.load %tile[%other] : !tile

    %one = arith.constant 1.0 : f32
    memref.atomic_rmw addf %one, %out[%3] : (f32, memref<8xf32>) -> f32

    %width = arith.constant 32 : i32
    %is_first_warp = arith.cmpi ult, %id, %width : i32
    scf.if %is_first_warp {
      %mask = arith.constant 1 : i32
      %neighbour, %valid = gpu.shuffle xor %x, %mask, %width : f32
      %reports = arith.cmpi eq, %tx, %2 : index
      scf.if %reports {
        memref.store %sum, %out[%0] : memref<8xf32>
        memref.store %neighbour, %out[%1] : memref<8xf32>
        memref.store %mirrored, %out[%2] : memref<8xf32>
        %doubled = func.call @twice(%x) : (f32) -> f32
        memref.store %doubled, %out[%4] : memref<8xf32>
        %bases = vector.broadcast %x : f32 to vector<2xf32>
        %exponents = vector.transfer_read %tile[%3], %one : !tile, vector<2xf32>
        %powers = math.powf %bases, %exponents : vector<2xf32>
        vector.transfer_write %powers, %out[%6] : vector<2xf32>, memref<8xf32>
      }
    }
    gpu.terminator
  }
  %any = memref.cast %out : memref<8xf32> to memref<*xf32>
  call @printMemrefF32(%any) : (memref<*xf32>) -> ()
  return
}
