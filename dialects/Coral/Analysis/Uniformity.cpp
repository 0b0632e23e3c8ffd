//===- Uniformity.cpp - What a workgroup does together --------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Variation spreads from ids and from writable memory along data, and from a
// varying branch to the blocks that are control dependent on it. Whatever such
// a block computes varies too, which covers values that leave a loop in
// different iterations.
//
//===----------------------------------------------------------------------===//

#include "coral/Dialect/Analysis.h"

using namespace mlir;

namespace coral::ir {

static bool isSourceOfVariation(Operation *op,
                                const DenseSet<Operation *> &steadyLoads) {
  if (auto builtin = dyn_cast<BuiltinOp>(op))
    return llvm::is_contained({Builtin::LocalId, Builtin::GlobalId,
                               Builtin::LocalIndex, Builtin::LaneId,
                               Builtin::SubgroupId},
                              builtin.getKind());
  if (isa<AccessOpInterface>(op))
    return !steadyLoads.contains(op);
  return isa<SubgroupOpInterface>(op);
}

/// The loads of memory that does not change during a launch.
static DenseSet<Operation *> findSteadyLoads(func::FuncOp function,
                                             SymbolTable &symbols) {
  auto symbolUses = collectSymbolUses(function);
  DenseSet<std::pair<uint32_t, uint32_t>> writable;
  for (auto &[name, uses] : symbolUses)
    if (auto binding = symbols.lookup<BindingOp>(name);
        binding && binding.getWritable())
      writable.insert({binding.getGroup(), binding.getBinding()});

  DenseSet<Operation *> loads;
  for (auto &[name, uses] : symbolUses) {
    Operation *symbol = symbols.lookup(name);
    auto binding = dyn_cast<BindingOp>(symbol);
    if (isa<GlobalOp>(symbol) ||
        (binding && binding.getSpace() != Space::PushConstant &&
         writable.contains({binding.getGroup(), binding.getBinding()})))
      continue;
    for (AccessOpInterface access : uses.accesses)
      if (isa<LoadOp>(access))
        loads.insert(access);
  }
  return loads;
}

Uniformity::Uniformity(func::FuncOp function, SymbolTable &symbols, Mode mode)
    : mode(mode) {
  DenseSet<Operation *> steadyLoads = findSteadyLoads(function, symbols);
  markVarying(function.getArguments());
  for (Operation &op : function.getOps())
    if (isSourceOfVariation(&op, steadyLoads))
      markVarying(op.getResults());

  while (!pendingValues.empty() || !pendingBlocks.empty()) {
    if (pendingValues.empty()) {
      markDependentBlocks(pendingBlocks.pop_back_val());
      continue;
    }
    for (OpOperand &use : pendingValues.pop_back_val().getUses())
      visitUse(use);
  }
}

void Uniformity::markVarying(ValueRange values) {
  for (Value value : values)
    if (varying.insert(value).second)
      pendingValues.push_back(value);
}

void Uniformity::visitUse(OpOperand &use) {
  auto branch = dyn_cast<BranchOpInterface>(use.getOwner());
  if (!branch)
    markVarying(use.getOwner()->getResults());
  else if (auto argument =
               branch.getSuccessorBlockArgument(use.getOperandNumber()))
    markVarying(*argument);
  else
    markSplitting(branch->getBlock());
}

void Uniformity::markSplitting(Block *block) {
  if (mode == Mode::Proof && block->getNumSuccessors() > 1 &&
      splitting.insert(block).second)
    pendingBlocks.push_back(block);
}

void Uniformity::markDependentBlocks(Block *block) {
  // Null stands for the end of the invocation.
  auto getJoin = [&](Block *from) {
    return postDominance.getNode(from)->getIDom()->getBlock();
  };
  Block *join = getJoin(block);
  if (join)
    markVarying(join->getArguments());
  for (Block *successor : block->getSuccessors()) {
    for (Block *next = successor; next && next != join; next = getJoin(next)) {
      if (!partial.insert(next).second)
        continue;
      markSplitting(next);
      markVarying(next->getArguments());
      for (Operation &op : *next)
        if (!op.hasTrait<OpTrait::ConstantLike>())
          markVarying(op.getResults());
    }
  }
}

} // namespace coral::ir
