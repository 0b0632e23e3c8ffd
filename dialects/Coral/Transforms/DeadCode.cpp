//===- DeadCode.cpp - Mark and sweep --------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Upstream's region DCE iterates to a fixed point and erases block arguments
// one by one; promotion leaves too many of them for that.
//
//===----------------------------------------------------------------------===//

#include "coral/Dialect/Transforms.h"

#include "mlir/Transforms/RegionUtils.h"

using namespace mlir;

namespace coral::ir {

static bool isNeededForItsEffect(Operation *op) {
  // A ballot only waits for other lanes, which then do not wait either.
  return !isa<SubgroupBallotOp>(op) && !wouldOpBeTriviallyDead(op);
}

static DenseSet<Value> findLiveValues(func::FuncOp function) {
  DenseSet<Value> live;
  SmallVector<Value> pending;
  auto mark = [&](ValueRange values) {
    for (Value value : values)
      if (live.insert(value).second)
        pending.push_back(value);
  };
  mark(function.getArguments());
  for (Operation &op : function.getOps()) {
    if (isa<cf::CondBranchOp, cf::SwitchOp>(op))
      mark(op.getOperand(0));
    else if (!isa<cf::BranchOp>(op) && isNeededForItsEffect(&op))
      mark(op.getOperands());
  }
  while (!pending.empty()) {
    Value value = pending.pop_back_val();
    if (auto argument = dyn_cast<BlockArgument>(value)) {
      for (BlockOperand &edge : argument.getOwner()->getUses())
        mark(getEdgeOperands(edge)[argument.getArgNumber()].get());
    } else {
      mark(value.getDefiningOp()->getOperands());
    }
  }
  return live;
}

void eraseDeadCode(func::FuncOp function) {
  IRRewriter rewriter(function.getContext());
  (void)eraseUnreachableBlocks(rewriter, function.getBody());

  DenseSet<Value> live = findLiveValues(function);
  auto isLive = [&](Value value) { return live.contains(value); };
  SmallVector<Operation *> dead;
  for (Block &block : function) {
    for (Operation &op : block.without_terminator()) {
      if (llvm::any_of(op.getResults(), isLive) || isNeededForItsEffect(&op))
        continue;
      op.dropAllReferences();
      dead.push_back(&op);
    }
    if (llvm::all_of(block.getArguments(), isLive))
      continue;
    for (BlockOperand &edge : block.getUses()) {
      MutableOperandRange operands = getEdgeOperands(edge);
      SmallVector<Value> kept;
      for (BlockArgument argument : block.getArguments())
        if (isLive(argument))
          kept.push_back(operands[argument.getArgNumber()].get());
      operands.assign(kept);
    }
  }
  for (Operation *op : dead)
    op->erase();
  for (Block &block : function)
    block.eraseArguments([&](BlockArgument arg) { return !isLive(arg); });
}

} // namespace coral::ir
