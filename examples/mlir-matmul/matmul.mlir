// c += a b, for matrices of any size in the host's memory.

!matrix = memref<?x?xf64>

func.func @product(%a: !matrix, %b: !matrix, %c: !matrix) attributes {llvm.emit_c_interface} {
  %0 = arith.constant 0 : index
  %1 = arith.constant 1 : index
  %m = memref.dim %a, %0 : !matrix
  %k = memref.dim %a, %1 : !matrix
  %n = memref.dim %b, %1 : !matrix
  %device_a = gpu.alloc(%m, %k) : !matrix
  %device_b = gpu.alloc(%k, %n) : !matrix
  %device_c = gpu.alloc(%m, %n) : !matrix
  gpu.memcpy %device_a, %a : !matrix, !matrix
  gpu.memcpy %device_b, %b : !matrix, !matrix
  gpu.memcpy %device_c, %c : !matrix, !matrix

  linalg.matmul ins(%device_a, %device_b : !matrix, !matrix) outs(%device_c : !matrix)

  gpu.memcpy %c, %device_c : !matrix, !matrix
  gpu.dealloc %device_a : !matrix
  gpu.dealloc %device_b : !matrix
  gpu.dealloc %device_c : !matrix
  return
}
