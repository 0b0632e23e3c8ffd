//===- Passes.td - The passes of the coral dialect ------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

include "mlir/Pass/PassBase.td"

class Coral_Pass<string flag> : Pass<flag, "::mlir::ModuleOp"> {
  let dependentDialects = ["::coral::ir::CoralDialect"];
}

// Runs on any operation, and on IR without the coral dialect too.
class Coral_ArithmeticPass<string flag> : Pass<flag> {
  let dependentDialects = ["::coral::ir::CoralDialect"];
}

def InlinePass : Coral_Pass<"coral-inline"> {
  let summary = "Give each kernel one function, without calls";
}

def ExpandCopiesPass : Coral_Pass<"coral-expand-copies"> {
  let summary = "Turn coral.copy and coral.zero into loads and stores";
}

def PromotePass : Coral_Pass<"coral-promote"> {
  let summary = "Turn the scalars of function variables into SSA values";
}

def FlattenPass : Coral_Pass<"coral-flatten"> {
  let summary = "Inline, expand copies and promote";
  let description = [{
    The other passes need this form, and start by making it if a module of the
    coral dialect lacks the attribute `coral.flat`.
  }];
}

def BoundsCheckPass : Coral_Pass<"coral-bounds-check"> {
  let summary = "Guard each access whose pointer may be out of range";
}

def FmaPass : Coral_ArithmeticPass<"coral-fma"> {
  let summary = "Contract products and sums into math.fma";
  let description = [{
    Contracts an `arith.mulf` and an `arith.addf` or `arith.subf` that both have
    `fastmath<contract>`. Under `auto`, no product is seen both rounded and
    unrounded. IR without the coral dialect is rewritten in place: scalars,
    vectors and tensors, in any function and any region.
  }];
  let options = [
    Option<"policy", "policy", "FmaPolicy", "FmaPolicy::Auto",
           "Applies where no coral.fma attribute does", [{::llvm::cl::values(
      clEnumValN(FmaPolicy::Auto, "auto", "where no rounded copy remains"),
      clEnumValN(FmaPolicy::Fused, "fused", "wherever it is permitted"),
      clEnumValN(FmaPolicy::Separate, "separate", "never"))}]>,
    Option<"assumeContract", "assume-contract", "bool", "false",
           "Without the coral dialect: products and sums need no fastmath<contract>">];
}

def LowerF32Pass : Coral_ArithmeticPass<"coral-lower-f32"> {
  let summary = "Lower f16 and f32 functions, division and square root";
  let description = [{
    In IR without the coral dialect, the functions of `math` become calls of the
    math library whatever the mode.
  }];
  let options = [
    Option<"mode", "mode", "F32Lowering", "F32Lowering::Fast",
           "How accurate the results are", [{::llvm::cl::values(
      clEnumValN(F32Lowering::Fast, "fast", "hardware approximations"),
      clEnumValN(F32Lowering::Precise, "precise", "the math library"))}]>];
}

def LowerF64Pass : Coral_ArithmeticPass<"coral-lower-f64"> {
  let summary = "Lower f64 functions, and arithmetic too if asked";
  let description = [{
    Functions are folded to the bits that the math library gives, or become
    calls of `__coral_<name>_f64`. Run it after `--coral-lower-f32`.

    IR without the coral dialect is rewritten in place: functions of scalars and
    of vectors, and arithmetic on scalars. Pairs travel through the branches of
    `cf`, so for `df64` convert `scf` first.
  }];
  let options = [
    Option<"mode", "mode", "F64Lowering", "F64Lowering::Native",
           "How arithmetic is done", [{::llvm::cl::values(
      clEnumValN(F64Lowering::Native, "native", "in f64"),
      clEnumValN(F64Lowering::DF64, "df64", "in pairs of f32"))}]>];
}

def ZeroWorkgroupPass : Coral_Pass<"coral-zero-workgroup"> {
  let summary = "Zero the workgroup variables whose first contents can be seen";
}

def LaneMasksPass : Coral_Pass<"coral-lane-masks"> {
  let summary = "Give each subgroup operation the mask of its lanes";
}

def LowerReductionsPass : Coral_Pass<"coral-lower-reductions"> {
  let summary = "Turn subgroup reductions and scans into shuffles";
}
