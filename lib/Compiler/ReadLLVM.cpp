//===- ReadLLVM.cpp - LLVM IR from other compilers ------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Stages.h"

#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/IRReader/IRReader.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace coral {

/// The replacement of a sum that absorbs a product, or null.
static Value *contract(BinaryOperator &sum, FmaMode mode) {
  bool subtracts = sum.getOpcode() == Instruction::FSub;
  if ((!subtracts && sum.getOpcode() != Instruction::FAdd) ||
      !sum.hasAllowContract())
    return nullptr;
  for (unsigned side : {0, 1}) {
    Value *product = sum.getOperand(side), *addend = sum.getOperand(1 - side);
    Value *x, *y;
    if (!match(product, m_FMul(m_Value(x), m_Value(y))) ||
        !cast<Instruction>(product)->hasAllowContract() ||
        (mode == FmaMode::Auto && !product->hasOneUse()))
      continue;
    IRBuilder<> b(&sum);
    if (subtracts && side == 0)
      addend = b.CreateFNeg(addend);
    else if (subtracts)
      x = b.CreateFNeg(x);
    return b.CreateFMA(x, y, addend);
  }
  return nullptr;
}

/// What `instruction` becomes once its rounding is decided, or null.
static Value *settle(Instruction &instruction, FmaMode mode) {
  Value *x, *y, *z;
  if (match(&instruction, m_Intrinsic<Intrinsic::fmuladd>(
                              m_Value(x), m_Value(y), m_Value(z)))) {
    IRBuilder<> b(&instruction);
    return mode == FmaMode::Separate ? b.CreateFAdd(b.CreateFMul(x, y), z)
                                     : b.CreateFMA(x, y, z);
  }
  auto *sum = dyn_cast<BinaryOperator>(&instruction);
  return sum && mode != FmaMode::Separate ? contract(*sum, mode) : nullptr;
}

static void settleContractions(Function &function, FmaMode mode) {
  for (Instruction &instruction :
       make_early_inc_range(instructions(function))) {
    if (Value *replacement = settle(instruction, mode)) {
      instruction.replaceAllUsesWith(replacement);
      instruction.eraseFromParent();
    }
  }
  for (Instruction &instruction : instructions(function))
    if (isa<FPMathOperator>(instruction))
      instruction.copyFastMathFlags(FastMathFlags());
}

void settleContractions(Module &module, FmaMode mode) {
  for (Function &function : module)
    settleContractions(function, mode);
}

Result<std::unique_ptr<Module>> readLLVM(Job &job, LLVMContext &context) {
  SMDiagnostic error;
  std::unique_ptr<Module> module =
      parseIR(*job.sources.getMemoryBuffer(1), error, context);
  if (module)
    return module;
  job.log.add("error", error.getMessage(), {}, std::max(error.getLineNo(), 0),
              error.getColumnNo() + 1);
  return job.log.fail();
}

} // namespace coral
