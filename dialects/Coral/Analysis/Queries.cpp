//===- Queries.cpp - Control flow, kernels and pointers -------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "coral/Dialect/Analysis.h"

#include "mlir/IR/Matchers.h"

using namespace mlir;

namespace coral::ir {

SmallVector<Block *> getBlockOrder(Region &body) {
  SmallVector<Block *> order;
  DenseSet<Block *> seen;
  // Each block with the number of its successors still to visit.
  SmallVector<std::pair<Block *, unsigned>> path;
  auto enter = [&](Block *block) {
    if (seen.insert(block).second)
      path.emplace_back(block, block->getNumSuccessors());
  };
  enter(&body.front());
  while (!path.empty()) {
    auto &[block, left] = path.back();
    if (left)
      enter(block->getSuccessor(--left));
    else
      order.push_back(path.pop_back_val().first);
  }
  std::ranges::reverse(order);
  return order;
}

Block *getImmediateDominator(DominanceInfo &dominance, Block *block) {
  if (block->isEntryBlock())
    return nullptr;
  return dominance.getNode(block)->getIDom()->getBlock();
}

Block *getCommonDominator(DominanceInfo &dominance, ArrayRef<Operation *> ops) {
  // Upstream's pairwise query would climb the tree again for each operation.
  Block *block = ops[0]->getBlock();
  for (Operation *op : ops)
    while (!dominance.dominates(block, op->getBlock()))
      block = getImmediateDominator(dominance, block);
  return block;
}

Operation *getFirstInBlock(Block *block, ArrayRef<Operation *> ops) {
  Operation *first = nullptr;
  for (Operation *op : ops)
    if (op->getBlock() == block && (!first || op->isBeforeInBlock(first)))
      first = op;
  return first;
}

MutableOperandRange getEdgeOperands(BlockOperand &edge) {
  return cast<BranchOpInterface>(edge.getOwner())
      .getSuccessorOperands(edge.getOperandNumber())
      .getMutableForwardedOperands();
}

std::optional<uint64_t> getConstantBits(Value value) {
  APInt bits;
  if (!matchPattern(value, m_ConstantInt(&bits)))
    return std::nullopt;
  return bits.tryZExtValue();
}

WorkgroupSize getWorkgroupSize(KernelOp kernel) {
  WorkgroupSize size;
  llvm::copy(kernel.getWorkgroupSize(), size.begin());
  return size;
}

SmallVector<FlatFunction> getFlatFunctions(ModuleOp module) {
  DenseMap<StringAttr, KernelOp> kernels;
  for (KernelOp kernel : module.getOps<KernelOp>())
    kernels[kernel.getFunctionAttr().getAttr()] = kernel;
  SmallVector<FlatFunction> functions;
  for (auto function : module.getOps<func::FuncOp>())
    if (!function.isExternal())
      functions.push_back({function, kernels.lookup(function.getNameAttr())});
  return functions;
}

void PointerUses::collect(Value pointer) {
  SmallVector<Value> pending{pointer};
  while (!pending.empty()) {
    Value next = pending.pop_back_val();
    for (Operation *user : next.getUsers()) {
      auto access = dyn_cast<AccessOpInterface>(user);
      auto store = dyn_cast<StoreOp>(user);
      if (isa<OffsetOp, IndexOp>(user))
        pending.push_back(user->getResult(0));
      else if (isa<ArrayLengthOp>(user))
        isMeasured = true;
      else if (access && !(store && store.getValue() == next))
        accesses.push_back(access);
      else
        escapes = true;
    }
  }
}

llvm::MapVector<StringAttr, PointerUses>
collectSymbolUses(func::FuncOp function) {
  llvm::MapVector<StringAttr, PointerUses> uses;
  for (auto address : function.getOps<AddressOfOp>())
    uses[address.getVariableAttr().getAttr()].collect(address);
  return uses;
}

} // namespace coral::ir
