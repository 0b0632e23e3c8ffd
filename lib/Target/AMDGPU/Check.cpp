//===- Check.cpp - Refusing what AMD GPUs cannot run ----------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// LLVM's code generator aborts at what it cannot select.

#include "Passes.h"

#include "llvm/IR/DebugInfoMetadata.h"

using namespace llvm;

namespace coral::amdgpu {

Failure unsupported(const Instruction &instruction, const Twine &what) {
  const DILocation *at = instruction.getDebugLoc();
  std::string place =
      at ? formatv("{0}:{1}:{2}", at->getFilename(), at->getLine(),
                   at->getColumn())
               .str()
         : formatv("in '{0}'", instruction.getFunction()->getName()).str();
  return inputFailure(
      (place + ": the AMD targets do not support " + what).str());
}

/// LLVM has only estimates of these, and only up to f32.
static bool needsLibrary(const CallBase &call) {
  switch (call.getIntrinsicID()) {
  case Intrinsic::cos:
  case Intrinsic::exp:
  case Intrinsic::exp10:
  case Intrinsic::exp2:
  case Intrinsic::log:
  case Intrinsic::log10:
  case Intrinsic::log2:
  case Intrinsic::sin:
    return call.getType()->getScalarSizeInBits() > 32;
  case Intrinsic::acos:
  case Intrinsic::asin:
  case Intrinsic::atan:
  case Intrinsic::atan2:
  case Intrinsic::cosh:
  case Intrinsic::modf:
  case Intrinsic::pow:
  case Intrinsic::powi:
  case Intrinsic::sincos:
  case Intrinsic::sinh:
  case Intrinsic::tan:
  case Intrinsic::tanh:
    return true;
  default:
    return false;
  }
}

static Status checkCall(const CallBase &call) {
  if (call.isInlineAsm())
    return unsupported(call, "inline assembly");
  const Function *callee = call.getCalledFunction();
  if (!callee)
    return {};
  StringRef name = callee->getName();
  if (callee->getCallingConv() == CallingConv::PTX_Kernel)
    return unsupported(call, "a call to the kernel '" + name + "'");
  bool isForeign =
      callee->isTargetIntrinsic() && !name.starts_with("llvm.amdgcn.");
  if (callee->isDeclaration() &&
      (!callee->getIntrinsicID() || isForeign || needsLibrary(call)))
    return unsupported(call, "a call to '" + name + "'");
  return {};
}

static Status checkType(const Instruction &instruction, Type *type) {
  type = type->getScalarType();
  if (type->isFloatingPointTy() && type->getScalarSizeInBits() > 64)
    return unsupported(instruction, "floats of more than 64 bits");
  if (!type->isPointerTy())
    return {};
  unsigned space = type->getPointerAddressSpace();
  if (is_contained<unsigned>(
          {GenericSpace, GlobalSpace, SharedSpace, ConstantSpace, ScratchSpace},
          space) ||
      (space == ParamSpace &&
       instruction.getFunction()->getCallingConv() == CallingConv::PTX_Kernel))
    return {};
  return unsupported(instruction, "address space " + Twine(space));
}

Status checkOperations(Function &function) {
  for (Instruction &instruction : instructions(function)) {
    if (auto *call = dyn_cast<CallBase>(&instruction))
      CORAL_TRY(checkCall(*call));
    if (isa<InvokeInst, IndirectBrInst, CallBrInst>(instruction))
      return unsupported(instruction,
                         Twine("'") + instruction.getOpcodeName() + "'");
    CORAL_TRY(checkType(instruction, instruction.getType()));
    for (Value *operand : instruction.operand_values())
      CORAL_TRY(checkType(instruction, operand->getType()));
  }
  return {};
}

} // namespace coral::amdgpu
