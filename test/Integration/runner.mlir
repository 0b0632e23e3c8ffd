// RUN: %mlir-opt %s --pass-pipeline='builtin.module(gpu-lower-to-coral)' -o %t.mlir
// RUN: env CORAL_DEVICE=emu %mlir-runner %t.mlir | FileCheck %s
// RUN: %exits 1 env CORAL_DEVICE=cpu %mlir-runner %t.mlir | FileCheck %s --check-prefix=MISMATCH
// MISMATCH: coral: error: mgpuModuleLoad: {{.*}}sm_90

// RUN: %mlir-opt %s --pass-pipeline='builtin.module(gpu-lower-to-coral{chip=cpu bare-pointers})' \
// RUN:   | %mlir-runner | FileCheck %s
// RUN: %mlir-opt %s --pass-pipeline='builtin.module(gpu-lower-to-coral{format=isa df64})' \
// RUN:   | env CORAL_DEVICE=emu %mlir-runner | FileCheck %s

// Bitcode is compiled when it is loaded, for whichever device there is.
// RUN: %mlir-opt %s --pass-pipeline='builtin.module(gpu-lower-to-coral{format=llvm})' \
// RUN:   | env CORAL_DEVICE=cpu %mlir-runner | FileCheck %s

func.func private @printMemrefF64(memref<*xf64>)
func.func private @printMemrefI32(memref<*xi32>)

memref.global "private" constant @inputs : memref<4xf64> = dense<[0.0, 1.0, 2.0, 3.0]>

// Registered and shared host memory, workgroup memory and the math library.
// CHECK: [21.0855, 8.38906, 3.71828, 2]
func.func @reverse() {
  %1 = arith.constant 1 : index
  %3 = arith.constant 3 : index
  %4 = arith.constant 4 : index
  %in = memref.get_global @inputs : memref<4xf64>
  %any_in = memref.cast %in : memref<4xf64> to memref<*xf64>
  gpu.host_register %any_in : memref<*xf64>
  %out = gpu.alloc host_shared () : memref<4xf64>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %1, %gy = %1, %gz = %1)
             threads(%tx, %ty, %tz) in (%sx = %4, %sy = %1, %sz = %1)
             workgroup(%tile : memref<4xf64, #gpu.address_space<workgroup>>) {
    %x = memref.load %in[%tx] : memref<4xf64>
    %e = math.exp %x : f64
    memref.store %e, %tile[%tx] : memref<4xf64, #gpu.address_space<workgroup>>
    gpu.barrier
    %other = arith.subi %3, %tx : index
    %y = memref.load %tile[%other] : memref<4xf64, #gpu.address_space<workgroup>>
    %one = arith.constant 1.0 : f64
    %sum = arith.addf %y, %one : f64
    memref.store %sum, %out[%tx] : memref<4xf64>
    gpu.terminator
  }
  gpu.host_unregister %any_in : memref<*xf64>
  %any_out = memref.cast %out : memref<4xf64> to memref<*xf64>
  call @printMemrefF64(%any_out) : (memref<*xf64>) -> ()
  return
}

// Device memory: fills, and copies in each direction.
// CHECK: [7, 8, 9, 7, 7]
func.func @count() {
  %1 = arith.constant 1 : index
  %3 = arith.constant 3 : index
  %seven = arith.constant 7 : i32
  %host = memref.alloc() : memref<5xi32>
  %t0 = gpu.wait async
  %a, %t1 = gpu.alloc async [%t0] () : memref<5xi32>
  %b, %t2 = gpu.alloc async [%t1] () : memref<5xi32>
  %t3 = gpu.memset async [%t2] %a, %seven : memref<5xi32>, i32
  %t4 = gpu.launch async [%t3] blocks(%bx, %by, %bz) in (%gx = %3, %gy = %1, %gz = %1)
                               threads(%tx, %ty, %tz) in (%sx = %1, %sy = %1, %sz = %1) {
    %old = memref.load %a[%bx] : memref<5xi32>
    %i = arith.index_cast %bx : index to i32
    %new = arith.addi %old, %i : i32
    memref.store %new, %a[%bx] : memref<5xi32>
    gpu.terminator
  }
  %t5 = gpu.memcpy async [%t4] %b, %a : memref<5xi32>, memref<5xi32>
  %t6 = gpu.memcpy async [%t5] %host, %b : memref<5xi32>, memref<5xi32>
  %t7 = gpu.dealloc async [%t6] %a : memref<5xi32>
  gpu.wait [%t7]
  %any = memref.cast %host : memref<5xi32> to memref<*xi32>
  call @printMemrefI32(%any) : (memref<*xi32>) -> ()
  return
}

func.func @main() {
  call @reverse() : () -> ()
  call @count() : () -> ()
  return
}
