//===- CoralMemoryOps.td - Pointers, accesses and atomics -----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

include "CoralDialect.td"
include "CoralInterfaces.td"
include "mlir/IR/SymbolInterfaces.td"
include "mlir/Interfaces/InferTypeOpInterface.td"
include "mlir/Interfaces/SideEffectInterfaces.td"

//===----------------------------------------------------------------------===//
// Pointers
//===----------------------------------------------------------------------===//

def Coral_AddressOfOp : Coral_Op<"address_of",
    [Pure, DeclareOpInterfaceMethods<SymbolUserOpInterface>]> {
  let summary = "pointer to a binding, a global or a table";
  let arguments = (ins FlatSymbolRefAttr:$variable);
  let results = (outs Coral_Pointer:$result);
  let assemblyFormat = "$variable attr-dict `:` type($result)";
}

def Coral_VariableOp : Coral_Op<"variable"> {
  let summary = "function variable";
  let description = [{
    Its contents are undefined each time that the op runs. It may stand in any
    block.
  }];
  let arguments = (ins I64Attr:$size, I32Attr:$alignment);
  let results = (outs Res<Coral_Pointer, "", [MemAlloc]>:$result);
  let builders = [OpBuilder<(ins "uint64_t":$size, "uint32_t":$alignment), [{
    build($_builder, $_state,
          PointerType::get($_builder.getContext(), Space::Function), size,
          alignment);
  }]>];
  let assemblyFormat = [{
    `size` $size `align` $alignment attr-dict `:` type($result)
  }];
  let hasVerifier = 1;
}

def Coral_OffsetOp : Coral_Op<"offset",
    [Pure, AllTypesMatch<["base", "result"]>]> {
  let summary = "pointer to a member, which is always in range";
  let arguments = (ins Coral_Pointer:$base, I64Attr:$bytes);
  let results = (outs Coral_Pointer:$result);
  let assemblyFormat = "$base `+` $bytes attr-dict `:` type($base)";
  let hasFolder = 1;
}

def Coral_IndexOp : Coral_Op<"index",
    [Pure, AllTypesMatch<["base", "result"]>]> {
  let summary = "pointer to an element";
  let description = [{
    `base + index * stride`. With a `count`, the index is unsigned and the
    pointer is in range if `base` is and `index < count`. Without one nothing
    is checked, and an i64 index may be negative.
  }];
  let arguments = (ins Coral_Pointer:$base, AnyTypeOf<[I32, I64]>:$index,
                       I64Attr:$stride, Optional<I32>:$count);
  let results = (outs Coral_Pointer:$result);
  let assemblyFormat = [{
    $base `[` $index (`of` $count^)? `]` `stride` $stride attr-dict `:`
    type($base) `,` type($index)
  }];
}

def Coral_ArrayLengthOp : Coral_Op<"array_length", [Pure]> {
  let summary = "length of the runtime-sized array that starts at a pointer";
  let description = [{
    The whole strides from `array` to the end of its binding, at most 2^32 - 1.
  }];
  let arguments = (ins Coral_Pointer:$array, I64Attr:$stride);
  let results = (outs I32:$result);
  let assemblyFormat = "$array `stride` $stride attr-dict `:` type($array)";
  let hasVerifier = 1;
}

def Coral_IntToPtrOp : Coral_Op<"int_to_ptr", [Pure]> {
  let summary = "unchecked pointer from a buffer address, or a null pointer";
  let arguments = (ins I64:$address);
  let results = (outs Coral_Pointer:$result);
  let assemblyFormat = "$address attr-dict `:` type($result)";
}

def Coral_PtrToIntOp : Coral_Op<"ptr_to_int", [Pure]> {
  let summary = "address of a pointer, for comparisons and differences";
  let arguments = (ins Coral_Pointer:$pointer);
  let results = (outs I64:$result);
  let assemblyFormat = "$pointer attr-dict `:` type($pointer)";
}

//===----------------------------------------------------------------------===//
// Accesses
//===----------------------------------------------------------------------===//

class Coral_AccessOp<string mnemonic, list<Trait> traits = []>
    : Coral_Op<mnemonic, traits # [Coral_AccessOpInterface]> {
  let hasVerifier = 1;
}

def Coral_LoadOp : Coral_AccessOp<"load"> {
  let summary = "reads the scalar at pointer + offset";
  let description = [{
    An i1 takes one byte. `alignment` promises more than the natural alignment,
    which only helps with physical pointers. Only a function variable can hold
    a pointer.
  }];
  let arguments = (ins Arg<Coral_Pointer, "", [MemRead]>:$pointer,
                       Optional<I1>:$guard,
                       DefaultValuedAttr<I64Attr, "0">:$offset,
                       OptionalAttr<I32Attr>:$alignment);
  let results = (outs Coral_Storable:$result);
  let builders = [OpBuilder<(ins "::mlir::Type":$type, "::mlir::Value":$pointer,
                                 CArg<"uint64_t", "0">:$offset), [{
    build($_builder, $_state, type, pointer, ::mlir::Value(), offset,
          ::mlir::IntegerAttr());
  }]>];
  let assemblyFormat = [{
    $pointer (`+` $offset^)? (`if` $guard^)? (`align` $alignment^)? attr-dict
    `:` type($pointer) `,` type($result)
  }];
}

