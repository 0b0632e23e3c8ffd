//===- CoralDialect.td - The dialect, its type and its enums --------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef CORAL_DIALECT_TD
#define CORAL_DIALECT_TD

include "mlir/IR/AttrTypeBase.td"
include "mlir/IR/EnumAttr.td"
include "mlir/IR/OpBase.td"

def Coral_Dialect : Dialect {
  let name = "coral";
  let cppNamespace = "::coral::ir";
  let summary = "What compute shaders need beyond arith, math, cf and func";
  let dependentDialects = ["::mlir::arith::ArithDialect",
                           "::mlir::cf::ControlFlowDialect",
                           "::mlir::func::FuncDialect",
                           "::mlir::math::MathDialect"];
  let extraClassDeclaration = "void registerAttributes();";
  let useDefaultAttributePrinterParser = 1;
  let useDefaultTypePrinterParser = 1;
  let hasConstantMaterializer = 1;
  let hasOperationAttrVerify = 1;
}

class Coral_Op<string mnemonic, list<Trait> traits = []>
    : Op<Coral_Dialect, mnemonic, traits>;

//===----------------------------------------------------------------------===//
// Enums
//===----------------------------------------------------------------------===//

// Each case is a pair of its C++ name and its keyword.
class Coral_Enum<string name, string summary, list<list<string>> cases>
    : I32EnumAttr<name, summary,
                  !foreach(i, !range(cases),
                           I32EnumAttrCase<cases[i][0], i, cases[i][1]>)> {
  let cppNamespace = "::coral::ir";
}

def Coral_Space : Coral_Enum<"Space", "address space", [
  ["Function", "function"], ["Private", "private"], ["Workgroup", "workgroup"],
  ["Storage", "storage"], ["Uniform", "uniform"],
  ["PushConstant", "push_constant"], ["Constant", "constant"],
  ["Physical", "physical"]]>;

def Coral_Builtin : Coral_Enum<"Builtin", "built-in value", [
  ["LocalId", "local_id"], ["GlobalId", "global_id"],
  ["WorkgroupId", "workgroup_id"], ["NumWorkgroups", "num_workgroups"],
  ["WorkgroupSize", "workgroup_size"], ["LocalIndex", "local_index"],
  ["SubgroupSize", "subgroup_size"], ["LaneId", "lane_id"],
  ["SubgroupId", "subgroup_id"], ["NumSubgroups", "num_subgroups"]]>;

def Coral_Scope : Coral_Enum<"Scope", "set of invocations", [
  ["Subgroup", "subgroup"], ["Workgroup", "workgroup"], ["Device", "device"]]>;

def Coral_Combiner : Coral_Enum<"Combiner", "way to combine two values", [
  ["Add", "add"], ["Sub", "sub"], ["Mul", "mul"], ["And", "and"], ["Or", "or"],
  ["Xor", "xor"], ["SMin", "smin"], ["SMax", "smax"], ["UMin", "umin"],
  ["UMax", "umax"], ["FMin", "fmin"], ["FMax", "fmax"],
  ["Exchange", "exchange"]]>;

def Coral_Scan : Coral_Enum<"Scan", "lanes that a result combines", [
  ["Reduce", "reduce"], ["Inclusive", "inclusive"],
  ["Exclusive", "exclusive"]]>;

def Coral_Shuffle : Coral_Enum<"Shuffle", "way to name the source lane", [
  ["Index", "index"], ["Xor", "xor"], ["Up", "up"], ["Down", "down"]]>;

def Coral_Vote : Coral_Enum<"Vote", "vote", [["All", "all"], ["Any", "any"]]>;

def Coral_FmaPolicy : Coral_Enum<"FmaPolicy", "contraction policy", [
  ["Auto", "auto"], ["Fused", "fused"], ["Separate", "separate"]]>;

def Coral_Estimate : Coral_Enum<"Estimate", "function that GPUs estimate", [
  ["Exp2", "exp2"], ["Log2", "log2"], ["Sin", "sin"], ["Cos", "cos"],
  ["Rcp", "rcp"], ["Sqrt", "sqrt"], ["Rsqrt", "rsqrt"]]>;

def Coral_MathKind : Coral_Enum<"MathKind", "mathematical function", [
  ["Exp", "exp"], ["Exp2", "exp2"], ["Expm1", "expm1"], ["Log", "log"],
  ["Log2", "log2"], ["Log10", "log10"], ["Log1p", "log1p"], ["Sin", "sin"],
  ["Cos", "cos"], ["Tan", "tan"], ["Asin", "asin"], ["Acos", "acos"],
  ["Atan", "atan"], ["Sinh", "sinh"], ["Cosh", "cosh"], ["Tanh", "tanh"],
  ["Asinh", "asinh"], ["Acosh", "acosh"], ["Atanh", "atanh"],
  ["Rsqrt", "rsqrt"], ["Cbrt", "cbrt"], ["Erf", "erf"], ["Erfc", "erfc"],
  ["Lgamma", "lgamma"], ["Pow", "pow"], ["Atan2", "atan2"], ["Hypot", "hypot"],
  ["Fmod", "fmod"], ["Ldexp", "ldexp"], ["FrexpFract", "frexp_fract"],
  ["FrexpExp", "frexp_exp"], ["ModfFract", "modf_fract"]]>;

//===----------------------------------------------------------------------===//
// Types
//===----------------------------------------------------------------------===//

def Coral_Pointer : TypeDef<Coral_Dialect, "Pointer"> {
  let mnemonic = "ptr";
  let summary = "pointer";
  let description = [{
    A byte address in one space, which also remembers whether every index on
    the way to it was in range.
  }];
  let parameters = (ins EnumParameter<Coral_Space>:$space);
  let assemblyFormat = "`<` $space `>`";
}

def Coral_Token : TypeDef<Coral_Dialect, "Token"> {
  let mnemonic = "token";
  let summary = "token of a coral.diverge";
}

def Coral_Float : AnyTypeOf<[F16, F32, F64], "f16, f32 or f64">;
def Coral_Int : AnyTypeOf<[I8, I16, I32, I64], "i8, i16, i32 or i64">;
def Coral_Scalar : AnyTypeOf<[I1, Coral_Int, Coral_Float], "scalar">;
def Coral_Storable : AnyTypeOf<[Coral_Scalar, Coral_Pointer],
                               "scalar or pointer">;

#endif // CORAL_DIALECT_TD
