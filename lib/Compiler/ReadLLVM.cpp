//===- ReadLLVM.cpp - LLVM IR from other compilers ------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Stages.h"

#include "coral/Optimizer/Rewrite.h"
#include "coral/Target/Common/Lines.h"

#include "llvm/AsmParser/AsmParserContext.h"
#include "llvm/BinaryFormat/Magic.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/IRReader/IRReader.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace coral {

static bool isContractible(const Value *value, ArrayRef<unsigned> opcodes) {
  auto *operation = dyn_cast<BinaryOperator>(value);
  return operation && is_contained(opcodes, operation->getOpcode()) &&
         operation->hasAllowContract();
}

static bool isSum(const Value *value) {
  return isContractible(value, {Instruction::FAdd, Instruction::FSub});
}

static bool isProduct(const Value *value) {
  return isContractible(value, {Instruction::FMul});
}

/// Replaces a sum by a fused operation, given the use of a product in it.
static void absorb(Use &use) {
  auto &sum = *cast<Instruction>(use.getUser());
  auto &product = *cast<Instruction>(use.get());
  Value *x = product.getOperand(0),
        *addend = sum.getOperand(1 - use.getOperandNo());
  IRBuilder<> b(&sum);
  if (sum.getOpcode() == Instruction::FSub) {
    Value *&negated = use.getOperandNo() == 0 ? addend : x;
    negated = b.CreateFNeg(negated);
  }
  sum.replaceAllUsesWith(b.CreateFMA(x, product.getOperand(1), addend));
  sum.eraseFromParent();
}

/// Whether `value` is `product`, or comes from it through a few sums.
static bool comesFrom(Value *value, Value *product, unsigned steps) {
  return value == product ||
         (steps && (isSum(value) || isa<UnaryOperator>(value)) &&
          any_of(cast<User>(value)->operand_values(), [&](Value *operand) {
            return comesFrom(operand, product, steps - 1);
          }));
}

/// The second rule of `auto` in docs/fma.md.
static bool isAbsorbedByAll(Instruction &product) {
  constexpr unsigned mostUses = 8, reach = 5;
  return !product.hasNUsesOrMore(mostUses + 1) &&
         all_of(product.uses(), [&](Use &use) {
           return isSum(use.getUser()) &&
                  !comesFrom(use.getUser()->getOperand(1 - use.getOperandNo()),
                             &product, reach);
         });
}

static void contract(Function &function, FmaMode mode) {
  auto absorbWhere = [&](function_ref<bool(Value *)> isWanted) {
    for (Instruction &sum : make_early_inc_range(instructions(function))) {
      auto *use = isSum(&sum) ? find_if(sum.operands(),
                                        [&](Value *operand) {
                                          return isProduct(operand) &&
                                                 isWanted(operand);
                                        })
                              : sum.op_end();
      if (use != sum.op_end())
        absorb(*use);
    }
  };
  absorbWhere([](Value *product) { return product->hasOneUse(); });
  for (Instruction &product : instructions(function))
    if (isProduct(&product) && isAbsorbedByAll(product))
      while (!product.use_empty())
        absorb(*product.use_begin());
  if (mode == FmaMode::Fused)
    absorbWhere([](Value *) { return true; });
}

static void settleContractions(Function &function, FmaMode mode) {
  rewriteInstructions(
      function, [&](IRBuilderBase &b, Instruction &inst) -> Value * {
        Value *x, *y, *z;
        if (!match(&inst, m_Intrinsic<Intrinsic::fmuladd>(
                              m_Value(x), m_Value(y), m_Value(z))))
          return nullptr;
        return mode == FmaMode::Separate ? b.CreateFAdd(b.CreateFMul(x, y), z)
                                         : b.CreateFMA(x, y, z);
      });
  if (mode != FmaMode::Separate)
    contract(function, mode);
  for (Instruction &instruction : instructions(function))
    if (isa<FPMathOperator>(instruction))
      instruction.copyFastMathFlags(FastMathFlags());
}

void settleContractions(Module &module, FmaMode mode) {
  for (Function &function : module)
    settleContractions(function, mode);
}

Result<std::unique_ptr<Module>> readLLVM(Job &job, LLVMContext &context) {
  if (isOpenCLModule(job.sources.getMemoryBuffer(1)->getBuffer()))
    return readOpenCL(job, context);
  SMDiagnostic error;
  const MemoryBuffer &source = *job.sources.getMemoryBuffer(1);
  AsmParserContext places;
  std::unique_ptr<Module> module =
      parseIR(source, error, context, {}, job.inspector ? &places : nullptr);
  if (module && job.inspector && module->debug_compile_units().empty())
    setLines(*module, [&](Instruction &inst) -> SourcePosition {
      if (auto range = places.getInstructionLocation(&inst))
        return {source.getBufferIdentifier(), range->Start.Line + 1};
      return {};
    });
  if (module)
    return module;
  // The reader of bitcode speaks only of its own state.
  std::string message = error.getMessage().str();
  if (identify_magic(source.getBuffer()) == file_magic::bitcode)
    message = "the bitcode is damaged, cut short or too new: " + message;
  job.log.add("error", message, {}, std::max(error.getLineNo(), 0),
              error.getColumnNo() + 1);
  return job.log.fail();
}

} // namespace coral
