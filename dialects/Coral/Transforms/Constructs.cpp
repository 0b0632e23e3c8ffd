//===- Constructs.cpp - The tree of structured constructs -----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Constructs.h"

using namespace mlir;

namespace coral::ir {

void ConstructTree::normalize(func::FuncOp function) {
  for (auto start : llvm::make_early_inc_range(function.getOps<DivergeOp>()))
    if (start->use_empty())
      start.erase();
  auto ends = llvm::to_vector(function.getOps<ReconvergeOp>());
  for (ReconvergeOp end : llvm::reverse(ends)) {
    if (!end->getPrevNode())
      continue;
    Block *before = end->getBlock();
    Block *merge = before->splitBlock(end);
    auto b = OpBuilder::atBlockEnd(before);
    cf::BranchOp::create(b, end.getLoc(), merge);
  }
}

static LogicalResult refuseUnstructured(Operation *op) {
  return emitError(op->getLoc(), "subgroup operations need structured control "
                                 "flow, but this enters a construct sideways");
}

LogicalResult ConstructTree::build(func::FuncOp function) {
  DominanceInfo dominance;
  DenseMap<Value, Construct *> ofToken;
  constructs.emplace_back();
  for (Block *block : getBlockOrder(function.getBody())) {
    Block *dominator = getImmediateDominator(dominance, block);
    Construct *current = dominator ? getAtExit(dominator) : getRoot();
    atEntry[block] = current;
    for (Operation &op : *block) {
      if (auto start = dyn_cast<DivergeOp>(op)) {
        current = ofToken[start] = &constructs.emplace_back(
            Construct{current, current->depth + 1, start});
      } else if (auto end = dyn_cast<ReconvergeOp>(op)) {
        Construct *ended = atEntry[block] = ofToken.at(end.getToken());
        ended->end = end;
        current = ended->parent;
      } else if (isa<BarrierOp>(op)) {
        aroundBarrier[&op] = current;
      }
    }
    atExit[block] = current;
  }

  for (Block &block : function)
    for (Block *successor : block.getSuccessors())
      if (!getAtEntry(successor)->contains(getAtExit(&block)))
        return refuseUnstructured(block.getTerminator());
  return success();
}

} // namespace coral::ir
