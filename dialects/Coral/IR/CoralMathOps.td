//===- CoralMathOps.td - Arithmetic that upstream lacks -------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

include "CoralDialect.td"
include "mlir/Interfaces/InferTypeOpInterface.td"
include "mlir/Interfaces/SideEffectInterfaces.td"

def Coral_MathOp : Coral_Op<"math", [Pure]> {
  let summary = "function of the math library";
  let description = [{
    Special cases are as in C. `pow`, `atan2`, `hypot` and `fmod` take two
    floats, `ldexp` a float and an i32, the rest one float. `frexp_exp`
    gives an i32. Upstream's ops would be folded with the host's libm; this one
    folds to the bits that the library gives at run time.
  }];
  let arguments = (ins Coral_MathKind:$function,
                       Variadic<AnyTypeOf<[Coral_Float, I32]>>:$arguments);
  let results = (outs AnyTypeOf<[Coral_Float, I32]>:$result);
  let builders = [OpBuilder<(ins "MathKind":$function,
                                 "::mlir::ValueRange":$arguments)>];
  let assemblyFormat = [{
    $function `(` $arguments `)` attr-dict `:`
    functional-type($arguments, $result)
  }];
  let hasVerifier = 1;
  let hasFolder = 1;
}

def Coral_EstimateOp : Coral_Op<"estimate", [Pure]> {
  let summary = "the device's own approximation of a function";
  let description = [{
    Subnormal operands and results count as zero. Only `--coral-lower-f32`
    creates it.
  }];
  let arguments = (ins Coral_Estimate:$function, F32:$value);
  let results = (outs F32:$result);
  let assemblyFormat = "$function $value attr-dict";
}

def Coral_FloatToIntOp : Coral_Op<"float_to_int", [Pure]> {
  let summary = "truncating conversion that saturates, and takes NaN to zero";
  let arguments = (ins Coral_Float:$value, UnitAttr:$is_signed);
  let results = (outs Coral_Int:$result);
  let assemblyFormat = [{
    (`signed` $is_signed^)? $value attr-dict `:` type($value) `to` type($result)
  }];
}

def Coral_BitReverseOp : Coral_Op<"bit_reverse",
    [Pure, SameOperandsAndResultType]> {
  let summary = "reverses the order of an integer's bits";
  let arguments = (ins Coral_Int:$value);
  let results = (outs Coral_Int:$result);
  let assemblyFormat = "$value attr-dict `:` type($value)";
}
