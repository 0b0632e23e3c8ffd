//===- HoistCheckedLoads.cpp - Read once what a loop only may read --------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// LLVM leaves a load under a condition in its loop, because it might fault, as
// `position[i]` after `if j == i { continue; }`. One with a bounds check
// cannot.

#include "Passes.h"
#include "coral/Optimizer/MemoryAccess.h"

#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;
using namespace llvm::PatternMatch;
using namespace coral;

/// The registers that a loop gives to such loads.
constexpr unsigned mostHoistedBytes = 48;

/// Whether `count` is the length of a binding's runtime-sized array, which
/// comes from the size that follows the binding's address.
static bool isLengthOf(Value *count, const Argument &binding) {
  Value *size;
  if (!match(count, m_Trunc(m_UMin(m_Value(size), m_SpecificInt(UINT32_MAX)))))
    return false;
  while (isa<BinaryOperator>(size) &&
         isa<Constant>(cast<User>(size)->getOperand(1)))
    size = cast<User>(size)->getOperand(0);
  auto *argument = dyn_cast<Argument>(size);
  return argument && argument->getArgNo() == binding.getArgNo() + 1;
}

/// Whether a load from a read-only binding is safe anywhere. A condition around
/// it may have absorbed part of a check, so the guard must visibly cover the
/// address's only index.
static bool isSelfContained(const coral::MemoryAccess &load) {
  SmallMapVector<Value *, APInt, 4> indices;
  APInt offset(64, 0);
  Value *base = *load.pointer;
  for (; auto *step = dyn_cast<GEPOperator>(base);
       base = step->getPointerOperand())
    if (!step->collectOffset(load.inst->getDataLayout(), 64, indices, offset))
      return false;
  auto *binding = dyn_cast<Argument>(base);
  Value *index, *count;
  return binding && binding->onlyReadsMemory() && binding->hasNoAliasAttr() &&
         indices.size() == 1 &&
         match(indices.front().first, m_ZExt(m_Value(index))) &&
         match(load.guard,
               m_c_SpecificICmp(CmpInst::ICMP_ULT, m_Specific(index),
                                m_Value(count))) &&
         isLengthOf(count, *binding);
}

PreservedAnalyses coral::hoistCheckedLoads(Function &function,
                                           FunctionAnalysisManager &analyses) {
  bool changed = false;
  for (Loop *loop :
       analyses.getResult<LoopAnalysis>(function).getLoopsInPreorder()) {
    BasicBlock *preheader = loop->getLoopPreheader();
    if (!preheader || !loop->isInnermost())
      continue;
    unsigned bytes = 0;
    for (BasicBlock *block : loop->blocks())
      for (Instruction &inst : make_early_inc_range(*block)) {
        std::optional<coral::MemoryAccess> load =
            coral::MemoryAccess::match(inst);
        if (!load || load->stored || !load->guard ||
            load->getSpace() != GlobalSpace ||
            !loop->hasLoopInvariantOperands(&inst) || !isSelfContained(*load) ||
            bytes + load->getBytes() > mostHoistedBytes)
          continue;
        bytes += load->getBytes();
        inst.moveBefore(preheader->getTerminator()->getIterator());
        changed = true;
      }
  }
  return keepCFG(changed);
}
