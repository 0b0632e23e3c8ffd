// RUN: coral-opt %s --coral-zero-workgroup | FileCheck %s --implicit-check-not=zeroed

coral.global @tile workgroup size 256 align 4 zeroed
coral.global @large workgroup size 16388 align 4 zeroed
coral.kernel "filled" = @filled workgroup_size [64, 1, 1]
coral.kernel "half_filled" = @filled workgroup_size [32, 1, 1]
coral.kernel "either_way" = @either_way workgroup_size [64, 1, 1]
coral.kernel "sometimes" = @sometimes workgroup_size [64, 1, 1]
coral.kernel "no_barrier" = @no_barrier workgroup_size [64, 1, 1]
coral.kernel "never_read" = @never_read workgroup_size [1, 1, 1]
coral.kernel "many_rounds" = @many_rounds workgroup_size [64, 1, 1]

func.func @write_own() {
  %tile = coral.address_of @tile : <workgroup>
  %i = coral.builtin local_index
  %n = arith.constant 64 : i32
  %p = coral.index %tile[%i of %n] stride 4 : <workgroup>, i32
  coral.store %i, %p : <workgroup>, i32
  return
}
func.func @read() {
  %tile = coral.address_of @tile : <workgroup>
  %x = coral.atomic_load %tile : <workgroup>, i32
  return
}
func.func @is_first() -> i1 {
  %i = coral.builtin local_index
  %zero = arith.constant 0 : i32
  %first = arith.cmpi eq, %i, %zero : i32
  return %first : i1
}

// CHECK-LABEL: func.func @filled()
// CHECK-NOT: coral.barrier
// CHECK: stride 4
// CHECK-LABEL: func.func @filled_0()
// CHECK: %[[HAS_PIECE:.*]] = arith.cmpi ult, %{{.*}}, %c16_i32
// CHECK: %[[PIECE:.*]] = coral.index %{{.*}} stride 16
// CHECK-COUNT-4: coral.store %c0_i32, %[[PIECE]] {{.*}}if %[[HAS_PIECE]]
// CHECK-NEXT: coral.barrier
func.func @filled() {
  call @write_own() : () -> ()
  coral.barrier
  call @read() : () -> ()
  return
}

// CHECK-LABEL: func.func @either_way()
// CHECK-NOT: stride 16
func.func @either_way() {
  %first = call @is_first() : () -> i1
  cf.cond_br %first, ^a, ^b
^a:
  call @write_own() : () -> ()
  cf.br ^done
^b:
  call @write_own() : () -> ()
  cf.br ^done
^done:
  coral.barrier
  call @read() : () -> ()
  return
}

// CHECK-LABEL: func.func @sometimes()
// CHECK: stride 16
func.func @sometimes() {
  %first = call @is_first() : () -> i1
  cf.cond_br %first, ^a, ^done
^a:
  call @write_own() : () -> ()
  cf.br ^done
^done:
  coral.barrier
  call @read() : () -> ()
  return
}

// CHECK-LABEL: func.func @no_barrier()
// CHECK: stride 16
func.func @no_barrier() {
  call @write_own() : () -> ()
  call @read() : () -> ()
  coral.barrier
  return
}

// CHECK-LABEL: func.func @never_read()
// CHECK-NOT: coral.barrier
func.func @never_read() {
  call @write_own() : () -> ()
  return
}

// CHECK-LABEL: func.func @many_rounds()
// CHECK: ^bb1(%[[I:.*]]: i32):
// CHECK-NEXT: coral.index %{{.*}}[%[[I]]] stride 16
// CHECK: arith.constant 1024 : i32
// CHECK: coral.offset %{{.*}} + 16384
// CHECK: coral.store %{{.*}} if
// CHECK-NEXT: coral.barrier
func.func @many_rounds() {
  %large = coral.address_of @large : <workgroup>
  %x = coral.atomic_load %large : <workgroup>, i32
  return
}