def Coral_StoreOp : Coral_AccessOp<"store"> {
  let summary = "writes the scalar at pointer + offset";
  let arguments = (ins Coral_Storable:$value,
                       Arg<Coral_Pointer, "", [MemWrite]>:$pointer,
                       Optional<I1>:$guard,
                       DefaultValuedAttr<I64Attr, "0">:$offset,
                       OptionalAttr<I32Attr>:$alignment);
  let builders = [OpBuilder<(ins "::mlir::Value":$value,
                                 "::mlir::Value":$pointer,
                                 CArg<"uint64_t", "0">:$offset), [{
    build($_builder, $_state, value, pointer, ::mlir::Value(), offset,
          ::mlir::IntegerAttr());
  }]>];
  let assemblyFormat = [{
    $value `,` $pointer (`+` $offset^)? (`if` $guard^)? (`align` $alignment^)?
    attr-dict `:` type($pointer) `,` type($value)
  }];
}

def Coral_CopyOp : Coral_Op<"copy"> {
  let summary = "copies a run of adjacent scalars";
  let description = [{
    The two runs are the same or do not overlap. Name the type that the data is
    used as, where there is one: that lets it stay in registers.
  }];
  let arguments = (ins Arg<Coral_Pointer, "", [MemRead]>:$source,
                       Arg<Coral_Pointer, "", [MemWrite]>:$target,
                       I32Attr:$count, TypeAttrOf<Coral_Scalar>:$element);
  let assemblyFormat = [{
    $source `to` $target `,` $count `of` $element attr-dict `:` type($source)
    `,` type($target)
  }];
  let hasVerifier = 1;
}

def Coral_ZeroOp : Coral_Op<"zero"> {
  let summary = "zeroes a run of adjacent scalars";
  let arguments = (ins Arg<Coral_Pointer, "", [MemWrite]>:$target,
                       I32Attr:$count, TypeAttrOf<Coral_Scalar>:$element);
  let assemblyFormat = [{
    $target `,` $count `of` $element attr-dict `:` type($target)
  }];
  let hasVerifier = 1;
}

//===----------------------------------------------------------------------===//
// Atomics
//===----------------------------------------------------------------------===//

// All are relaxed, among all the invocations that can see the memory.

def Coral_AtomicLoadOp : Coral_AccessOp<"atomic_load"> {
  let summary = "relaxed atomic read; also a volatile or coherent one";
  let arguments = (ins Coral_Pointer:$pointer, Optional<I1>:$guard);
  let results = (outs AnyTypeOf<[Coral_Int, Coral_Float]>:$result);
  let builders = [
    OpBuilder<(ins "::mlir::Type":$type, "::mlir::Value":$pointer), [{
      build($_builder, $_state, type, pointer, ::mlir::Value());
    }]>];
  let assemblyFormat = [{
    $pointer (`if` $guard^)? attr-dict `:` type($pointer) `,` type($result)
  }];
}

def Coral_AtomicStoreOp : Coral_AccessOp<"atomic_store"> {
  let summary = "relaxed atomic write; also a volatile or coherent one";
  let arguments = (ins AnyTypeOf<[Coral_Int, Coral_Float]>:$value,
                       Coral_Pointer:$pointer, Optional<I1>:$guard);
  let builders = [
    OpBuilder<(ins "::mlir::Value":$value, "::mlir::Value":$pointer), [{
      build($_builder, $_state, value, pointer, ::mlir::Value());
    }]>];
  let assemblyFormat = [{
    $value `,` $pointer (`if` $guard^)? attr-dict `:` type($pointer) `,`
    type($value)
  }];
}

def Coral_AtomicRmwOp : Coral_AccessOp<"atomic_rmw",
    [AllTypesMatch<["value", "result"]>]> {
  let summary = "combines a value into memory and gives the old contents";
  let description = [{ `add`, `sub` and `exchange` also take floats. }];
  let arguments = (ins Coral_Combiner:$combiner, Coral_Pointer:$pointer,
                       AnyTypeOf<[I32, I64, F32, F64]>:$value,
                       Optional<I1>:$guard);
  let results = (outs AnyTypeOf<[I32, I64, F32, F64]>:$result);
  let builders = [OpBuilder<(ins "Combiner":$combiner, "::mlir::Value":$pointer,
                                 "::mlir::Value":$value), [{
    build($_builder, $_state, value.getType(), combiner, pointer, value,
          ::mlir::Value());
  }]>];
  let assemblyFormat = [{
    $combiner $pointer `,` $value (`if` $guard^)? attr-dict `:` type($pointer)
    `,` type($value)
  }];
}

def Coral_AtomicCasOp : Coral_AccessOp<"atomic_cas",
    [AllTypesMatch<["expected", "value", "result"]>]> {
  let summary = "compare and swap";
  let description = [{
    Gives the old contents. It never fails spuriously, so it exchanged exactly
    if they equal `expected`.
  }];
  let arguments = (ins Coral_Pointer:$pointer, AnyTypeOf<[I32, I64]>:$expected,
                       AnyTypeOf<[I32, I64]>:$value, Optional<I1>:$guard);
  let results = (outs AnyTypeOf<[I32, I64]>:$result);
  let builders = [OpBuilder<(ins "::mlir::Value":$pointer,
                                 "::mlir::Value":$expected,
                                 "::mlir::Value":$value), [{
    build($_builder, $_state, value.getType(), pointer, expected, value,
          ::mlir::Value());
  }]>];
  let assemblyFormat = [{
    $pointer `,` $expected `,` $value (`if` $guard^)? attr-dict `:`
    type($pointer) `,` type($value)
  }];
}
